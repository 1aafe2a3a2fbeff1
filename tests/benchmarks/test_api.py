import csv
import io
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from allocator.benchmarks.cases import STUDIES
from allocator.benchmarks.results import read_results
from explorer.benchmarks.models import BenchmarkRun
from explorer.profiles.models import Profile

SMALL = {"benchmark": "suppress-offers", "size": {"agents": 8, "frameworks": 16}, "repeats": 3}
LOG = (
    "=Before:\nround 0 allocate() took 4ms to make 5 offers\nAfter:\nround 0 allocate() took 1ms\n"
)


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


def test_two_set_ups_take_turns(timed):
    findings = timed(versus={"engine": "literal"})["findings"]

    assert findings["comparison"]["interleaved"]
    assert findings["baseline"]["engine"] == "literal"
    assert findings["baseline"]["size"] == findings["result"]["size"]


def test_a_growth_run_has_a_curve(timed):
    run = timed(grow="agents", repeats=1)

    assert run["findings"]["growth"]["sizes"] == [1, 2, 4, 8]
    assert run["summary"]["axis"] == "agents"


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
    assert Profile.objects.count() == 2
    api.delete(f"/api/v1/{path}")
    assert not Profile.objects.exists()


def import_log(api, text):
    return f"benchmark-logs/{api.post('/api/v1/benchmark-logs/', {'text': text}).json()['id']}/"


def test_a_pasted_log_has_a_ratio_for_each_round_and_downloads(api):
    path = import_log(api, LOG)

    assert get(api, f"{path}rows/", search="ROUND")["results"][0]["ratio"] == {"After": 0.25}
    download = api.get(f"/api/v1/{path}measurements/", {"format": "csv"}).content
    first, _ = csv.DictReader(io.StringIO(download.decode("utf-8-sig")))
    assert (first["series"], first["seconds"]) == ("'=Before", "0.004")


def test_two_uploaded_files_are_compared(api):
    files = [
        SimpleUploadedFile("old.txt", "Added 5 agents in 4ms".encode("utf-16")),
        SimpleUploadedFile("new.txt", b"Added 5 agents in 1ms"),
    ]

    log = api.post("/api/v1/benchmark-logs/", {"file": files}, format="multipart").json()

    assert log["finding"] == "“new.txt” is faster than “old.txt” in 1 of 1 step (4.00×)."


@pytest.mark.parametrize(("text", "message"), [("", "empty"), ("All is well.", "no timings")])
def test_text_without_timings_is_not_stored(api, text, message):
    reply = api.post("/api/v1/benchmark-logs/", {"text": text})

    assert reply.status_code == 400
    assert message in reply.json()["error"]["message"]


def test_a_long_logs_chart_is_thinned_but_keeps_its_slowest_round(api):
    rounds = (f"round {n} allocate() took {900 if n == 777 else 1}ms" for n in range(3000))

    chart = get(api, f"{import_log(api, ' '.join(rounds))}comparison/")["chart"]

    assert len(chart) <= 400
    assert "round 777" in [row["label"] for row in chart]


def test_a_long_chart_keeps_the_quickest_round_of_a_series_with_gaps(api):
    def rounds(times):
        return "".join(f"round {n} allocate() took {ms}ms\n" for n, ms in times.items())

    before = rounds(dict.fromkeys(range(500), 5))
    after = rounds({6: 3, 7: 1, 8: 9})
    log = api.post("/api/v1/benchmark-logs/", {"text": f"Before:\n{before}After:\n{after}"}).json()

    chart = api.get(f"/api/v1/benchmark-logs/{log['id']}/comparison/").json()["chart"]

    assert [0.005, 0.001] in [row["seconds"] for row in chart]
