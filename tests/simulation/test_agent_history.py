"""The recording has every agent as the simulation had it, though it looks only at a few."""

from pathlib import Path

import pytest

from allocator.analysis.agent_room import room_on
from allocator.examples import EXAMPLES
from allocator.resources.quantities import total
from allocator.scenario import edit_scenario, load_scenario, parse_scenario
from allocator.simulation import Recording, Simulation, simulate

EVERY_FEATURE = Path(__file__).parents[1] / "scenario/every-feature.yaml"
SHARED_CARDS = """
allocator: {mode: direct, placement: spread}
duration: 30s
agents: [{name: node, count: 2, resources: "cpus:4;mem:64;gpus:2"}]
frameworks:
  - {name: a, tasks: [{count: 8, resources: "cpus:1;gpus:0.6", every: 2s, duration: 9s}]}
events: [{at: 12s, remove_agent: node-2}]
"""
SCENARIOS = {
    "every feature": lambda: edit_scenario(load_scenario(EVERY_FEATURE), {"allocator.interval": 5}),
    "shared cards": lambda: parse_scenario(SHARED_CARDS),
    **{
        example.slug: lambda example=example: parse_scenario(example.text())
        for example in EXAMPLES
        if example.slug in ("hoarded-offers", "drf-basics")
    },
}


def recorded(text):
    return Recording.of(simulate(parse_scenario(text), record=True).chunks)


@pytest.mark.parametrize("build", SCENARIOS.values(), ids=SCENARIOS)
def test_every_round_has_what_each_agent_held(build):
    recording = Recording.of(simulate(build(), record=True).chunks)
    history, simulation = recording.agents, Simulation(build(), jump=False)
    for round in range(1, recording.rounds + 1):
        simulation.run_to(round)
        simulation.finish_round()
        assert {
            id: (history.types[row.type].total, history.types[row.type].active, *row[2:4])
            for id, row in zip(history.ids, history.at(round), strict=True)
            if row.type is not None
        } == {
            id: (
                agent.total.quantities,
                agent.active,
                total(each.quantities for each in agent.allocations.values()),
                total(each.quantities for each in agent.offers.values()),
            )
            for id, agent in simulation.allocator.cluster.agents.items()
        }


def test_the_holder_is_the_role_with_the_largest_share_of_any_one_resource():
    history = recorded("""
        agents: [{name: n, resources: "cpus:10;mem:100"}]
        frameworks:
          - {name: a, roles: [a], running: [{agent: n, resources: "cpus:5;mem:10"}]}
          - {name: b, roles: [b], running: [{agent: n, resources: "cpus:1;mem:30", count: 2}]}
        """).agents

    assert history.at(1)[0].holder == "b"


def test_a_task_can_use_neither_reservations_nor_the_remains_of_several_cards():
    history = recorded("""
        allocator: {mode: direct}
        duration: 1s
        agents: [{name: n, resources: "cpus:4;cpus(db):2;gpus:2"}]
        frameworks: [{name: a, tasks: [{count: 2, resources: "cpus:1;gpus:0.6"}]}]
        """).agents
    (row,) = history.at(1)
    room = room_on(history.types[row.type], row)

    assert (room.free, room.usable) == ({"cpus": 4000, "gpus": 800}, {"cpus": 2000, "gpus": 400})


def test_rounds_in_which_nothing_changes_on_an_agent_add_nothing_to_its_history():
    idle = "agents: [{name: n, count: 50, resources: 'cpus:1'}]\nframeworks: [{name: f, count: 9}]"
    short, long = (simulate(parse_scenario(f"{idle}\nduration: {n}"), record=True) for n in (2, 40))

    assert long.offers > 10 * short.offers
    assert long.chunks["agents/0/0"] == short.chunks["agents/0/0"]
