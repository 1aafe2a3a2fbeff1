from collections import Counter
from functools import cache

import numpy as np
import pytest

from allocator.analysis.jobs import timeline
from allocator.analysis.jobs.distribution import WaitDistribution
from allocator.analysis.jobs.index import JobIndex
from allocator.analysis.jobs.table import ORDERS, JobTable, round_to_ask_why
from allocator.examples import EXAMPLES
from allocator.scenario import parse_scenario
from allocator.simulation import Recording, attempt_columns, simulate
from allocator.simulation.job_log import job_row

# Equal jobs share records, node-1 leaves under them, and one job never fits.
MIXED = """
duration: 100s
allocator: {mode: MODE}
agents:
  - {name: node, resources: "cpus:4;mem:4000", leaves: 12s}
  - {name: big, resources: "cpus:6;mem:6000"}
frameworks:
  - name: web
    roles: [shop/web]
    tasks:
      - {count: 14, resources: "cpus:1;mem:100", duration: 20s}
      - {resources: "cpus:64;mem:100"}
  - name: etl
    roles: [shop/data]
    tasks: [{count: 6, resources: "cpus:2;mem:100", duration: 7.5s, every: 4.3s}]
  - {name: lab, roles: [lab], leaves: 30s, tasks: [{count: 3, resources: "cpus:3;mem:100"}]}
"""
TEXTS = {mode: MIXED.replace("MODE", mode) for mode in ("direct", "offers")}
TEXTS |= {each.slug: each.text() for each in EXAMPLES if each.slug in ("backfill", "gpu-lending")}
every_run = pytest.mark.parametrize("name", TEXTS)


@cache
def run(name):
    result = simulate(parse_scenario(TEXTS[name]), record=True)
    return result, JobIndex(Recording.of(result.chunks))


def rows(jobs):
    return [job_row(each.last, each.number) for each in jobs]


def keys(jobs):
    return [(each.last.framework, each.number) for each in jobs]


def jobs_of(attempts):
    return {(a.framework, n) for a in attempts for n in range(a.job, a.job + a.count)}


@every_run
def test_attempts_read_back_as_they_were_logged_across_blocks(name, monkeypatch):
    monkeypatch.setattr(attempt_columns, "ATTEMPTS_IN_A_BLOCK", 7)
    result = simulate(parse_scenario(TEXTS[name]), record=True)
    recording = Recording.of(result.chunks)
    index = JobIndex(recording)

    logged = [each._replace(agents=list(each.agents)) for each in result.attempts]
    assert list(recording.attempts()) == logged
    assert rows(JobTable(index, index.jobs())) == result.job_rows()
    for place in (0, 6, 7, len(logged) - 1):  # each from its own block, with no column read whole
        assert list(JobIndex(recording).attempts(np.array([place]))) == [logged[place]]


@every_run
def test_any_page_in_any_order_is_that_part_of_all_rows_sorted(name):
    result, index = run(name)
    every = result.job_rows()
    for column in set(ORDERS) - {"job"}:
        for sign in ("", "-"):
            known = [row for row in every if row[column] is not None]
            expected = sorted(known, key=lambda row: row[column], reverse=bool(sign))
            expected += [row for row in every if row[column] is None]
            table = JobTable(index, index.jobs(), sign + column)
            for start in (0, 5, len(every) - 2):
                assert rows(table.between(start, start + 5)) == expected[start : start + 5]
    assert rows(JobTable(index, index.jobs(), "-job")) == every[::-1]


def test_a_search_finds_a_name_or_one_of_many_equal_jobs():
    _, index = run("direct")

    def found(text):
        return keys(JobTable(index, index.jobs(), search=text))

    assert found("DATA") == [("etl", number) for number in range(1, 7)]
    assert found("web #13") == found("13") == [("web", 13)]
    assert found("2") == [("etl", 2), ("lab", 2), ("web", 2)]
    assert found("999999999999") == []


@every_run
def test_the_jobs_waiting_and_running_in_a_round_add_up_to_its_tasks(name):
    _, index = run(name)
    recording = index.recording
    for round in range(1, recording.rounds + 1):
        if round < recording.rounds and not recording.length_of(round, round):
            continue
        tasks = [
            sum(each.last.tasks for each in JobTable(index, index.jobs_in(state, round)))
            for state in ("waiting", "running")
        ]
        cluster = recording.cluster_at(round)
        assert tasks == [cluster.pending, cluster.running], round


@pytest.mark.parametrize("name", ["direct", "offers"])
def test_an_agents_jobs_include_those_that_moved_on_and_a_roles_those_of_its_subroles(name):
    result, index = run(name)
    there = [each for each in result.attempts if "node" in each.agents]

    assert "displaced" in {each.fate for each in there}
    assert set(keys(JobTable(index, index.jobs(agent="node")))) == jobs_of(there)
    assert [index.count(index.jobs(role)) for role in ("shop", "shop/web", "sho")] == [21, 15, 0]


@every_run
def test_the_distribution_agrees_with_the_runs_own_figures(name):
    result, index = run(name)
    distribution = WaitDistribution(index, index.jobs())
    by_role = [(each.waits, result.roles[each.role]) for each in distribution.by_role()[0]]

    for waits, outcome in [(distribution.whole(), result.cluster), *by_role]:
        spread = waits.simulated
        expected = outcome.mean_wait, outcome.median_wait, outcome.p95_wait
        assert (spread.mean, spread.median, spread.p95) == pytest.approx(expected)
        assert sum(spread.bins) == spread.jobs


def queue(*entries):
    agents = "agents: [{name: a, resources: 'cpus:100;mem:9'}]\nallocator: {mode: direct}"
    text = f"{agents}\nduration: 1h\nframeworks: [{{name: f, tasks: [{', '.join(entries)}]}}]"
    return JobIndex(Recording.of(simulate(parse_scenario(text), record=True).chunks))


def test_recorded_waits_stand_beside_those_of_the_same_jobs():
    whole_agent = "resources: 'cpus:100', duration: 10s"
    index = queue(f"{{{whole_agent}, count: 2}}", f"{{{whole_agent}, recorded_wait: 2m}}")
    whole = WaitDistribution(index, index.jobs()).whole()

    assert whole.simulated.bins[:7] == [1, 0, 0, 1, 1, 0, 0]  # 0, 10 and 20 s
    assert (whole.matched.jobs, whole.matched.mean, whole.recorded.mean) == (1, 20, 120)


def test_many_sizes_are_grouped_up_to_powers_of_two_and_a_gang_counts_whole():
    entries = [f"{{resources: 'cpus:{cpus}'}}" for cpus in range(1, 10)]
    index = queue(*entries, "{resources: 'cpus:8', count: 4, gang: 4}", "{resources: 'mem:1'}")
    groups = WaitDistribution(index, index.jobs()).by_size("cpus")

    sizes = [(each.least, each.most, each.waits.simulated.jobs) for each in groups]
    assert sizes == [(0, 0, 1), (1, 1, 1), (2, 2, 1), (3, 4, 2), (5, 8, 4), (9, 9, 1), (32, 32, 1)]


def test_a_lane_has_every_attempt_of_its_job():
    result, index = run("direct")
    lanes = timeline.job_timeline(index, index.jobs(), 0, 100).lanes
    attempts = Counter(job for each in result.attempts for job in jobs_of([each]))

    assert {(lane.framework, lane.job): len(lane.attempts) for lane in lanes} == attempts
    assert max(attempts.values()) == 2


def test_a_crowded_timeline_keeps_the_longest_wait_of_each_group(monkeypatch):
    monkeypatch.setattr(timeline, "MOST_LANES", 2)
    index = queue("{resources: 'cpus:50', duration: 10s, count: 10}")
    drawn = timeline.job_timeline(index, index.jobs(), 0, 3600)

    assert (drawn.jobs, [lane.attempts[0].start for lane in drawn.lanes]) == (10, [20, 40])
    assert timeline.job_timeline(index, index.jobs(), 45, 3600).jobs == 2


@every_run
def test_why_is_asked_in_a_round_that_left_the_job_waiting(name):
    _, index = run(name)
    rounds = index.recording.rounds
    waiting = {r: keys(JobTable(index, index.jobs_in("waiting", r))) for r in range(1, rounds + 1)}
    for job in JobTable(index, index.jobs()):
        left = [
            round for round, jobs in waiting.items() if (job.last.framework, job.number) in jobs
        ]
        assert round_to_ask_why(index, job, 1) in (left or [None])
        assert not left or round_to_ask_why(index, job, left[-1]) == left[-1]
