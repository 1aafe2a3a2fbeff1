import re
from pathlib import Path

import pytest
from django.core.cache import cache
from django.test import Client

from explorer.access.accounts import remove_account, set_account
from tests.commands import python
from tests.server.routes import addresses

PASSWORD = "correct horse battery"
OPEN_TO_ALL = {"/login/", "/api/v1/health/"}
OWN_PAGE = {"Origin": "http://testserver", "Sec-Fetch-Site": "same-origin"}
START_EXAMPLE = "/api/v1/examples/drf-basics/run/"


@pytest.fixture
def client(db):
    return Client(enforce_csrf_checks=True)


@pytest.fixture
def token(db, settings):
    """Puts the server in team mode, with one account."""
    settings.LOGIN_REQUIRED = True
    cache.clear()
    return set_account("ops", PASSWORD)


def csrf(client):
    client.get("/login/")
    return {"X-CSRFToken": client.cookies["csrftoken"].value}


def log_in(client, password=PASSWORD):
    return client.post("/login/", {"username": "ops", "password": password}, headers=csrf(client))


def test_every_route_refuses_an_anonymous_request_in_team_mode(client, token):
    guarded = set(addresses()) - OPEN_TO_ALL
    assert {"/", "/api/v1/runs/1/stacks.folded", "/api/v1/schema/"} <= guarded

    for address in guarded:
        for method in ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"):
            reply = client.generic(method, address)
            sent_to_login = reply.get("Location", "").startswith("/login/?next=")
            assert reply.status_code == 401 or sent_to_login, (method, address)
    assert [client.get(address).status_code for address in OPEN_TO_ALL] == [200, 200]


def test_a_download_link_leads_to_the_login_page_and_not_to_advice_on_tokens(client, token):
    reply = client.get("/api/v1/scenarios/1/download/", headers={"Sec-Fetch-Dest": "document"})

    assert reply["Location"] == "/login/?next=/api/v1/scenarios/1/download/"


def test_a_token_opens_the_api_until_its_account_is_removed(client, token):
    bearer = {"Authorization": f"Token {token}"}
    assert client.post(START_EXAMPLE, headers=bearer).status_code == 201
    assert client.get("/api/v1/runs/", headers={"Authorization": "Token no"}).status_code == 401

    remove_account("ops")
    assert client.get("/api/v1/runs/", headers=bearer).status_code == 401


def test_a_session_needs_its_csrf_token_and_can_replace_its_api_token(client, token):
    log_in(client)
    assert client.post("/api/v1/token/").status_code == 403
    new = client.post("/api/v1/token/", headers=csrf(client)).json()["token"]

    replies = [Client().get("/", headers={"Authorization": f"Token {t}"}) for t in (token, new)]
    assert [reply.status_code for reply in replies] == [302, 200]


def test_many_wrong_passwords_pause_logging_in(client, token):
    for _ in range(10):
        log_in(client, "wrong")

    assert "Too many wrong passwords" in str(log_in(client).context["form"].errors)


def test_a_request_from_another_machine_needs_a_login_however_the_server_was_started(client):
    assert client.get("/api/v1/runs/", REMOTE_ADDR="192.0.2.7").status_code == 401


@pytest.mark.parametrize("address", ["/", "/api/v1/runs/", "{static}css/base.css"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1234"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "rebound.example"}, 400),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
    ],
    ids=str,
)
def test_on_loopback_other_sites_may_only_link_to_us(server, address, headers, status):
    address = address.format(static=server.static_prefix())
    assert server.request(address, headers=headers)[0] == status


def test_a_refusal_is_a_page_for_a_person_and_json_for_the_api(client):
    page, reply = (client.get(a, headers={"Host": "other.example"}) for a in ("/", "/api/v1/runs/"))

    assert page["Content-Type"].startswith("text/html")
    assert reply.json()["error"]["message"] in page.text


def test_on_loopback_a_browser_needs_a_csrf_token_and_curl_does_not(client):
    assert client.post(START_EXAMPLE).status_code == 201
    assert client.post(START_EXAMPLE, headers=OWN_PAGE).status_code == 403
    assert client.post(START_EXAMPLE, headers=OWN_PAGE | csrf(client)).status_code == 201

    foreign = {"Origin": "https://other.example"} | csrf(client)
    assert client.post(START_EXAMPLE, headers=foreign).json()["error"]["code"] == "foreign_origin"


def test_pages_allow_only_our_own_scripts(client):
    policy = client.get("/")["Content-Security-Policy"].split("; ")
    assert {"script-src 'self'", "default-src 'self'", "frame-ancestors 'none'"} <= set(policy)


def test_behind_tls_the_deployment_check_is_clean_and_the_key_is_private(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/operating.md").read_text()
    arguments = re.search(r"^django-admin (.*?) *#", manual, re.MULTILINE)[1].split()
    check = python(
        "from django.core.management import execute_from_command_line as main; main()",
        *(*arguments, "--fail-level", "WARNING"),
        OFFERSCOPE_TLS=1,
        OFFERSCOPE_DATA=tmp_path / "data",
    )

    assert "no issues (0 silenced)" in check.stdout, check.stderr
    assert (tmp_path / "data/secret-key").stat().st_mode & 0o077 == 0
