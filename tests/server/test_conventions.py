import csv
import io
import json

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from explorer.api.spreadsheets import to_csv
from explorer.settings.assets import fingerprint
from tests.server.replies import bare_parts, mismatch
from tests.server.routes import addresses

ODD_VALUES = [None, -1, 2**63, "\0", {"": [[]]}]
COMMON_FIELDS = [
    "scenario",
    "run",
    "revision",
    "base",
    "text",
    "changes",
    "seed",
    "name",
    "framework",
]
COMMON_PARAMETERS = ["ordering", "search", "round", "revision", "scenario", "role", "framework"]


def api_addresses(pk):
    return [address for address in addresses(pk) if address.startswith("/api/v1/")]


@pytest.mark.parametrize(
    ("method", "address", "body", "status", "code"),
    [
        ("GET", "runs/999/", "", 404, "not_found"),
        ("GET", "runs", "", 404, "not_found"),
        ("GET", "runs/?page=9", "", 404, "not_found"),
        ("GET", "runs/?status=asleep", "", 400, "invalid"),
        ("PUT", "runs/", "", 405, "method_not_allowed"),
        ("POST", "runs/", "{", 400, "parse_error"),
        ("POST", "runs/", "[]", 400, "parse_error"),
        ("POST", "runs/", '{"scenario": NaN}', 400, "parse_error"),
        pytest.param("POST", "runs/", "[" * 100_000, 400, "parse_error", id="deep"),
        pytest.param("POST", "runs/", '{"a":' * 65 + "1" + "}" * 65, 400, "parse_error", id="65"),
        ("POST", "token/", "", 409, "conflict"),
    ],
)
def test_every_error_has_one_shape(api, method, address, body, status, code):
    reply = api.generic(method, f"/api/v1/{address}", body, "application/json")

    assert (reply.status_code, reply.json()["error"]["code"]) == (status, code)
    assert set(reply.json()["error"]) == {"code", "message", "problems"}


def test_what_is_missing_is_named_in_plain_words(api):
    message = api.get("/api/v1/benchmark-runs/999/").json()["error"]["message"]

    assert message == "There is no such benchmark run. It may have been deleted."


@pytest.mark.parametrize("value", ODD_VALUES, ids=ascii)
def test_no_route_fails_on_odd_values(api, finished_run, value):
    failed = []
    for address in {*api_addresses(finished_run.pk), *api_addresses(10**20)}:
        if address.endswith("v1/schema/"):
            continue
        query = dict.fromkeys(COMMON_PARAMETERS, str(value))
        replies = api.get(address, query), api.post(address, dict.fromkeys(COMMON_FIELDS, value))
        failed += [(address, r.request["REQUEST_METHOD"]) for r in replies if r.status_code >= 500]
    assert not failed


@given(st.text(st.sampled_from('=+-@ \t\r\n,;"a1')), st.integers())
def test_text_never_becomes_a_formula_and_numbers_stay_numbers(text, number):
    header, row = csv.reader(io.StringIO(to_csv([{text: text, "in": {"n": number}}]), newline=""))

    assert header == [row[0], "in.n"]
    assert row[0] in (text, f"'{text}")
    assert not row[0].lstrip().startswith(tuple("=+-@"))
    assert row[1] == str(number)


def test_the_openapi_schema_is_valid_and_describes_every_route(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


def test_no_reply_has_a_bare_object_or_an_untyped_value():
    assert list(bare_parts()) == []


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ({"points": 3, "problem": None, "warnings": []}, None),
        ({"points": "3", "problem": None, "warnings": []}, "$.points"),
        ({"points": 3, "problem": None}, "'warnings' is a required"),
        ({"points": 3, "problem": None, "warnings": [], "more": 1}, "'more' was unexpected"),
    ],
)
def test_a_wrong_missing_or_undeclared_key_in_a_reply_is_noticed(body, fault):
    headers = {"content-type": "application/json"}

    found = mismatch("POST", "/api/v1/sweeps/size/", 200, headers, lambda: json.dumps(body))

    assert fault in found if fault else found is None


def test_the_api_docs_load_nothing_from_another_host(page, server, requested):
    page.goto("/api/v1/docs/")

    page.get_by_text("/api/v1/benchmark-logs/", exact=True).first.wait_for()  # the first route
    assert all(url.startswith((server.url, "data:")) for url in requested)


def test_a_changed_static_file_gets_another_address(tmp_path):
    def address_of(text):
        (tmp_path / "page.js").write_text(text)
        return fingerprint(tmp_path)

    assert address_of("old") == address_of("old") != address_of("new")


@pytest.mark.django_db
def test_the_migrations_match_the_models():
    call_command("makemigrations", "--check", "--dry-run", "--no-input")
