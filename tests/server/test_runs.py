import csv

import pytest

from allocator.scenario import parse_scenario
from allocator.simulation import Simulation, simulate
from explorer.jobs.queue import submit
from explorer.runs.models import Run
from explorer.scenarios import editing
from explorer.scenarios.models import Scenario
from tests.conftest import SMALL_SCENARIO as TEXT


def launched(run):
    return {name: figures["launched"] for name, figures in run["summary"]["frameworks"].items()}


def test_a_run_has_the_summary_that_the_library_gives(server):
    run = server.run(server.upload(TEXT), seed=3, engine="literal")

    assert (run["status"], run["progress"], run["attempt"]) == ("done", 1, 1)
    assert run["summary"] == simulate(parse_scenario(TEXT), seed=3).summary()
    assert launched(run) == {"web": 8, "batch": 4}


def test_a_profiled_run_is_done_only_with_its_stacks(server):
    run = server.run(server.upload(TEXT), profile=True)

    status, stacks = server.request(
        f"runs/{run['id']}/stacks.folded", headers={"Accept": "text/plain"}
    )
    assert status == 200
    assert b"allocator/engine" in stacks


def test_a_run_keeps_the_revision_that_it_was_given(api, scenario, work):
    pk = api.post("/api/v1/runs/", {"scenario": scenario.pk}).json()["id"]
    editing.change(scenario.latest, {"roles.dev.weight": 50})
    work()

    run = api.get(f"/api/v1/runs/{pk}/").json()
    assert (run["revision"], launched(run)) == (1, {"web": 8, "batch": 4})


def test_changes_apply_to_one_run_alone(api, scenario, work):
    asked = {"scenario": scenario.pk, "changes": {"roles.dev.weight": 50, "seed": 9}}
    pk = api.post("/api/v1/runs/", asked).json()["id"]
    work()

    run = api.get(f"/api/v1/runs/{pk}/").json()
    assert (run["seed"], launched(run)) == (9, {"web": 4, "batch": 8})
    assert scenario.revisions.count() == 1


@pytest.mark.parametrize(
    ("wrong", "status", "named"),
    [
        ({"scenario": 10**18}, 400, "no scenario"),
        ({"scenario": "x"}, 400, "scenario"),
        ({"seed": 2**63}, 400, "seed"),
        ({"engine": "quick"}, 400, "engine"),
        ({"profile": "maybe"}, 400, "profile"),
        ({"revision": 2}, 404, "no revision 2"),
        ({"seed": 1, "changes": {"roles.prod.wieght": 1}}, 400, "wieght"),
    ],
)
def test_a_wrong_request_names_its_fault(api, scenario, wrong, status, named):
    reply = api.post("/api/v1/runs/", {"scenario": scenario.pk} | wrong)

    assert reply.status_code == status
    assert named in reply.json()["error"]["message"]
    assert not Run.objects.exists()


def test_equal_inputs_have_one_fingerprint_whatever_the_comments(scenario):
    commented = editing.create(f"# a copy\n{TEXT}").latest
    others = [{"seed": 1}, {"engine": "literal"}, {"changes": {"duration": 5}}, {}]

    assert Run.of(commented, seed=0).fingerprint == Run.of(scenario.latest).fingerprint
    assert len({Run.of(commented, **other).fingerprint for other in others}) == 4


def test_a_rerun_that_no_longer_matches_says_so(finished_run):
    rerun = Simulation(finished_run.load(), finished_run.seed)
    rerun.run_to(1)
    offers = rerun.allocate().offers

    assert finished_run.mismatch(1, offers) is None
    assert "other offers in round 1" in finished_run.mismatch(1, offers[1:])


def test_the_list_filters_and_its_queries_do_not_grow(
    api, scenario, finished_run, django_assert_max_num_queries
):
    submit(*(Run.of(scenario.latest, seed=seed) for seed in range(20)))

    with django_assert_max_num_queries(3):
        queued = api.get(f"/api/v1/runs/?scenario={scenario.pk}&status=queued&ordering=-seed")

    assert [row["seed"] for row in queued.json()["results"]] == list(range(19, -1, -1))


def test_the_list_as_csv_has_no_formula(api):
    submit(Run.of(editing.create(TEXT.replace("Two teams", "=SUM(A1)")).latest))

    (row,) = csv.DictReader(api.get("/api/v1/runs/?format=csv").content.decode().splitlines())
    assert (row["scenario_name"], row["status"]) == ("'=SUM(A1)", "queued")


def test_an_example_is_stored_once_however_often_it_runs(api):
    name = api.get("/api/v1/examples/").json()[0]["name"]
    replies = [api.post(f"/api/v1/examples/{name}/run/") for _ in range(2)]

    assert [reply.status_code for reply in replies] == [201, 201]
    assert (Scenario.objects.count(), Run.objects.count()) == (1, 2)
