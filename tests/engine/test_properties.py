"""What holds after any sequence of calls."""

from collections import Counter
from random import Random

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from allocator.engine import Allocator, TracingAllocator, replay
from allocator.resources import EMPTY, parse_resources
from allocator.resources.kinds import RESERVED, REVOCABLE, SHARED
from tests.engine.differential import assert_engines_agree, indexes_of_a_large_cluster
from tests.engine.random_master import ROLES, RandomMaster, random_config

randoms = st.integers(0, 2**32).map(Random)


def within(role, ancestor):
    return role == ancestor or role.startswith(ancestor + "/")


def count(bundles):
    return sum((Counter(bundle.quantities) for bundle in bundles), Counter())


def by_agent(*books, role=None):
    held = {}
    for book in books:
        for (_, holder, agent), bundle in book.items():
            if role is None or within(holder, role):
                held[agent] = held.get(agent, EMPTY) + bundle
    return held


def reserved_to(master, role):
    return count(
        total.filter(lambda kind: kind.role and within(kind.role, role))
        for total in master.totals.values()
    )


def charged_to(master, role):
    held = by_agent(master.offered, master.allocated, role=role)
    return reserved_to(master, role) + count(bundle.plain for bundle in held.values())


@settings(max_examples=35)
@given(randoms)
def test_fast_and_literal_agree(random):
    assert_engines_agree(random)


@settings(max_examples=35)
@given(randoms)
def test_fast_and_literal_agree_with_the_indexes_of_a_large_cluster(random):
    with indexes_of_a_large_cluster():
        assert_engines_agree(random)


@settings(max_examples=15)
@given(randoms)
def test_every_ledger_equals_a_recount(random):
    allocator = Allocator(random_config(random))
    master = RandomMaster(random, allocator)
    for _ in master.rounds(8):
        master.allocate()
        for role in ROLES:
            status = allocator.role_status(role)
            allocated = by_agent(master.allocated, role=role).values()
            held = by_agent(master.offered, master.allocated, role=role).values()
            assert status.reserved == reserved_to(master, role)
            assert status.allocated == count(allocated)
            assert status.offered == count(held) - count(allocated)
            assert status.consumed == reserved_to(master, role) + count(x.plain for x in allocated)

        held = by_agent(master.offered, master.allocated)
        totals = master.totals.values()
        available = {
            agent: total - held.get(agent, EMPTY).without(SHARED)
            for agent, total in master.totals.items()
        }
        assert {id: agent.available for id, agent in allocator.cluster.agents.items()} == available
        assert allocator.headroom()[0] == (
            count(totals)
            - count(held.values())
            - (
                count(x.only(RESERVED) for x in totals)
                - count(x.only(RESERVED) for x in held.values())
            )
            - count(bundle.only(REVOCABLE) for bundle in available.values())
        )


@given(randoms)
def test_nothing_is_offered_twice_or_to_a_role_that_may_not_use_it(random):
    master = RandomMaster(random, Allocator(random_config(random)), shrinks_agents=False)
    for _ in master.rounds(12):
        [made] = master.allocate()
        for offer in made.offers:
            assert offer.role in master.subscriptions[offer.framework]
            assert offer.resources.usable_by(offer.role) == offer.resources
        for agent, held in by_agent(master.offered, master.allocated).items():
            assert master.totals[agent].contains(held.shared_once())


@given(randoms)
def test_no_role_is_offered_more_than_its_limit_leaves(random):
    master = RandomMaster(random, Allocator(random_config(random, quota_model="mesos")))
    for _ in master.rounds(12):
        before = {role: charged_to(master, role) for role in master.quota}
        [made] = master.allocate()
        for role, (_, limits) in master.quota.items():
            granted = count(offer.resources.plain for offer in made.offers if offer.role == role)
            for name in granted.keys() & limits.keys():
                assert before[role][name] + granted[name] <= limits[name]


def required_headroom(master, role, charged):
    children = {r for r in ROLES if r.rpartition("/")[0] == role}
    missing = Counter(master.quota.get(role, [{}])[0]) - charged[role]
    return missing | sum((required_headroom(master, r, charged) for r in children), Counter())


@settings(max_examples=20)
@given(randoms)
def test_hierarchical_grants_pass_no_ancestors_limit_and_eat_no_guarantee(random):
    master = RandomMaster(random, Allocator(random_config(random, quota_model="hierarchical")))

    def room_beyond_promises(role, charged):
        children = [r for r in ROLES if r.rpartition("/")[0] == role]
        promised = sum((required_headroom(master, r, charged) for r in children), Counter())
        return {n: top - charged[role][n] - promised[n] for n, top in master.quota[role][1].items()}

    for _ in master.rounds(8):
        before = {role: charged_to(master, role) for role in ROLES}
        master.allocate()
        after = {role: charged_to(master, role) for role in ROLES}
        for role, (_, limits) in master.quota.items():
            was, now = room_beyond_promises(role, before), room_beyond_promises(role, after)
            for name, limit in limits.items():
                assert after[role][name] <= max(limit, before[role][name])
                assert now[name] >= min(was[name], 0)


@given(randoms)
def test_hierarchical_quota_on_roles_without_family_is_mesos_quota(random):
    config = random_config(random, quota_model="mesos")
    allocators = Allocator(config), Allocator(config._replace(quota_model="hierarchical"))
    master = RandomMaster(random, *allocators, quota_roles=["a-b", "c", "d", "e"])
    for _ in master.rounds(10):
        mesos, hierarchical = master.allocate()
        assert hierarchical.offers == mesos.offers


@settings(max_examples=15)
@given(randoms)
def test_a_written_trace_replays_to_the_same_offers(random):
    calls = []
    master = RandomMaster(random, TracingAllocator(random_config(random), "fast", calls.append))
    made = [master.allocate()[0].offers for _ in master.rounds(10)]

    answers = replay(orjson.dumps(call).decode() for call in calls)

    assert made == [
        [(x["framework"], x["role"], x["agent"], parse_resources(x["resources"])) for x in offers]
        for offers in (answer["offers"] for answer in answers)
    ]
