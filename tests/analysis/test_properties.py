"""What holds for the explanation of any scenario."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from allocator.analysis import explain, offer_order
from allocator.analysis.idle import idle_capacity
from allocator.analysis.waiting import examine
from allocator.resources import EMPTY, to_thousandths
from allocator.scenario import dump_scenario, parse_scenario
from allocator.simulation import Simulation, simulate
from tests.analysis.random_stories import random_stories

ROUNDS = st.integers(1, 8)


def at_round(scenario, round):
    simulation = Simulation(scenario)
    simulation.run_to(round)
    return simulation


@given(random_stories(), ROUNDS)
def test_every_agent_gets_exactly_one_cause(scenario, round):
    simulation = at_round(scenario, round)
    task = simulation.schedulers["app"].oldest()
    agents = sorted(simulation.allocator.cluster.agents) if task else []

    found = explain(scenario, "app", round, remedies=False)

    assert sorted(verdict.agent for verdict in found.verdicts) == agents
    assert Counter(verdict.cause for verdict in found.verdicts) == found.agents
    assert {culprit.cause for culprit in found.culprits} == found.agents.keys() - {"offered"}
    assert {verdict.agent for verdict in found.verdicts if verdict.cause == "offered"} == {
        offer.agent
        for offer in simulation.allocate().offers
        if task and offer[:2] == ("app", task.role) and task.demand.fits(offer.resources)
    }


@given(random_stories(), ROUNDS)
def test_the_idle_parts_add_up_to_all_that_is_not_allocated(scenario, round):
    simulation = at_round(scenario, round)
    simulation.finish_round()
    unallocated = Counter()
    for agent in simulation.allocator.cluster.agents.values():
        allocated = sum(agent.allocations.values(), EMPTY)
        unallocated.update((agent.total - allocated).quantities)

    parts = Counter()
    for part in explain(scenario, "app", round, remedies=False).idle:
        assert part.amount > 0
        parts[part.resource] += to_thousandths(part.amount)

    assert parts == unallocated


@given(random_stories())
def test_explaining_changes_no_run(scenario):
    simulation = Simulation(scenario)
    for round in range(1, simulation.rounds + 1):
        simulation.run_to(round)
        examine(scenario, simulation, "app")
        idle_capacity(simulation)

    assert simulation.finish() == simulate(scenario)


@given(random_stories(), ROUNDS)
def test_a_remedy_s_figure_is_what_running_its_saved_scenario_gives(scenario, round):
    found = explain(scenario, "app", round)

    for remedy in found.remedies:
        saved = parse_scenario(dump_scenario(remedy.apply(scenario)))
        assert simulate(saved).frameworks["app"].launched == remedy.launched
        assert (remedy.launched, -remedy.left_waiting) > (found.launched, -found.left_waiting)


@given(random_stories(), ROUNDS)
def test_the_offer_order_shows_the_round_s_offers_in_the_order_they_were_made(scenario, round):
    simulation = at_round(scenario, round)
    offers = simulation.allocate().offers

    for agent in list(simulation.allocator.cluster.agents)[:2]:
        served = [(t.framework, t.role) for t in offer_order(scenario, agent, round) if t.offer]
        assert list(dict.fromkeys(served)) == [o[:2] for o in offers if o.agent == agent]
