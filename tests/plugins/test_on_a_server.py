"""Plug-ins that the operator gives a server and its workers."""

import pytest

from allocator.engine.plugins import load_plugins
from explorer.analyses.what_ifs import find_or_submit
from explorer.runs.models import Run
from tests.conftest import SMALL_SCENARIO
from tests.servers import Server

WITH_MINE = SMALL_SCENARIO.replace("agent_order: id", "agent_order: id, sorter: mine")
PAGES = ["outline", "outcome", "roles", "role-frameworks", "quotas", "findings", "timings"]


@pytest.fixture
def run_with_mine(scenario, work, plugin_file):
    load_plugins([plugin_file()])
    run = find_or_submit(Run.of(scenario.latest, changes={"allocator.sorter": "mine"}))
    work()
    return Run.objects.get(pk=run.pk)


def read(api, run, route=""):
    reply = api.get(f"/api/v1/runs/{run.pk}/{route and route + '/'}")
    assert reply.status_code == 200, reply.content
    return reply.json()


def ranks(run):
    return {path: state.rank for path, state in run.recording.roles_at(20).items()}


def test_a_runs_pages_follow_its_plugin(api, run_with_mine):
    pages = {route: read(api, run_with_mine, route) for route in PAGES}

    assert ranks(run_with_mine) == {"dev": 1, "prod": 2}
    assert '"mine"' in pages["outline"]["sorter_facts"]["rule"]
    assert not read(api, run_with_mine)["outdated"]


def test_a_stored_run_opens_without_its_plugin(api, run_with_mine, unload):
    unload()
    pages = {route: read(api, run_with_mine, route) for route in PAGES}

    assert ranks(run_with_mine) == {"dev": None, "prod": None}
    assert not pages["outline"]["sorter_facts"]["loaded"]
    assert read(api, run_with_mine)["outdated"]


def test_a_stored_scenario_opens_without_its_plugin_and_says_why_it_cannot_run(
    api, work, plugin_file, unload
):
    load_plugins([plugin_file()])
    stored = api.post("/api/v1/scenarios/", {"text": WITH_MINE}).json()["id"]
    unload()

    contents = api.get(f"/api/v1/scenarios/{stored}/revisions/1/contents/")
    assert (contents.status_code, contents.json()["sorter"]) == (200, "mine")
    api.post("/api/v1/runs/", {"scenario": stored})
    work()
    assert 'There is no sorter "mine"' in Run.objects.get().error


def test_an_edited_plugin_makes_another_run(run_with_mine, plugin_file, unload):
    plain = Run.of(run_with_mine.revision).fingerprint
    unload()
    load_plugins([plugin_file("claimant.weight")])

    again = Run.of(run_with_mine.revision, changes=run_with_mine.changes)
    assert again.fingerprint != run_with_mine.fingerprint
    assert Run.of(run_with_mine.revision).fingerprint == plain
    assert 'The sorter "mine" has changed' in run_with_mine.mismatch(20, [])
    assert ranks(run_with_mine) == {"dev": None, "prod": None}


def test_the_server_and_its_worker_load_what_the_environment_names(plugin_file, new_data):
    with Server(new_data(), "--concurrency=1", OFFERSCOPE_PLUGINS=plugin_file()) as server:
        run = server.run(server.upload(WITH_MINE))

    assert run["summary"]["frameworks"]["batch"]["launched"] == 12
