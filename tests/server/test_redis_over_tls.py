"""A real Redis with a certificate of its own making, for the name localhost."""

import subprocess

import pytest

from allocator.errors import InputError
from explorer.settings.environment import verified
from tests.commands import python
from tests.services import find_program, free_port

CONNECTS = """
import sys
from explorer.jobs.broker import wake_workers
sys.exit(0 if wake_workers(1) else 3)
"""


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -subj /CN=localhost"
    openssl = [find_program("OpenSSL", "openssl"), *certify.split()]
    subprocess.run([*openssl, "-addext", "subjectAltName=DNS:localhost"], cwd=folder, check=True)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    options += " --tls-cert-file certificate --tls-key-file key"
    command = [find_program("Redis", "redis-server"), *options.split(), "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
        assert any(b"Ready to accept" in line for line in server.stdout)
        yield {"port": port, "certificate": folder / "certificate"}
        server.kill()


@pytest.mark.parametrize(
    ("url", "refusal"),
    [
        ("rediss://localhost:{port}/0", "certificate verify failed"),
        ("rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}", "mismatch"),
        ("rediss://localhost:{port}/0?ssl_ca_certs={certificate}", None),
        ("rediss://127.0.0.1:{port}/0?ssl_cert_reqs=CERT_NONE", None),
    ],
)
def test_the_certificate_is_verified_unless_the_url_says_otherwise(tls_redis, url, refusal):
    settings = {"REDIS_URL": url.format(**tls_redis), "DJANGO_SETTINGS_MODULE": "tests.settings"}
    ran = python(CONNECTS, **settings)

    assert ran.returncode == (3 if refusal else 0), ran.stderr
    assert (refusal or "") in ran.stderr


def test_a_misspelt_option_does_not_turn_verification_off():
    with pytest.raises(InputError, match="ssl_cert_reqs"):
        verified("rediss://localhost/0?ssl_cert_reqs=requierd")
