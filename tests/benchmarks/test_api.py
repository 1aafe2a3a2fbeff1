from dataclasses import replace

import pytest

from allocator.benchmarks.cases import STUDIES
from allocator.benchmarks.results import read_results
from explorer.benchmarks.models import BenchmarkRun
from explorer.profiles.models import Profile

SMALL = {"benchmark": "suppress-offers", "size": {"agents": 8, "frameworks": 16}, "repeats": 3}


def get(api, path, **query):
    reply = api.get(f"/api/v1/{path}", query)
    assert reply.status_code == 200, reply.content
    return reply.json()


@pytest.fixture
def timed(api, work):
    def run(**options):
        started = api.post("/api/v1/benchmark-runs/", SMALL | options)
        assert started.status_code == 201, started.content
        work()
        return get(api, f"benchmark-runs/{started.json()['id']}/")

    return run


def test_a_run_stores_its_samples_version_and_machine(api, timed):
    run = timed()

    assert (run["status"], run["size"]["roles"], run["summary"]["offers"]) == ("done", 1, 32)
    saved = read_results(api.get(f"/api/v1/benchmark-runs/{run['id']}/download/").content.decode())
    assert saved.results[0].repeats == 3
    assert (saved.version, saved.machine) == (run["version"], run["hardware"])
    assert BenchmarkRun.objects.get().exclusive


def test_a_run_is_judged_against_the_last_of_its_size(api, timed):
    first, other, last = timed(), timed(size={"agents": 3, "frameworks": 16}), timed()

    assert "change" not in first["summary"] | other["summary"]
    assert last["summary"]["previous"] == first["id"]
    assert get(api, "benchmarks/")["results"][0]["latest"]["id"] == last["id"]


def test_deleting_a_run_leaves_no_verdict_against_it(api, timed):
    first, second, third = timed(), timed(), timed()

    api.delete(f"/api/v1/benchmark-runs/{second['id']}/")
    assert get(api, f"benchmark-runs/{third['id']}/")["summary"]["previous"] == first["id"]

    api.delete(f"/api/v1/benchmark-runs/{first['id']}/")
    assert not {"previous", "change"} & get(api, f"benchmark-runs/{third['id']}/")["summary"].keys()


def test_two_set_ups_take_turns(timed):
    findings = timed(versus={"engine": "literal"})["findings"]

    assert findings["comparison"]["interleaved"]
    assert findings["baseline"]["engine"] == "literal"
    assert findings["baseline"]["size"] == findings["result"]["size"]


def test_a_growth_run_has_a_curve(timed):
    run = timed(grow="agents", repeats=1)

    assert run["findings"]["growth"]["sizes"] == [1, 2, 4, 8]
    assert run["summary"]["axis"] == "agents"
    rounds = next(c for c in run["findings"]["growth"]["curves"] if c["name"] == "rounds")
    assert rounds["seconds"][-1] == run["summary"]["median"]


def test_only_finished_runs_of_one_benchmark_can_be_compared(api, timed):
    def compare(after):
        return api.get("/api/v1/benchmark-runs/compare/", {"before": first["id"], "after": after})

    first, scalars = timed(), timed(benchmark="scalars", size={}, repeats=1)
    queued = api.post("/api/v1/benchmark-runs/", SMALL).json()

    assert compare(first["id"]).json()["comparison"]["verdict"] == "no clear change"
    assert compare(scalars["id"]).status_code == 400
    assert compare(queued["id"]).status_code == 409
    assert compare(10**9).status_code == 404
    assert compare(10**30).status_code == 400


@pytest.mark.parametrize(
    "options",
    [
        {"benchmark": "nothing"},
        {"size": {"agents": 10**9}},
        {"size": {"ports": 1}},
        {"repeats": 0},
        {"grow": "resources"},
        {"grow": "all", "versus": {}},
        {"versus": {"size": {"roles": -1}}},
    ],
)
def test_a_wrong_request_is_refused_before_it_is_queued(api, options):
    assert api.post("/api/v1/benchmark-runs/", SMALL | options).status_code == 400
    assert not BenchmarkRun.objects.exists()


def test_lists_take_the_same_queries_however_many_runs_there_are(
    api, timed, django_assert_max_num_queries
):
    for name in ("suppress-offers", "large-and-small-quota", "mixed-fleet"):
        timed(benchmark=name, size={"agents": 2, "frameworks": 2, "roles": 2}, repeats=1)

    for path in ("benchmarks/", "benchmark-runs/"):
        with django_assert_max_num_queries(3):
            get(api, path)


def test_a_case_run_keeps_its_curves_and_its_profiles_go_with_it(
    api, work, monkeypatch, brief_studies
):
    study = STUDIES["port-ranges"]
    small = replace(study.experiments[0], sizes=(2, 4))
    monkeypatch.setitem(STUDIES, study.slug, replace(study, experiments=(small,), headline_size=4))
    path = f"case-runs/{api.post('/api/v1/case-runs/', {'study': study.slug}).json()['id']}/"

    work()

    (outcome,) = get(api, path)["findings"]["outcomes"]
    assert [curve["part"] for curve in outcome["curves"]] == ["slow", "fast", "engine"]
    timed = [curve["seconds"][-1] for curve in outcome["curves"][:2]]
    assert [each.total for each in Profile.objects.order_by("pk")] == pytest.approx(timed)
    api.delete(f"/api/v1/{path}")
    assert not Profile.objects.exists()


def test_the_case_studies_are_listed(api):
    assert [study["slug"] for study in get(api, "case-studies/")["results"]] == list(STUDIES)
