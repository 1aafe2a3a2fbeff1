"""A what-if that is only tried leaves its scenario alone, until it is kept."""

import pytest

from allocator.scenario import edit_scenario, parse_scenario
from allocator.scenario.paths import chain_changes
from explorer.scenarios import editing
from tests.conftest import SMALL_SCENARIO as TEXT


@pytest.fixture
def tried(api, work):
    def run_after(run, **change):
        body = {"run": run, "changes": [change], "keep": False, "seeds": 2}
        reply = api.post("/api/v1/comparisons/", body)
        assert reply.status_code == 201, reply.json()
        work()
        return reply.json()["after"]

    return run_after


def weights(revision):
    return {path: role.weight for path, role in revision.load().roles.items()}


def test_trying_a_what_if_makes_no_revision(api, tried, scenario, finished_run):
    after = tried(finished_run.pk, role="dev", weight=4)

    assert (after["revision"], after["changes"]) == (1, {"roles.dev.weight": 4})
    assert (after["note"], after["kept_as"]) == ("Set the weight of dev to 4", None)
    assert api.get(f"/api/v1/scenarios/{scenario.pk}/").json()["revision"] == 1
    summary = api.get(f"/api/v1/runs/{after['id']}/").json()["summary"]
    assert summary["frameworks"]["batch"]["launched"] == 8


def test_a_wrong_what_if_is_refused_before_it_runs(api, finished_run):
    body = {"run": finished_run.pk, "changes": [{"role": "dev", "weight": 0}], "keep": False}

    assert api.post("/api/v1/comparisons/", body).status_code == 400


def test_keeping_saves_exactly_what_was_tried_and_only_once(api, tried, scenario, finished_run):
    first = tried(finished_run.pk, role="dev", weight=4)
    second = tried(first["id"], role="prod", weight=3)
    editing.change(scenario.latest, {"roles.other.weight": 9})

    replies = [api.post(f"/api/v1/runs/{second['id']}/keep/").json() for _ in range(2)]

    assert [reply["number"] for reply in replies] == [3, 3]
    assert replies[0]["note"].startswith("Set the weight of dev to 4; Set the weight of prod to 3")
    assert weights(scenario.revisions.get(number=3)) == {"prod": 3, "dev": 4}
    assert api.get(f"/api/v1/runs/{second['id']}/").json()["kept_as"] == 3


def test_a_run_without_changes_has_nothing_to_keep(api, finished_run):
    assert api.post(f"/api/v1/runs/{finished_run.pk}/keep/").status_code == 409


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"frameworks[0]": None}, {"frameworks[0]": None}),
        ({"agents[+]": {"name": "a", "resources": "cpus:1"}},
         {"agents[+]": {"name": "b", "resources": "cpus:2"}}),
        ({"roles.dev.limits": "cpus:1", "roles.dev.limits.mem": 2}, {"roles.dev.limits": "cpus:3"}),
    ],
)  # fmt: skip
def test_a_what_if_on_a_what_if_applies_both_in_order(first, second):
    scenario = parse_scenario(TEXT)

    in_turn = edit_scenario(edit_scenario(scenario, first), second)
    assert edit_scenario(scenario, chain_changes(first, second)) == in_turn
