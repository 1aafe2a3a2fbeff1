"""A share is the very double that Mesos works out."""

from hypothesis import example, given
from hypothesis import strategies as st

from allocator.engine.fairness import ROUNDS_ONCE, Contender, as_double, dominant_share, share_basis
from allocator.engine.ledger import Ledger
from allocator.engine.sorters import SORTERS, weighted_share

ONE_CPU = share_basis({"cpus": 1000})


def test_small_amounts_are_rounded_twice_as_mesos_rounds_them():
    amounts = range(4 * ROUNDS_ONCE)
    assert any(as_double(n) != n / 1000 for n in amounts)
    assert all(dominant_share({"cpus": n}, ONE_CPU) == as_double(n) for n in amounts)


@given(st.integers(ROUNDS_ONCE, 10**18))
@example(10**18 - 1)
def test_one_division_gives_the_same_for_large_amounts(amount):
    assert dominant_share({"cpus": amount}, ONE_CPU) == as_double(amount)


NAMES = st.sampled_from(["cpus", "mem", "disk", "gpus", "licences"])
AMOUNTS = st.dictionaries(NAMES, st.integers(1, 2 * ROUNDS_ONCE) | st.integers(1, 10**18))


@given(AMOUNTS, AMOUNTS, st.sets(NAMES), st.floats(0.01, 100))
def test_a_round_ranks_by_the_share_that_is_shown(held, total, excluded, weight):
    contender, basis = Contender("web"), share_basis(total, excluded)
    contender.held, contender.weight = Ledger.of(held, grants=3), weight

    rank = SORTERS["drf"].ranker(basis)(contender, "tag")

    assert contender.held.quantities == held
    assert rank == (weighted_share(contender, basis), 3, "web", "tag")
