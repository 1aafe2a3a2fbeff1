import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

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
