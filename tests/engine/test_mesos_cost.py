"""The steps that Mesos would take in a round, counted by hand."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allocator.engine import Allocator, replay
from allocator.engine.mesos_cost import MesosWork
from tests.engine.random_master import RandomMaster, random_config


@pytest.fixture
def cluster(cluster):
    cluster.allocator.start_estimating()
    cluster.add_agents(4, "cpus:4;mem:64")
    return cluster


def work_of(cluster):
    cluster.allocate()
    return cluster.allocator.estimator.work


def test_an_agent_that_the_first_framework_takes_costs_one_cut(cluster):
    cluster.add_framework("a", role="x")
    cluster.add_framework("b", role="y")

    assert work_of(cluster) == MesosWork(
        agents=4,
        roles_listed=16,
        roles_visited=16,  # Both roles in stage 1; in stage 2 the second finds nothing left.
        frameworks_listed=4,
        granted_cuts=4,
        granted_resources=8,
        offers=4,
        unreserved_on_agents=8,
    )


def test_a_refusal_saves_mesos_no_cut_and_suppressing_saves_them_all(cluster):
    for framework in "abc":
        cluster.add_framework(framework)
    for _ in range(3):
        cluster.allocate()
        cluster.allocator.decline_all(refuse_seconds=60)

    refusing = work_of(cluster)
    assert (refusing.offers, refusing.refused_cuts, refusing.refused_resources) == (0, 12, 24)
    for framework in "abc":
        cluster.allocator.suppress(framework)
    assert work_of(cluster) == MesosWork(agents=4, roles_listed=8, roles_visited=8)


def test_a_role_at_its_limit_costs_a_cut_for_each_framework_on_each_agent(cluster):
    cluster.set_quota("batch", limits="cpus:0;mem:0")
    for framework in "abcde":
        cluster.add_framework(framework, role="batch")

    assert work_of(cluster).quota_cuts == 20


def test_reservations_and_port_ranges_are_counted_apart(start):
    cluster = start()
    cluster.allocator.start_estimating()
    cluster.add_agents(1, "cpus:1;cpus(db):1;mem(db):64;ports:[1-2,4-5,9-9]")
    cluster.add_framework("store", role="db")

    work = work_of(cluster)

    assert (work.reserved_in_cuts, work.reserved_on_agents, work.port_ranges) == (2, 2, 3)


def test_a_round_over_one_agent_costs_one_agent(cluster):
    cluster.add_framework("a")
    cluster.allocator.limit_round(["a2"])

    assert work_of(cluster).agents == 1
    assert work_of(cluster).agents == 4


@settings(max_examples=15)
@given(st.integers(0, 2**32).map(Random))
def test_estimating_changes_no_offer_and_both_engines_estimate_alike(random):
    config = random_config(random)
    allocators = Allocator(config), Allocator(config), Allocator(config, "literal")
    for allocator in allocators[1:]:
        allocator.start_estimating()
    master = RandomMaster(random, *allocators)
    for _ in master.rounds(10):
        plain, fast, literal = master.allocate()
        assert (plain.offers, plain.mesos_seconds) == (fast.offers, None)
        assert fast.mesos_seconds == literal.mesos_seconds


def test_a_replay_gives_the_estimate_when_asked_and_scales_it():
    def estimates(factor, **asked):
        lines = [
            f'{{"call": "configure", "round_cost_factor": {factor}}}',
            '{"call": "add_agent", "agent": "a", "resources": "cpus:1"}',
            '{"call": "allocate"}',
        ]
        return next(replay(lines, **asked)).get("mesos_seconds")

    assert estimates(1) is None
    assert estimates(3, estimate=True) == pytest.approx(3 * estimates(1, estimate=True))
    assert 0 < estimates(1, estimate=True) < 1e-5
