"""Plug-ins in both engines, and in a recording."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import allocator
from allocator.scenario import parse_scenario, plugin_digests
from allocator.simulation import Recording
from tests.conftest import SMALL_SCENARIO
from tests.engine.differential import assert_engines_agree


def uses_all_it_is_shown(claimant):
    held = claimant.held.get("mem", 0) / 4096 - claimant.share("cpus") + len(claimant.name) % 2
    return (held + claimant.usage - claimant.dominant_share) / claimant.weight


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_fast_and_literal_agree_under_a_plugin(seed):
    allocator.sorter("odd", history=True)(uses_all_it_is_shown)

    assert_engines_agree(Random(seed), sorter="odd")


def test_a_claimant_shows_a_role_in_the_scenarios_units():
    seen = {}

    @allocator.sorter("spy")
    def spy(claimant):
        shares = claimant.share("cpus"), claimant.share("gpus"), claimant.dominant_share
        seen[claimant.name] = claimant.weight, claimant.held, shares
        return claimant.dominant_share / claimant.weight

    scenario = allocator.edit(parse_scenario(SMALL_SCENARIO), {"allocator.sorter": "spy"})
    recording = Recording.of(allocator.run(scenario, record=True).chunks)
    recording.roles_at(20)

    assert seen["prod"] == (2, {"cpus": 8, "mem": 8192}, (8 / 12, 0, 8 / 12))


GPU_NODES = """
duration: 10s
allocator: {agent_order: id}
agents:
  - {name: big, resources: "cpus:8;mem:1024;gpus:4"}
  - {name: small, resources: "cpus:64;mem:1024;gpus:2"}
frameworks:
  - name: train
    capabilities: [GPU_RESOURCES]
    tasks: [{count: 3, resources: "cpus:1;gpus:1"}]
"""
WAYS_TO_PLACE = [
    {"allocator.mode": "direct", "allocator.placement": "mine"},
    {"frameworks.train.behavior.placement": "mine"},
]


@pytest.mark.parametrize("engine", ["fast", "literal"])
@pytest.mark.parametrize("changes", WAYS_TO_PLACE)
def test_a_placement_decides_where_tasks_go(changes, engine):
    @allocator.placement("mine")
    def fewest_free_gpus(agent, task):
        assert (task.framework, task.resources) == ("train", {"cpus": 1, "gpus": 1})
        return agent.free.get("gpus", 0)

    scenario = allocator.edit(parse_scenario(GPU_NODES), changes)
    rows = allocator.run(scenario, engine=engine).job_rows()

    assert [row["agents"] for row in rows] == ["small", "small", "big"]
    assert list(plugin_digests(scenario)) == ['placement "mine"']


@pytest.mark.parametrize("changes", WAYS_TO_PLACE)
def test_a_placement_that_raises_gets_an_error_with_its_line(changes):
    def by_disk(agent, task):
        return agent.free["disk"]

    allocator.placement("mine")(by_disk)
    with pytest.raises(allocator.InputError, match="raised KeyError: 'disk'") as raised:
        allocator.run(allocator.edit(parse_scenario(GPU_NODES), changes))

    assert raised.value.problems[0][1:3] == (__file__, by_disk.__code__.co_firstlineno + 1)


@pytest.mark.parametrize("engine", ["fast", "literal"])
def test_a_sorter_also_orders_direct_scheduling(engine):
    allocator.sorter("dev-first")(lambda claimant: claimant.name != "dev")
    changes = {"allocator.mode": "direct", "allocator.sorter": "dev-first"}
    scenario = allocator.edit(parse_scenario(SMALL_SCENARIO), changes)

    outcomes = allocator.run(scenario, engine=engine).frameworks

    assert {name: each.launched for name, each in outcomes.items()} == {"web": 0, "batch": 12}
