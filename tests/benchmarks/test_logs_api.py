import csv
import io
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from explorer.benchmarks.models import BenchmarkLog, BenchmarkRun
from explorer.jobs.offloading import TooMuchForWebProcess, in_web_process

LOG = (
    "=Before:\nround 0 allocate() took 4ms to make 5 offers\nAfter:\nround 0 allocate() took 1ms\n"
)


def import_log(api, text):
    reply = api.post("/api/v1/benchmark-logs/", {"text": text})
    assert reply.status_code == 201, reply.content
    return f"/api/v1/benchmark-logs/{reply.json()['id']}/"


def chart_of(api, text):
    return api.get(f"{import_log(api, text)}comparison/").json()["chart"]


def test_a_pasted_log_has_a_ratio_for_each_round_and_downloads(api):
    path = import_log(api, LOG)

    rows = api.get(f"{path}rows/", {"search": "ROUND"}).json()["results"]
    assert rows[0]["ratio"] == {"After": 0.25}
    assert [api.get(path + table).json()["count"] for table in ("measurements/", "unread/")] == [
        2,
        0,
    ]
    download = api.get(f"{path}measurements/", {"format": "csv"}).content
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

    chart = chart_of(api, " ".join(rounds))

    assert len(chart) <= 400
    assert "round 777" in [row["label"] for row in chart]


def test_a_long_chart_keeps_the_quickest_round_of_a_series_with_gaps(api):
    def rounds(times):
        return "".join(f"round {n} allocate() took {ms}ms\n" for n, ms in times.items())

    before = rounds(dict.fromkeys(range(500), 5))
    after = rounds({6: 3, 7: 1, 8: 9})

    chart = chart_of(api, f"Before:\n{before}After:\n{after}")

    assert [0.005, 0.001] in [row["seconds"] for row in chart]


def test_any_series_can_be_the_one_that_others_are_compared_with(api):
    path = import_log(api, LOG)

    swapped = api.get(f"{path}comparison/", {"baseline": "After"}).json()

    assert swapped["findings"] == ["“=Before” is slower than “After” in 1 of 1 round (4.00×)."]
    assert api.get(f"{path}rows/", {"baseline": "After"}).json()["results"][0]["ratio"] == {
        "=Before": 4
    }


@pytest.mark.parametrize("route", ["benchmark-logs/", "uploads/"])
def test_a_log_keeps_the_warning_about_its_encoding(api, route):
    file = SimpleUploadedFile("a.txt", f"José:\n{LOG}".encode("cp1252"))
    api.post(f"/api/v1/{route}", {"file": file}, format="multipart")

    (log,) = api.get("/api/v1/benchmark-logs/").json()["results"]

    assert "read as Windows-1252" in log["warnings"][0]
    assert "read as Windows-1252" in api.get(log["url"]).content.decode()


def test_upgrading_pairs_stored_logs_again_and_drops_verdicts_against_nothing(api):
    upgrade = import_module("explorer.benchmarks.migrations.0002_log_warnings_and_like_with_like")
    path = import_log(api, LOG)
    BenchmarkLog.objects.update(comparisons=[], finding="Untrue.")
    figures = {"benchmark": "scalars", "size": {}, "repeats": 1, "warmups": 0}
    BenchmarkRun.objects.create(**figures, summary={"median": 1, "previous": 10**6, "change": {}})

    upgrade.pair_logs_again(apps, None)
    upgrade.drop_verdicts_against_deleted_runs(apps, None)

    assert api.get(f"{path}rows/").json()["results"][0]["ratio"] == {"After": 0.25}
    assert "is faster" in api.get(path).json()["finding"]
    assert BenchmarkRun.objects.get().summary == {"median": 1}


def test_only_a_small_log_is_opened_in_the_web_process(api, monkeypatch):
    monkeypatch.setattr("explorer.database.packing.LARGE_BYTES", 1000)
    small = import_log(api, LOG)
    large = import_log(api, "".join(f"round {n} allocate() took {n}ms\n" for n in range(200)))

    with in_web_process():
        assert api.get(f"{small}rows/").status_code == api.get(large).status_code == 200
        with pytest.raises(TooMuchForWebProcess):
            api.get(f"{large}rows/")
