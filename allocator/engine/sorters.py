"""Sorters answer "who is next?" for the rounds, the recording and the explanations alike."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any, TypeAlias, TypedDict

from allocator.engine.claimant import Claimant
from allocator.engine.fairness import (
    ROUNDS_ONCE,
    Contender,
    ShareBasis,
    dominant_share,
    small_as_double,
)
from allocator.engine.registry import Registry

SortKey: TypeAlias = float | tuple[float, ...]

Rank: TypeAlias = tuple[SortKey, int, str, Any]
"""A sorter's key, the two tie-breaks, and whatever the caller wants back with them."""

Ranker: TypeAlias = Callable[[Contender, Any], Rank]


def no_key(contender: Contender, basis: ShareBasis) -> float:
    return 0.0


@dataclass(frozen=True)
class Sorter:
    """Orders the children of one role. The lowest `key` goes first.

    A key may depend only on what a `Claimant` shows. Rounds rely on that to keep a key until the
    contender's holdings or weight, the cluster's total or, with `needs_history`, the time changes.
    """

    name: str
    title: str
    rule: str
    """One sentence for the pages, which says who is served first."""
    key: Callable[[Contender, ShareBasis], SortKey] = no_key
    drawn: bool = False
    """The order is a weighted random draw, and `key` is not asked."""
    needs_history: bool = False
    """Its key reads `usage`, and so changes as time passes."""
    needs_jobs: bool = False
    """It goes by the waiting jobs, which an allocator that makes offers cannot see."""
    digest: str = ""
    """Of a plug-in's source."""

    @property
    def has_standing_order(self) -> bool:
        """Whether keys alone say who comes before whom, so that an order can be shown."""
        return not (self.drawn or self.needs_jobs)

    def ranker(self, basis: ShareBasis) -> Ranker:
        """The order of offers: by key, then as in Mesos by fewest grants, then by name."""
        key = self.key

        def rank(contender: Contender, tag: Any) -> Rank:
            return key(contender, basis), contender.held.grants, contender.path, tag

        return _drf_ranker(basis) if key is weighted_share else rank


SORTERS: Registry[Sorter] = Registry("sorter")


def add_sorter(sorter: Sorter) -> Sorter:
    return SORTERS.add(sorter.name, sorter)


def sorter_fault(name: str, mode: str) -> str | None:
    """Why this sorter cannot be used with this mode of scheduling, if it cannot."""
    if name not in SORTERS:
        return SORTERS.not_found(name)
    if mode == "offers" and SORTERS[name].needs_jobs:
        return (
            f'The sorter "{name}" needs to see the waiting jobs, and an allocator that makes '
            "offers does not. Use mode: direct, or another sorter."
        )
    return None


def weighted_share(contender: Contender, basis: ShareBasis) -> float:
    return dominant_share(contender.held.quantities, basis) / contender.weight


def _drf_ranker(basis: ShareBasis) -> Ranker:
    """Ranks by `weighted_share`, read straight off the ledger: a grant asks at each level."""
    counts_more = any(basis[name] < inf for name in basis.keys() - {"cpus", "mem"})
    all_cpus, all_mem, all_disk, all_gpus = (basis[n] for n in ("cpus", "mem", "disk", "gpus"))

    def rank_by_share(contender: Contender, tag: Any) -> Rank:
        held = contender.held
        n = held.cpus
        share = (n / 1000 if n >= ROUNDS_ONCE else small_as_double(n)) / all_cpus
        n = held.mem
        other = (n / 1000 if n >= ROUNDS_ONCE else small_as_double(n)) / all_mem
        if other > share:
            share = other
        if counts_more:
            n = held.disk
            other = (n / 1000 if n >= ROUNDS_ONCE else small_as_double(n)) / all_disk
            if other > share:
                share = other
            if n := held.gpus:
                other = (n / 1000 if n >= ROUNDS_ONCE else small_as_double(n)) / all_gpus
                if other > share:
                    share = other
            if held.others is not None:
                share = max(share, dominant_share(held.others, basis))
        return share / contender.weight, held.grants, contender.path, tag

    return rank_by_share


def weighted_assets(contender: Contender, basis: ShareBasis) -> float:
    # Floats added in another order can differ in the last bit, and so break a tie.
    shares = map(Claimant(contender, basis).share, sorted(contender.held.quantities))
    return sum(shares) / contender.weight


def weighted_usage(contender: Contender, basis: ShareBasis) -> SortKey:
    return contender.usage / contender.weight, weighted_share(contender, basis)


add_sorter(
    Sorter(
        "drf",
        "DRF",
        "The role with the smallest dominant share, divided by its weight, is served first.",
        weighted_share,
    )
)
add_sorter(
    Sorter(
        "asset",
        "Asset fairness",
        "The role whose shares of all resources add up to the least, divided by its weight, "
        "is served first.",
        weighted_assets,
    )
)
add_sorter(
    Sorter(
        "usage",
        "Past usage",
        "The role whose dominant share has been the smallest of late, divided by its weight, "
        "is served first.",
        weighted_usage,
        needs_history=True,
    )
)
add_sorter(
    Sorter(
        "random",
        "Random",
        "The order is drawn at random, with chances that follow each role's weight.",
        drawn=True,
    )
)
add_sorter(Sorter("fifo", "First come", "The oldest waiting job goes first.", needs_jobs=True))
add_sorter(
    Sorter(
        "hdrf",
        "H-DRF",
        "As DRF, but resources that are used up do not count, nor does what a subrole holds "
        "beyond a sibling that still wants more.",
        needs_jobs=True,
    )
)


class SorterFacts(TypedDict):
    """What a page needs in order to speak of any sorter."""

    name: str
    title: str
    rule: str
    drawn: bool
    by_dominant_share: bool
    """Whether it is true to say "it holds the least, so it is first"."""
    loaded: bool


def describe_sorter(name: str) -> SorterFacts:
    """Also for a stored run or scenario whose plug-in is no longer there."""
    absent = Sorter(name, name, f'The order comes from the plug-in "{name}", which is not loaded.')
    sorter = SORTERS.get(name, absent)
    return SorterFacts(
        name=name,
        title=sorter.title,
        rule=sorter.rule,
        drawn=sorter.drawn,
        by_dominant_share=sorter.key is weighted_share and sorter.has_standing_order,
        loaded=sorter is not absent,
    )
