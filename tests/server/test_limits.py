import json
import tempfile
from http.client import HTTPConnection

import pytest
from click.testing import CliRunner
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from explorer.cli import main
from explorer.webserver.bodies import BodyBuffer
from scripts.measure.limits import PAST_A_LIMIT
from tests.conftest import SMALL_SCENARIO


@pytest.mark.parametrize(("content", "word"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_by_the_command_and_the_api(api, tmp_path, content, word):
    file = tmp_path / "input.yaml"
    file.write_bytes(content())

    ran = CliRunner().invoke(main, ["run", str(file)])
    part = {"file": SimpleUploadedFile("input.yaml", file.read_bytes())}
    reply = api.post("/api/v1/scenarios/", part, format="multipart")

    assert (ran.exit_code, reply.status_code) == (2, 400)
    assert word in ran.stderr.replace(str(file), "")
    assert word in reply.json()["error"]["message"]


def start_upload(server, length):
    connection = HTTPConnection(server.url.removeprefix("http://"))
    headers = {"Content-Type": "multipart/form-data; boundary=part", "Content-Length": length}
    connection.request("POST", "/api/v1/scenarios/", headers=headers)
    return connection


def test_an_oversized_request_gets_the_usual_error(server):
    megabytes = settings.REQUEST_BYTES // 2**20 + 1
    upload = start_upload(server, megabytes * 2**20)
    for _ in range(megabytes):
        upload.send(bytes(2**20))

    reply = upload.getresponse()
    assert (reply.status, json.load(reply)["error"]["code"]) == (413, "too_large")


def test_a_large_upload_never_reaches_a_temporary_file(api, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    content = SMALL_SCENARIO.encode() + b"#" * 2**22

    received = BodyBuffer(len(content))
    for start in range(0, len(content), 2**16):
        received.append(content[start : start + 2**16])
    part = {"file": SimpleUploadedFile("large.yaml", received.getfile().read())}

    assert api.post("/api/v1/scenarios/", part, format="multipart").status_code == 201
