"""The fast round's invariant check notices an index that has gone wrong."""

import pytest

from tests.engine.conftest import Master


@pytest.fixture
def cluster():
    master = Master("fast")
    master.add_agents(3, "cpus:4")
    master.set_quota("batch", limits="cpus:0")
    for role in ("batch", "web", "ml"):
        master.add_framework(role, role=role)
    master.allocate()
    master.allocator.decline_all(refuse_seconds=5)
    master.allocator.suppress("ml")
    master.allocate()
    master.allocator.decline_all(refuse_seconds=5)
    master.allocate()
    master.allocator.check_invariants()
    return master.allocator


def test_a_role_at_its_limit_is_marked_and_a_suppressed_one_is_not_in_the_queue(cluster):
    branches = {who.path: branch for who, branch in cluster._engine.queue.branches.items()}

    assert sorted(branches) == ["", "batch", "web"]
    assert branches["batch"].skip_mask


def hold_more_unnoticed(state, engine):
    state.roles["web"].held.cpus += 1000


def become_eligible_unnoticed(state, engine):
    state.frameworks["ml"].subscriptions["ml"].eligible = True
    state.eligible_subscriptions += 1


def lose_an_agent(state, engine):
    engine.vacancies.open.clear()
    engine.vacancies.refused.clear()


def forget_filters_unnoticed(state, engine):
    engine.vacancies.refused |= engine.vacancies.open
    engine.vacancies.open.clear()
    state.frameworks["web"].subscriptions["web"].filters.clear()


def raise_a_limit_unnoticed(state, engine):
    state.roles["batch"].limits = {"cpus": 9000}


def mark_wrongly(state, engine):
    engine.queue.branches[state.roles["web"]].skip_mask = -1


@pytest.mark.parametrize(
    "spoil",
    [
        hold_more_unnoticed,
        become_eligible_unnoticed,
        lose_an_agent,
        forget_filters_unnoticed,
        raise_a_limit_unnoticed,
        mark_wrongly,
    ],
)
def test_a_spoilt_index_fails_the_check(cluster, spoil):
    spoil(cluster.cluster, cluster._engine)

    with pytest.raises(AssertionError):
        cluster.check_invariants()
