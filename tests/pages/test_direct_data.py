import csv
import io

import pytest

from tests.pages.stories import scenario_text

LENDING = scenario_text("lending")


def points(line):
    return list(zip(line["times"], line["values"], strict=True))


def changes(line):
    found = points(line)
    return [
        now for before, now in zip([(0, None), *found], found, strict=False) if before[1] != now[1]
    ]


def test_the_outcome_counts_jobs_restarts_and_the_work_lost(run_of):
    outcome = run_of(LENDING)("outcome")

    assert (outcome["jobs"], outcome["evictions"]) == (4, 2)
    assert outcome["lost_work"] == {"gpus": 4 * 100 + 4 * 250}
    assert outcome["recorded_verdict"].startswith("Waits here are shorter than the recorded ones")


def test_lending_and_evictions_are_drawn_against_time(run_of):
    read = run_of(LENDING)

    lent, borrowed = read("series/lending", role="prod", resource="gpus")["series"]
    own, caused = read("series/evictions", role="prod")["series"]
    suffered, _ = read("series/evictions", role="research")["series"]

    assert changes(lent) == [(0, 4), (100, 0), (150, 4), (400, 0), (500, 4)]
    assert (set(borrowed["values"]), set(own["values"])) == ({0}, {0})
    assert changes(caused) == changes(suffered) == [(0, 0), (100, 1), (400, 2)]


def test_roles_are_listed_with_what_they_lent_and_borrowed(run_of):
    rows = run_of(LENDING)("role-outcomes", resource="gpus")["results"]

    assert {row["role"]: (row["lent"], row["borrowed"]) for row in rows} == {
        "prod": (4 * 850, 0),
        "research": (0, 4 * 850),
    }


@pytest.mark.parametrize(
    ("unused", "kept_back", "lent"), [("keep", {"gpus": 4}, {}), ("lend", {}, {"gpus": 4})]
)
def test_an_unused_guarantee_is_kept_back_or_lent(run_of, unused, kept_back, lent):
    reply = run_of(LENDING.replace("reclaim", unused))("quota", round=1)

    assert (reply["kept_back"], reply["lent"]) == (kept_back, lent)


def test_a_free_guarantee_is_not_called_kept_back_if_it_may_be_lent(run_of):
    reply = run_of(
        LENDING.replace("count: 2, resources: {gpus: 4}, dur", "resources: {gpus: 4}, dur")
    )

    assert reply("quota", round=1)["kept_back"] == {}


def test_roles_have_no_offer_line(run_of):
    reply = run_of(LENDING)("roles", round=2)

    assert {row["place"] for row in reply["results"]} == {None}
    assert (reply["standing"]["next"], reply["standing"]["most_pending"]["role"]) == (
        None,
        "research",
    )


def test_a_round_lists_the_jobs_that_it_started_and_evicted(run_of):
    rows = run_of(LENDING)("rounds/2/jobs")["results"]

    assert [
        (r["event"], r["framework"], r["job"], r["seconds"], r["evicted_by"]) for r in rows
    ] == [
        ("started", "serve", 1, 0, None),
        ("evicted", "train", 2, 100, "serve"),
    ]


def test_a_run_that_ends_empty_opens_where_most_tasks_wait(run_of):
    read = run_of("""
duration: forever
allocator: {mode: direct}
agents: [{name: node, resources: "cpus:1"}]
frameworks: [{name: batch, tasks: [{count: 3, resources: "cpus:1", arrival: 1h, duration: 1d}]}]
""")

    assert read("outline")["opening_round"] == 2
    assert read("moment", time=100_000) == {"round": 3, "time": 90_000}


def test_job_rows_download_as_csv(api, finished_run):
    reply = api.get(f"/api/v1/runs/{finished_run.pk}/jobs/?format=csv")

    rows = list(csv.DictReader(io.StringIO(reply.getvalue().decode())))

    assert (len(rows), sum(row["state"] == "running" for row in rows)) == (40, 12)
