from copy import deepcopy
from unittest.mock import patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from allocator.engine.sorters import SORTERS
from allocator.resources.lineage import lineage
from allocator.scenario import from_document
from allocator.simulation import Recording, Simulation, simulate
from allocator.simulation.direct.fast import FirstComeDispatcher, dispatcher
from allocator.simulation.direct.quota import QuotaLedger
from allocator.simulation.placing import site_list
from allocator.simulation.placing.slot_index import SlotIndex
from tests.direct import random_scenarios

SEEDS = st.integers(0, 2**32)


def course_of(result):
    return result.summary(), list(result.attempts)


@pytest.mark.parametrize("sorter", ["drf", "fifo", "asset", "usage", "hdrf", "random"])
@settings(max_examples=12)
@given(SEEDS)
def test_the_fast_round_does_what_the_literal_one_does(sorter, seed):
    scenario = random_scenarios.scenario(seed, sorter=sorter)

    assert sorter in SORTERS
    assert course_of(simulate(scenario)) == course_of(simulate(scenario, engine="literal"))


@settings(max_examples=12)
@given(SEEDS)
def test_ties_among_many_roles_with_jobs_that_cannot_start_break_alike(seed):
    scenario = random_scenarios.crowded(seed)

    assert course_of(simulate(scenario)) == course_of(simulate(scenario, engine="literal"))


@settings(max_examples=12)
@given(SEEDS)
def test_counting_places_for_like_tasks_changes_nothing(seed):
    scenario = random_scenarios.uniform(seed)
    fast = Simulation(scenario)

    assert isinstance(fast.scheduling.occupancy.sites, SlotIndex)
    assert course_of(fast.finish()) == course_of(simulate(scenario, engine="literal"))


@settings(max_examples=25)
@given(SEEDS)
def test_taking_like_tasks_by_age_alone_changes_nothing(seed):
    scenario = random_scenarios.first_come(seed)
    fast = Simulation(scenario)

    assert isinstance(fast.scheduling.dispatcher, FirstComeDispatcher)
    assert course_of(fast.finish()) == course_of(simulate(scenario, engine="literal"))


def books_of(cluster):
    subscriptions = [s for each in cluster.frameworks.values() for s in each.subscriptions.values()]
    contenders = [*cluster.roles.values(), *subscriptions]
    contenders += [role.stand_in for role in cluster.roles.values() if role.stand_in]
    return (
        [(each.path, each.held.grants, each.held.quantities) for each in contenders],
        {id: agent.available for id, agent in cluster.agents.items()},
    )


@settings(max_examples=12)
@given(SEEDS)
def test_entering_jobs_in_the_cluster_only_when_it_is_read_changes_nothing(seed):
    scenario = random_scenarios.without_guarantees(seed)
    deferring, stepping = Simulation(scenario), Simulation(scenario)
    while stepping.step():
        pass

    assert course_of(deferring.finish()) == course_of(stepping.finish())
    assert books_of(deferring.allocator.cluster) == books_of(stepping.allocator.cluster)


@settings(max_examples=12)
@given(SEEDS)
def test_knowing_what_can_be_reclaimed_changes_nothing(seed):
    scenario = random_scenarios.flat(seed)
    with patch.object(dispatcher, "LONG_SEARCH", 0):
        fast = simulate(scenario)

    assert course_of(fast) == course_of(simulate(scenario, engine="literal"))


@given(SEEDS)
def test_the_schedulers_running_totals_equal_a_recount_after_every_round(seed):
    simulation = Simulation(random_scenarios.scenario(seed))
    cluster, occupancy = simulation.allocator.cluster, simulation.scheduling.occupancy
    while simulation.step():
        simulation.finish_round()
        recounted = QuotaLedger(cluster)
        assert (occupancy.quota.used, occupancy.quota.need) == (recounted.used, recounted.need)
        free = {agent: site.free for agent, site in occupancy.sites.sites.items()}
        assert free == {id: agent.available for id, agent in cluster.agents.items()}


@given(SEEDS)
def test_no_start_takes_a_role_past_its_limit(seed):
    simulation = Simulation(random_scenarios.scenario(seed))
    roles = simulation.allocator.cluster.roles
    while simulation.step():
        for _, role, _, held in simulation.finish_round().offers:
            for above in map(roles.__getitem__, lineage(role)):
                for name in above.limits.keys() & held.plain_quantities.keys():
                    assert above.consumed.get(name, 0) <= above.limits[name]


@settings(max_examples=12)
@given(SEEDS)
def test_the_recording_holds_the_results_attempts_and_lending(seed):
    result = simulate(random_scenarios.scenario(seed), record=True)
    recording = Recording.of(result.chunks)

    assert recording.result() == result
    assert [a._replace(agents=tuple(a.agents)) for a in recording.attempts()] == [*result.attempts]
    for role, whole in result.lending.items():
        series = recording.lending(role)
        ends = [round - 1 for round, _ in series[1:]] + [recording.rounds]
        for name, seconds in whole.lent.items():
            parts = zip(series, ends, strict=True)
            lent = sum(at.lent.get(name, 0) * recording.length_of(r, end) for (r, at), end in parts)
            assert lent / 1000 == pytest.approx(seconds, abs=0.002)


@settings(max_examples=6)
@given(SEEDS)
def test_a_copy_of_a_simulation_runs_as_the_original(seed):
    original = Simulation(random_scenarios.scenario(seed))
    original.run_until(10)

    assert course_of(deepcopy(original).finish()) == course_of(original.finish())


@settings(max_examples=6)
@given(SEEDS)
@example(37)
def test_spreading_a_wide_job_in_steps_equals_doing_so_task_by_task(seed):
    document = random_scenarios.document(seed, placement="spread")
    for tasks in (tasks for framework in document["frameworks"] for tasks in framework["tasks"]):
        if "running_on" not in tasks:
            tasks |= {"count": 7 * tasks["count"], "gang": 7 * tasks["gang"], "size": 0.15}
    scenario = from_document(document)
    with patch.object(site_list, "WIDE_GANG", 1):
        in_steps = simulate(scenario)

    assert course_of(in_steps) == course_of(simulate(scenario))
