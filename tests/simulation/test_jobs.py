"""Where a task fits, and how a framework places jobs on the offers that it holds."""

import json
from pathlib import Path

import pytest

from allocator.engine.placements import PLACEMENTS, Placement
from allocator.scenario import edit_scenario, load_scenario
from allocator.simulation import simulate
from tests.simulation.story import Story

CASES = Path(__file__).parent / "cases" / "frameworks"
EXPECTED = json.loads((CASES / "expected.json").read_text())
BOTH_MODES = pytest.mark.parametrize("mode", ["offers", "direct"])
DISKS = """["cpus:8;mem:64;disk:100", {amounts: "disk:60", source: path, root: /p},
    {amounts: "disk:150", source: mount, root: /m}]"""


def story(agents, framework, mode="offers", duration=20, **allocator):
    text = f"duration: {duration}\nagents: [{agents}]\nframeworks: [{{name: app, {framework}}}]"
    return Story(text, mode=mode, **allocator)


def agents_of(story):
    return [row["agents"] for row in story.result.job_rows()]


@pytest.mark.parametrize("case", EXPECTED)
def test_a_case_from_a_real_framework_launches_what_it_should(case):
    summary = simulate(load_scenario(CASES / f"{case}.yaml")).summary()

    for name, figures in EXPECTED[case]["run"]["frameworks"].items():
        assert {key: summary["frameworks"][name][key] for key in figures} == figures
    assert summary["rounds"] == EXPECTED[case]["run"].get("rounds", summary["rounds"])


@BOTH_MODES
def test_a_number_of_ports_takes_the_lowest(mode):
    agent = "{name: a, resources: 'cpus:4;ports:[80-81,90-92]'}"
    run = story(agent, "tasks: [{count: 2, resources: 'cpus:1;ports:3'}]", mode)

    assert run.placed(1, "app") == [("a", "cpus:1;ports:[80-81,90-90]")]


@BOTH_MODES
@pytest.mark.parametrize(
    ("disk", "kind", "taken"),
    [
        (80, "any", "disk:80"),
        (50, "path", "disk(PATH):50"),
        (50, "mount", "disk(MOUNT):150"),
        (120, "any", "disk(MOUNT):150"),
        (120, "root", None),
        (160, "any", None),
    ],
)
def test_a_tasks_disk_lies_on_one_disk_of_its_kind(mode, disk, kind, taken):
    tasks = f"tasks: [{{resources: 'disk:{disk}', disk: {kind}}}]"
    run = story(f"{{name: a, resources: {DISKS}}}", tasks, mode)

    assert [held for _, held in run.placed(1, "app")] == [taken] * bool(taken)


@BOTH_MODES
@pytest.mark.parametrize(("accepts", "launched"), [("any", 5), ("reserved", 2), ("unreserved", 3)])
def test_a_task_takes_only_the_kind_that_it_accepts(mode, accepts, launched):
    framework = f"roles: [eng], tasks: [{{count: 9, resources: 'cpus:1', accepts: {accepts}}}]"
    run = story("{name: a, resources: 'cpus:3;cpus(eng):2'}", framework, mode)

    assert run.result.cluster.launched == launched


@BOTH_MODES
def test_an_executor_is_held_from_an_agents_first_task_to_its_last(mode):
    tasks = "[{resources: 'cpus:1', duration: 3s}, {resources: 'cpus:1', duration: 6s}]"
    run = story("{name: a, resources: 'cpus:4'}", f"executor: 'cpus:0.5', tasks: {tasks}", mode)

    series = run.recording.role_series("*")
    held = {run.recording.time_of(round): state.allocated for round, state in reversed(series)}
    assert [held[time] for time in (0, 3, 6)] == [{"cpus": 2500}, {"cpus": 1500}, {}]
    assert run.result.cluster.utilisation == {"cpus": (3 + 6 + 0.5 * 6) / (4 * 20)}


@BOTH_MODES
def test_a_gang_that_loses_one_agent_starts_again_whole(mode):
    text = """
        duration: 30s
        agents: [{name: a, count: 3, resources: 'cpus:1'}]
        frameworks:
          - {name: mpi, tasks: [{count: 2, gang: 2, resources: 'cpus:1', duration: 10s}]}
        events: [{at: 4s, remove_agent: a-1}]
    """
    result = Story(text, mode=mode).result

    (row,) = result.job_rows()
    assert [row[key] for key in ("start", "end", "restarts", "agents")] == [4, 14, 1, "a-2 a-3"]
    assert (result.cluster.launched, result.cluster.requeued) == (4, 2)
    assert (result.cluster.lost_seconds, result.cluster.lost_work) == (8, {"cpus": 8})


@BOTH_MODES
def test_a_gang_that_is_running_at_the_start_is_one_job(mode):
    tasks = "[{count: 6, gang: 3, resources: 'cpus:1', running_on: a, duration: 5s}]"
    agents = "{name: a, count: 3, resources: 'cpus:2.5'}"
    run = story(agents, f"executor: 'cpus:0.5', tasks: {tasks}", mode)

    assert agents_of(run) == ["a-1 a-2", "a-2 a-3"]
    assert run.recording.roles_at(1)["*"].allocated == {"cpus": 7500}
    assert (run.result.cluster.launched, run.result.cluster.finished) == (0, 6)


@pytest.mark.parametrize(
    ("placement", "agents"),
    [("first", ["b", "b"]), ("pack", ["c", "c"]), ("spread", ["d", "b"])],
)
def test_a_framework_chooses_among_its_offers_by_its_placement(placement, agents):
    cluster = ", ".join(f"{{name: {n}, resources: 'cpus:{c}'}}" for n, c in ("b4", "c2", "d5"))
    tasks = "tasks: [{count: 2, resources: 'cpus:1'}]"

    assert agents_of(story(cluster, f"behavior: {{placement: {placement}}}, {tasks}")) == agents


def test_offers_are_kept_for_a_gang_no_longer_than_it_gathers():
    framework = "behavior: {gather: 3s}, tasks: [{count: 2, gang: 2, resources: 'cpus:1'}]"
    run = story("{name: a, resources: 'cpus:1'}", framework)

    on_offer = [bool(run.recording.roles_at(round)["*"].offered) for round in range(1, 10)]
    assert on_offer == [True] * 3 + [False] * 5 + [True]


@BOTH_MODES
def test_a_placement_needs_only_to_be_registered(mode, monkeypatch):
    last = Placement("last", "The last agent.", lambda agent, task: -int(agent.id[-1]))
    monkeypatch.setitem(PLACEMENTS, "last", last)
    run = story("{name: a, count: 3, resources: 'cpus:1'}", "tasks: [{resources: 'cpus:1'}]", mode)
    fields = {"allocator.placement": "last", "frameworks.app.behavior.placement": "last"}

    assert simulate(edit_scenario(run.scenario, fields)).job_rows()[0]["agents"] == "a-3"


def test_a_job_that_is_queued_twice_has_one_wait():
    text = """
        duration: 30s
        agents:
          - {name: a, resources: 'cpus:1', leaves: 5s}
          - {name: b, resources: 'cpus:1', joins: 9s}
        frameworks: [{name: app, joins: 2s, tasks: [{resources: 'cpus:1', recorded_wait: 7s}]}]
    """
    result = Story(text).result

    assert (result.cluster.jobs, result.cluster.median_wait) == (1, 4)
    assert result.cluster.recorded["recorded"]["median"] == 7
