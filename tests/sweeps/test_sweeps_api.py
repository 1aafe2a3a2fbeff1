import csv

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from allocator.analysis.sweeps.running import sweep as sweep_here
from allocator.scenario import parse_scenario
from explorer.jobs.models import Job
from explorer.jobs.performing import perform_next
from explorer.runs.models import Run
from tests.sweeps.test_sizing import NODES, POOL, TARGET

LAUNCHED = {"figure": "roles.dev.launched"}


@pytest.fixture
def start(api, scenario):
    def post(values="1, 2, 4", field="roles.dev.weight", **more):
        body = {"scenario": scenario.pk, "axes": [{"field": field, "values": values}], "seeds": 2}
        return api.post("/api/v1/sweeps/", body | more)

    return post


def address(reply):
    assert reply.status_code == 201, reply.json()
    return f"/api/v1/sweeps/{reply.json()['id']}/"


def counts(reply):
    return {status: count for status, count in reply.json()["counts"].items() if count}


def test_results_fill_in_as_points_finish(api, start, work):
    sweep = address(start())
    perform_next("tests")
    perform_next("tests")
    early = api.get(f"{sweep}results/", LAUNCHED).json()
    status = api.get(sweep).json()["status"]
    work()
    late = api.get(f"{sweep}results/", LAUNCHED).json()

    assert (status, early["values"], early["best"]) == ("running", [4, 4, *[None] * 4], 0)
    assert (late["values"], late["best"], late["rivals"]) == ([4, 4, 8, 8, 8, 8], 2, [4])
    assert api.get(sweep).json()["status"] == "done"
    assert api.get(f"/api/v1/runs/{late['runs'][5]}/").json()["changes"] == {"roles.dev.weight": 4}


def test_the_server_and_the_library_give_the_same_points(api, start, work, scenario):
    vary = {"roles.dev.guarantees.cpus": "2, 6", "roles.dev.limits.cpus": "4, 8"}
    sweep = address(start(axes=[{"field": f, "values": values} for f, values in vary.items()]))
    work()

    served = api.get(f"{sweep}points/").json()["results"]
    finished = {}
    local = sweep_here(scenario.latest.load(), vary, seeds=2, finished=finished).rows()

    assert [row | {"run": 0, "status": ""} for row in served] == [
        row | {"run": 0, "status": ""} for row in local
    ]
    assert set(finished) == {run.fingerprint for run in Run.objects.filter(status="done")}


def test_a_single_run_goes_ahead_of_waiting_points(api, start, scenario):
    sweep = address(start())
    run = api.post("/api/v1/runs/", {"scenario": scenario.pk}).json()["id"]

    perform_next("tests")

    assert api.get(f"/api/v1/runs/{run}/").json()["status"] == "done"
    assert counts(api.get(sweep)) == {"queued": 6}


def test_a_cancelled_sweep_keeps_what_finished_and_resumes_the_rest(api, start, work):
    sweep = address(start())
    perform_next("tests")

    cancelled = api.post(f"{sweep}cancel/")
    work()
    assert (cancelled.json()["status"], counts(api.get(sweep))) == (
        "cancelled",
        {"done": 1, "cancelled": 5},
    )
    assert counts(api.post(f"{sweep}resume/")) == {"done": 1, "queued": 5}
    work()
    assert counts(api.get(sweep)) == {"done": 6}


def test_identical_finished_runs_are_reused(start, work):
    address(start("1, 2"))
    work()

    again = start("1, 2, 4")

    assert (again.json()["reused"], counts(again)) == (4, {"done": 4, "queued": 2})
    assert Run.objects.count() == 6


def test_resuming_replaces_a_deleted_run(api, start, work):
    sweep = address(start())
    work()
    runs = api.get(f"{sweep}results/", LAUNCHED).json()["runs"]
    api.delete(f"/api/v1/runs/{runs[0]}/")

    holed = api.get(f"{sweep}results/", LAUNCHED).json()
    api.post(f"{sweep}resume/")
    work()

    assert (holed["statuses"][0], holed["values"][0]) == ("deleted", None)
    assert api.get(f"{sweep}results/", LAUNCHED).json()["values"][0] == 4


def test_deleting_a_sweep_spares_the_runs_that_another_uses(api, start, work):
    first = address(start())
    work()
    second = address(start("4"))

    assert api.get(f"{first}deletion/").json() == {"deletes": {"runs": 4}}
    assert api.delete(first).status_code == 204
    assert (Run.objects.count(), counts(api.get(second))) == (2, {"done": 2})


def test_deleting_a_sweep_lists_the_comparisons_that_go_with_its_runs(api, start, work):
    sweep = address(start("1, 2"))
    work()
    before, *_, after = api.get(f"{sweep}results/").json()["runs"]
    api.post("/api/v1/comparisons/", {"before_run": before, "after_run": after})

    assert api.get(f"{sweep}deletion/").json() == {"deletes": {"runs": 4, "comparisons": 1}}


def test_failed_points_say_why(api, start, work):
    axes = [
        {"field": "duration", "values": "5s, 200d"},
        {"field": "allocator.interval", "values": "10d, 1s"},
    ]
    sweep = address(start(axes=axes))
    work()

    [failure] = api.get(f"{sweep}results/").json()["errors"]

    assert counts(api.get(sweep)) == {"done": 6, "failed": 2}
    assert (failure["points"], "rounds" in failure["error"]) == (2, True)


def test_points_download_as_csv(api, start, work):
    sweep = address(start())
    work()

    text = api.get(f"{sweep}points/", LAUNCHED | {"format": "csv"}).content.decode("utf-8-sig")
    rows = list(csv.DictReader(text.splitlines()))

    assert [(row["roles.dev.weight"], row["roles.dev.launched"]) for row in rows[1::2]] == [
        ("1", "4"),
        ("2", "8"),
        ("4", "8"),
    ]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"values": "1, 0"}, "roles.dev.weight"),
        ({"values": 3}, "list of values"),
        ({"values": [{"a": [1]}]}, "roles.dev.weight"),
        ({"field": "roles.dev.wieght"}, '"weight"'),
        ({"field": "roles.dev.limits.cpu"}, 'Did you mean "cpus"'),
        ({"values": "1..6000"}, "at most 10,000"),
        ({"seeds": 10**15}, "at most 10,000"),
        ({"axes": []}, "axes"),
        ({"scenario": 999}, "no scenario 999"),
    ],
)
def test_a_wrong_sweep_is_refused_and_queues_nothing(start, asked, cause):
    refused = start(**asked)

    assert (refused.status_code, Run.objects.count()) == (400, 0)
    assert cause in str(refused.json()["error"])


def test_a_sweep_that_the_queue_cannot_hold_leaves_nothing(api, start, settings):
    settings.BACKGROUND_QUEUE_LIMIT = 5

    assert start().status_code == 429
    assert api.get("/api/v1/sweeps/").json()["count"] == 0


def test_starting_and_deleting_take_no_query_for_each_point(api, start, scenario):
    page = f"/api/v1/scenarios/{scenario.pk}/"
    with CaptureQueriesContext(connection) as made:
        start("1..100")
        doomed = api.get(f"{page}deletion/").json()["deletes"]
        api.delete(page)

    assert (doomed["runs"], Job.objects.count()) == (200, 0)
    assert len(made) < 100


def test_queries_do_not_grow_with_points_or_sweeps(api, start, work):
    def queries(values):
        sweep = address(start(values))
        work()
        with CaptureQueriesContext(connection) as made:
            for path in ("/api/v1/sweeps/", sweep, f"{sweep}results/", f"{sweep}points/"):
                assert api.get(path).status_code == 200
        return len(made)

    assert queries("1") == queries("2..6")


@pytest.fixture
def search(api):
    scenario = api.post("/api/v1/scenarios/", {"text": POOL}).json()["id"]
    axes = [{"field": "agents.gpu.count", "values": "1..64"}]
    body = {"scenario": scenario, "axes": axes, "seeds": 2, "target": TARGET}
    return lambda: address(api.post("/api/v1/sweeps/", body))


def test_workers_take_a_search_to_the_library_s_answer_and_a_second_reuses_it(api, search, work):
    sweep = search()
    assert counts(api.get(sweep)) == {"queued": 4}
    work()

    local = sweep_here(parse_scenario(POOL), NODES, seeds=2, target=TARGET)
    results = api.get(f"{sweep}results/", {"figure": "makespan"}).json()
    assert (results["sizing"]["answer"], results["remarks"]) == (local.sizing.answer, local.remarks)
    assert api.get(sweep).json()["status"] == "done"
    assert counts(api.get(sweep)) == {"done": len(local.rows())}

    again = api.get(search()).json()
    assert (again["status"], again["reused"]) == ("done", len(local.rows()))


def test_a_search_cancelled_between_steps_resumes_and_can_be_deleted(api, search, work):
    sweep = search()
    for _ in range(4):
        perform_next("tests")
    assert api.get(sweep).json()["status"] == "running"

    assert api.post(f"{sweep}cancel/").json()["status"] == "cancelled"
    work()
    assert "least so far" in api.get(f"{sweep}results/").json()["sizing"]["answer"]

    api.post(f"{sweep}resume/")
    work()
    assert api.get(f"{sweep}results/").json()["sizing"]["answer"].endswith("count = 5.")
    assert (api.delete(sweep).status_code, Job.objects.count()) == (204, 0)
