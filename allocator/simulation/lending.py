"""How much of their guarantees roles lend, and how much others borrow.

What is lent, in all, is the part of the unused guarantees that is not free. No rule says whose
part that is, so it is shared among roles in proportion to their `need`. The same amount is shared
among the borrowers in proportion to their `excess`, which is what they use beyond any guarantee.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from allocator.engine.config import SECOND
from allocator.resources import Quantities
from allocator.resources.quantities import nonzero

Fractions: TypeAlias = dict[str, float]


class Lending(NamedTuple):
    """By resource. In a result they are resource-seconds, and in a round thousandths."""

    lent: dict[str, float]
    borrowed: dict[str, float]


def lent_in_all(headroom: int, required: int, excess: int) -> int:
    # Guarantees that add up to more than the cluster go unmet without anybody borrowing them.
    return min(max(required - headroom, 0), excess)


def lent_fractions(
    headroom: Quantities, required: Quantities, excess: Quantities
) -> tuple[Fractions, Fractions]:
    """From the cluster's figures: the part of any `need` that is lent, and of `excess` borrowed."""
    lent = nonzero(
        {n: lent_in_all(headroom.get(n, 0), need, excess.get(n, 0)) for n, need in required.items()}
    )
    return {n: a / required[n] for n, a in lent.items()}, {
        n: a / excess[n] for n, a in lent.items()
    }


def lending_of(need: Quantities, excess: Quantities, *cluster: Quantities) -> Lending:
    """A role's, from its own figures and the cluster's `headroom`, `required` and `excess`."""
    lent, borrowed = lent_fractions(*cluster)
    return Lending(part_of(need, lent), part_of(excess, borrowed))


def part_of(amounts: Mapping[str, float], fractions: Mapping[str, float]) -> dict[str, float]:
    return {n: amounts[n] * part for n, part in fractions.items() if part and amounts.get(n)}


class _Standing(NamedTuple):
    """A role's need and excess, and the running sums at the time from which they hold."""

    need: Quantities
    excess: Quantities
    lent_sums: Fractions
    borrowed_sums: Fractions


class LendingTally:
    """Sums lending over time. A round costs only the roles that it changed."""

    def __init__(self) -> None:
        self._fractions: tuple[Fractions, Fractions] = {}, {}
        self._sums: tuple[Fractions, Fractions] = {}, {}
        self._standings: dict[str, _Standing] = {}
        self._totals: defaultdict[str, Lending] = defaultdict(lambda: Lending({}, {}))

    def pass_time(self, nanoseconds: int) -> None:
        if self._fractions[0]:
            lent, borrowed = (
                sums
                | {n: sums.get(n, 0.0) + part * nanoseconds / SECOND for n, part in now.items()}
                for sums, now in zip(self._sums, self._fractions, strict=True)
            )
            self._sums = lent, borrowed

    def set_cluster(self, headroom: Quantities, required: Quantities, excess: Quantities) -> None:
        self._fractions = lent_fractions(headroom, required, excess)

    def set_role(self, path: str, need: Quantities, excess: Quantities) -> None:
        before = self._standings.get(path)
        if before and before.lent_sums is not self._sums[0]:
            for total, amounts, then, now in zip(
                self._totals[path], before[:2], before[2:], self._sums, strict=True
            ):
                seconds = {name: value - then.get(name, 0.0) for name, value in now.items()}
                for name, amount in part_of(amounts, seconds).items():
                    total[name] = total.get(name, 0.0) + amount / 1000
        self._standings[path] = _Standing(need, excess, *self._sums)

    def close(self) -> dict[str, Lending]:
        for path in list(self._standings):
            self.set_role(path, {}, {})
        return {
            path: Lending(*({n: round(a, 3) for n, a in sorted(side.items())} for side in lending))
            for path, lending in self._totals.items()
            if any(lending)
        }
