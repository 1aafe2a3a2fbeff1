"""The nodes of the offer queue."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from heapq import merge
from itertools import dropwhile

from allocator.engine.fairness import Contender
from allocator.engine.fast.ranking import FlatRanking, Key, Ranking, ranking_of
from allocator.engine.frameworks import Subscription
from allocator.engine.seeded_random import Lottery, ticket
from allocator.engine.sorters import Ranker

MOST_SHORTLISTS = 10
SHORT = 12
"""A branch with no more children than this is quicker to walk than to index."""

UNRANKED: Key = (0.0, 0, "", None)


class Place:
    """A contender's place in the queue."""

    __slots__ = ("contender", "key", "parent", "skip_mask", "subscription")

    def __init__(self, contender: Contender) -> None:
        self.contender = contender
        self.subscription: Subscription | None = None
        self.parent: Branch | None = None
        self.key: Key = UNRANKED  # By which its parent has it in order.
        # A bit for each class of agent on which nobody at or below here can take anything.
        # A place with a class's bit set is *marked*, and is skipped on agents of that class.
        self.skip_mask = 0


class Leaf(Place):
    """An eligible framework."""

    __slots__ = ("lineage",)

    subscription: Subscription

    def __init__(self, subscription: Subscription) -> None:
        super().__init__(subscription)
        self.subscription = subscription
        self.lineage: list[Place] = []  # This and the places above it, without the root.

    def trace_lineage(self) -> None:
        place: Place = self
        while place.parent:
            self.lineage.append(place)
            place = place.parent

    def pass_over(self) -> None:
        """Make the search on the agent at hand go on after this framework."""
        place: Place = self
        while parent := place.parent:
            parent.cursor = place
            place = parent


class Branch(Place):
    """A role or a stand-in, with those of its children that have an eligible framework below.

    Invariant: `order` has the current key of every child that is not `stale`. A shortlist is a
    copy of `order` for one class of agent, from which marked children have been left out.

    Cost: O(log children) for each child served, and for each stale one when next walked.
    """

    __slots__ = ("children", "cursor", "order", "shortlists", "stale", "wasted")

    def __init__(self, contender: Contender) -> None:
        super().__init__(contender)
        self.children: dict[Place, None] = {}
        self.stale: dict[Place, None] = {}
        self.order: Ranking = FlatRanking([])
        self.shortlists: dict[int, Ranking] = {}
        self.wasted = 0  # Marked children stepped over since the last shortlist was drawn up.
        self.cursor: Place | None = None  # The child last served from the agent at hand.

    def adopt(self, child: Place) -> None:
        if len(self.children) == 1:
            self.stale |= self.children  # An only child's key is not kept current.
        child.parent = self
        self.children[child] = None
        self.stale[child] = None

    def disown(self, child: Place) -> None:
        child.parent = None
        del self.children[child]
        self.stale[child] = None

    def rescale(self) -> None:
        self.stale |= self.children

    def candidates(
        self, rank: Ranker, seed: int, mask: int, owners: Collection[Place]
    ) -> Iterable[Key]:
        """The children in offer order, from the cursor on. Marked ones may be left out, unless
        they are `owners` of reservations on the agent."""
        if self.stale:
            self.reorder(rank)
        ranking = self.order
        if self.skip_mask & mask:
            ranking = self._ranking_of(owners)
        elif mask in self.shortlists:
            ranking = self.shortlists[mask]
            if owners:
                start = self.cursor.key if self.cursor else self.order.keys[0]
                others = (key for key in ranking.starting_at(start) if key[3] not in owners)
                return merge(others, self._ranking_of(owners).starting_at(start))
        return ranking.starting_at(self.cursor.key) if self.cursor else ranking.keys

    def _ranking_of(self, children: Collection[Place]) -> Ranking:
        return ranking_of([child.key for child in children])

    def reorder(self, rank: Ranker) -> None:
        stale = self.stale
        one_by_one = len(stale) <= 1 + len(self.order.keys) // 8
        for child in stale:
            old, new = None if child.key is UNRANKED else child.key, None
            if child.parent:
                child.key = new = rank(child.contender, child)
            if one_by_one:
                self.order.replace(old, new)
                self.move_in_shortlists(child, old, new)
        if not one_by_one:
            self.order = self._ranking_of(self.children)
            self.shortlists.clear()
        stale.clear()

    def move_in_shortlists(self, child: Place, old: Key | None, new: Key | None) -> None:
        for mask, shortlist in self.shortlists.items():
            shortlist.replace(old, None if child.skip_mask & mask else new)

    def leave_out(self, marked: list[Key], mask: int) -> None:
        """Take marked children off the class's shortlist.

        A shortlist is made only once walks have stepped over as many children as it takes to copy.
        """
        if mask in self.shortlists:
            for key in marked:
                self.shortlists[mask].replace(key, None)
        elif len(self.children) > SHORT:
            self.wasted += max(len(marked) - SHORT, 0)
            if self.wasted > len(self.children):
                if len(self.shortlists) == MOST_SHORTLISTS:
                    del self.shortlists[next(iter(self.shortlists))]
                self.shortlists[mask] = ranking_of(
                    k for k in self.order.keys if not k[3].skip_mask & mask
                )
                self.wasted = 0


class LotteryBranch(Branch):
    """A branch under a sorter that draws. It draws its children afresh for each agent."""

    __slots__ = ("lottery", "ticket")

    def __init__(self, contender: Contender) -> None:
        super().__init__(contender)
        self.ticket = ticket(contender.path)
        self.lottery: Lottery[Key] | None = None

    def adopt(self, child: Place) -> None:
        super().adopt(child)
        self.lottery = None

    def disown(self, child: Place) -> None:
        super().disown(child)
        self.lottery = None

    def rescale(self) -> None:
        self.lottery = None

    def candidates(
        self, rank: Ranker, seed: int, mask: int, owners: Collection[Place]
    ) -> Iterable[Key]:
        self.stale.clear()
        if self.lottery is None:
            keys = sorted((0.0, 0, child.contender.path, child) for child in self.children)
            self.lottery = Lottery((key, key[3].contender.weight) for key in keys)
        drawn = self.lottery.draw(seed + self.ticket)
        return dropwhile(lambda key: key[3] is not self.cursor, drawn) if self.cursor else drawn

    def leave_out(self, marked: list[Key], mask: int) -> None:
        """Leaving anyone out would change the draw."""
