"""The offer order at a recorded round: the run's own sorter, asked about the recorded figures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from allocator.engine.fairness import Contender, ShareBasis
from allocator.engine.ledger import Ledger
from allocator.engine.sorters import Rank, Sorter
from allocator.engine.usage import UsageOwner
from allocator.resources import Quantities
from allocator.resources.lineage import parent_of

Standing = Sequence[Any]  # As in `RoleRow`.


class RecordedOrder:
    """Places are counted from 1. They shift too often to be stored."""

    def __init__(
        self, sorter: Sorter, basis: ShareBasis, usage: Mapping[UsageOwner, float]
    ) -> None:
        self._ranker = sorter.ranker(basis)
        self._usage = usage

    def of_roles(self, roles: Iterable[tuple[str, float, Quantities, Standing]]) -> dict[str, int]:
        """The place of each role with frameworks of its own, from weights and what is held."""
        below: defaultdict[str, list[Rank]] = defaultdict(list)
        for path, weight, held, (grants, has_subroles, own) in roles:
            below[parent_of(path)].append(
                self._rank((path, ""), held, grants, has_subroles, weight)
            )
            if own:
                below[path].append(self._rank((f"{path}/.", ""), own[0], own[1], False))
        return {path: place for place, path in enumerate(_walk(below, ""), start=1)}

    def of_frameworks(
        self, frameworks: Iterable[tuple[UsageOwner, Quantities, int]]
    ) -> dict[UsageOwner, int]:
        """The place of each framework within its role, from what it holds and its grants."""
        within: defaultdict[str, list[Rank]] = defaultdict(list)
        for subject, held, grants in frameworks:
            within[subject[1]].append(self._rank(subject, held, grants, subject))
        return {
            subject: place
            for ranks in within.values()
            for place, (*_, subject) in enumerate(sorted(ranks), start=1)
        }

    def _rank(
        self, subject: UsageOwner, held: Quantities, grants: int, tag: object, weight: float = 1.0
    ) -> Rank:
        contender = Contender(subject[0])
        contender.held, contender.weight = Ledger.of(held, grants), weight
        contender.usage = self._usage.get(subject, 0.0)
        return self._ranker(contender, tag)


def _walk(below: Mapping[str, list[Rank]], parent: str) -> Iterator[str]:
    for _, _, path, has_subroles in sorted(below[parent]):
        if has_subroles:
            yield from _walk(below, path)
        else:
            yield path.removesuffix("/.")
