"""A share is the very double that Mesos works out."""

from hypothesis import example, given
from hypothesis import strategies as st

from allocator.engine.fairness import ROUNDS_ONCE, as_double, dominant_share, share_basis

ONE_CPU = share_basis({"cpus": 1000})


def test_small_amounts_are_rounded_twice_as_mesos_rounds_them():
    amounts = range(4 * ROUNDS_ONCE)
    assert any(as_double(n) != n / 1000 for n in amounts)
    assert all(dominant_share({"cpus": n}, ONE_CPU) == as_double(n) for n in amounts)


@given(st.integers(ROUNDS_ONCE, 10**18))
@example(10**18 - 1)
def test_one_division_gives_the_same_for_large_amounts(amount):
    assert dominant_share({"cpus": amount}, ONE_CPU) == as_double(amount)
