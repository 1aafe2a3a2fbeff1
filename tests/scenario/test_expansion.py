from collections import Counter
from statistics import mean, median

import pytest

from allocator.scenario import edit_scenario, expand, from_document
from allocator.simulation import simulate

NODES = [{"name": "node", "count": 2, "resources": "cpus:4;cpus(prod):1"}]


def plan_of(agents=NODES, seed=None, **fields):
    return expand(from_document({"agents": agents, "frameworks": []} | fields), seed)


def tasks_of(seed=None, **group):
    frameworks = [{"name": "f", "tasks": [{"resources": "cpus:2"} | group]}]
    return plan_of(frameworks=frameworks, seed=seed).frameworks[0].jobs


def test_copies_are_numbered_and_a_single_one_is_not():
    plan = plan_of([*NODES, {"name": "db", "resources": "cpus:1"}])
    assert [agent.id for agent in plan.agents] == ["node-1", "node-2", "db"]


def test_running_tasks_fill_agents_in_order_taking_reservations_first():
    tasks = [{"count": 3, "resources": "cpus:2", "running_on": ["node-2", "node-1"]}]
    (framework,) = plan_of(frameworks=[{"name": "f", "roles": ["prod"], "tasks": tasks}]).frameworks

    assert [(each.agent, str(each.held)) for each in framework.running] == [
        ("node-2", "cpus(prod):1;cpus:3"),
        ("node-1", "cpus(prod):1;cpus:1"),
    ]


def test_bursts_arrive_at_fixed_gaps():
    tasks = tasks_of(count=5, arrival="10s", every="1m", burst=2)
    assert [(each.arrival, each.count) for each in tasks] == [(10, 2), (70, 2), (130, 1)]


def test_poisson_arrivals_follow_the_seed():
    group = {"count": 2001, "every": {"distribution": "exponential", "mean": "3s"}}

    assert tasks_of(1, **group) == tasks_of(1, **group) != tasks_of(2, **group)
    assert tasks_of(1, **group)[-1].arrival == pytest.approx(6000, rel=0.1)


def test_changing_one_distribution_leaves_the_other_draws_alone():
    group = {"count": 20, "every": {"distribution": "exponential", "mean": 3}}
    varied = tasks_of(**group, size={"distribution": "uniform", "min": 1, "max": 2})

    assert [each.arrival for each in varied] == [each.arrival for each in tasks_of(**group)]
    assert all(2000 <= each.demand.quantities["cpus"] <= 4000 for each in varied)


@pytest.mark.parametrize(
    ("distribution", "statistic", "expected"),
    [
        ({"distribution": "uniform", "min": 10, "max": 30}, mean, 20),
        ({"distribution": "normal", "mean": "1m", "deviation": 5}, mean, 60),
        ({"distribution": "lognormal", "median": 40, "sigma": 1}, median, 40),
        ({"distribution": "pareto", "min": 10, "shape": 1}, median, 20),
        ({"distribution": "pareto", "min": 10, "shape": 0.001, "max": 50}, max, 50),
        ({"distribution": "choice", "values": [10, 50], "weights": [3, 1]}, mean, 20),
    ],
)
def test_durations_follow_their_distribution(distribution, statistic, expected):
    durations = [each.duration for each in tasks_of(count=2000, duration=distribution)]
    assert statistic(durations) == pytest.approx(expected, rel=0.1)


def test_frameworks_take_a_trees_leaves_in_turn_and_a_role_can_be_overridden():
    levels = [{"name": "dept", "count": 2, "weight": 3, "limits": "cpus:1"}, {"name": "team"}]
    plan = plan_of(
        role_trees=[{"name": "org", "levels": levels}],
        roles={"dept-2": {"weight": 1}},
        frameworks=[{"name": "f", "count": 3, "role_tree": "org"}],
    )

    assert [f.roles[0] for f in plan.frameworks] == ["dept-1/team", "dept-2/team", "dept-1/team"]
    assert (plan.roles["dept-1"].weight, plan.roles["dept-2"]) == (3, (1, {}, {"cpus": 1000}))


def test_scaling_a_listed_cluster_keeps_its_mix_of_sizes():
    agents = [{"name": f"n{n}", "resources": f"cpus:{1 + n % 2}"} for n in range(100)]
    plan = plan_of(agents, scale={"cluster": 0.1})

    assert Counter(str(agent.resources) for agent in plan.agents) == {"cpus:1": 5, "cpus:2": 5}


def test_tasks_on_an_agent_that_scaling_removed_start_out_waiting():
    frameworks = [{"name": "f", "running": [{"agent": "node", "resources": "cpus:1"}]}]
    events = [{"at": 1, "remove_agent": "node-2"}]
    plan = plan_of(frameworks=frameworks, events=events, scale={"cluster": 0.5})

    assert [each.agent for each in plan.frameworks[0].running] == ["node-1"]
    assert ([each.count for each in plan.frameworks[0].jobs], plan.events) == ([1], [])


def test_an_event_on_a_group_reaches_the_agents_that_scaling_added():
    agents = [{"name": "node", "count": 2, "resources": "cpus:1"}]
    events = [{"at": 1, "deactivate_agent": "node"}, {"at": 2, "remove_agent": "node-2"}]
    plan = plan_of(agents, events=events, scale={"cluster": 1.5})

    assert [event.subject for event in plan.events] == ["node-1", "node-2", "node+1", "node-2"]


def test_a_higher_arrival_rate_brings_arrivals_forward(rich):
    slow, fast = (edit_scenario(rich, {"scale.arrival_rate": rate}) for rate in (1, 4))

    assert [each.arrival for each in expand(slow).frameworks[1].jobs] == [0, 10, 20, 30]
    assert [each.arrival for each in expand(fast).frameworks[1].jobs] == [0, 2.5, 5, 7.5]


def test_events_name_single_ids_in_order_of_time(rich):
    assert [event[:3] for event in expand(rich).events] == [
        (60, "convert", "010"),
        (120, "set_maintenance", "db-1"),
        (120, "set_maintenance", "db-2"),
        (120, "set_maintenance", "db+1"),
        (180, "deactivate_framework", "team-2"),
        (540, "remove_framework", "web"),
    ]


def test_a_scenario_with_every_feature_runs_alike_on_both_engines(rich):
    fast, literal = (simulate(rich, engine=engine) for engine in ("fast", "literal"))

    assert fast.digest == literal.digest
    assert fast.frameworks["web"].launched == 20
