"""The nodes of the offer queue."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from heapq import merge
from itertools import dropwhile, islice

from allocator.engine.agents import Agent
from allocator.engine.fairness import Contender
from allocator.engine.fast.ranking import FlatRanking, Key, Ranking, ranking_of
from allocator.engine.frameworks import Subscription
from allocator.engine.seeded_random import Lottery, ticket
from allocator.engine.sorters import Ranker
from allocator.resources import Bundle

MOST_SHORTLISTS = 10
SHORT = 24
"""This many marked children are quicker to step over than to leave out."""
MOST_READY = 200
"""Up to this many children, a branch's order is changed and walked as a bare list."""

UNRANKED: Key = (0.0, 0, "", None)


class Place:
    """A contender's place in the queue."""

    __slots__ = ("contender", "end", "key", "parent", "skip_mask", "subscription")

    def __init__(self, contender: Contender) -> None:
        self.contender = contender
        self.subscription: Subscription | None = None
        self.parent: Branch | None = None
        # Where a walk that comes here has its next choice: past any chain of only children.
        self.end: Place = self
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


class Branch(Place):
    """A role or a stand-in, with those of its children that have an eligible framework below.

    Invariant: `order` has the current key of every child that is not `stale`. A shortlist is a
    copy of `order` for one class of agent, from which marked children have been left out. `ready`
    is the very list of `order`, while that is up to date, has a few keys and no shortlists.

    Cost: O(log children) for each child served, and for each stale one when next walked.
    """

    __slots__ = ("children", "order", "ready", "refused", "shortlists", "stale", "wasted")

    def __init__(self, contender: Contender) -> None:
        super().__init__(contender)
        self.children: dict[Place, None] = {}
        self.stale: dict[Place, None] = {}
        self.order: Ranking = FlatRanking([])
        self.ready: list[Key] | None = None
        self.shortlists: dict[int, Ranking] = {}
        # If its children are frameworks: by agent, a bundle that the filters of all of them block.
        self.refused: dict[Agent, Bundle] | None = None
        self.wasted = 0  # Marked children stepped over since the last shortlist was drawn up.

    def adopt(self, child: Place) -> None:
        if len(self.children) == 1:
            self.stale |= self.children  # An only child's key is not kept current.
        child.parent = self
        self.children[child] = None
        self.outdate(child)
        self._trace_end()

    def disown(self, child: Place) -> None:
        child.parent = None
        del self.children[child]
        self.outdate(child)
        if child.key is UNRANKED:
            del self.stale[child]
        self._trace_end()

    def _trace_end(self) -> None:
        end = next(iter(self.children)).end if len(self.children) == 1 else self
        branch: Branch | None = self
        while branch and branch.end is not end:
            branch.end = end
            branch = branch.parent if branch.parent and len(branch.parent.children) == 1 else None

    def outdate(self, child: Place) -> None:
        self.stale[child] = self.ready = None

    def rescale(self) -> None:
        self.stale |= self.children
        self.ready = None

    def candidates(
        self, rank: Ranker, seed: int, mask: int, owners: Collection[Place], after: Place | None
    ) -> Iterable[Key]:
        """The children in offer order, all or those `after` one. Marked ones may be left out,
        unless they are `owners` of reservations on the agent."""
        if not self.ready:
            self.reorder(rank)
        ranking = self.order
        if self.skip_mask & mask:
            ranking = self._ranking_of(owners)
        elif mask in self.shortlists:
            ranking = self.shortlists[mask]
            if owners:
                others = (key for key in _keys_after(ranking, after) if key[3] not in owners)
                return merge(others, _keys_after(self._ranking_of(owners), after))
        return ranking.after(after.key) if after else ranking.keys

    def _ranking_of(self, children: Collection[Place]) -> Ranking:
        return ranking_of([child.key for child in children])

    def reorder(self, rank: Ranker) -> Sequence[Key]:
        """Give the stale children their keys and places. Returns the order."""
        if stale := self.stale:
            if len(stale) <= 1 + len(self.children) // 8:
                for child in stale:
                    self._replace(child, rank(child.contender, child) if child.parent else None)
            else:
                for child in stale:
                    child.key = rank(child.contender, child)
                self.order = self._ranking_of(self.children)
                self.shortlists.clear()
            stale.clear()
        keys = self.order.keys
        if not self.shortlists and isinstance(keys, list) and 1 < len(keys) <= MOST_READY:
            self.ready = keys
        return keys

    def move_back(self, child: Place, rank: Ranker) -> None:
        """Re-rank a child that was just served, and has siblings."""
        old = child.key
        child.key = new = rank(child.contender, child)
        self.order.move(old, new)
        if self.shortlists:
            self._move_in_shortlists(child, old, new)

    def _replace(self, child: Place, new: Key | None) -> None:
        old = None if child.key is UNRANKED else child.key
        child.key = new or UNRANKED
        self.order.replace(old, new)
        self._move_in_shortlists(child, old, new)

    def _move_in_shortlists(self, child: Place, old: Key | None, new: Key | None) -> None:
        for mask, shortlist in self.shortlists.items():
            shortlist.replace(old, None if child.skip_mask & mask else new)

    def leave_out(self, marked: int, mask: int, after: Place | None) -> None:
        """Take this many marked children, which a walk met, off the class's shortlist.

        A shortlist is made only once walks have stepped over as many children as it takes to copy.
        """
        if shortlist := self.shortlists.get(mask):
            met = (key for key in _keys_after(shortlist, after) if key[3].skip_mask & mask)
            for key in list(islice(met, marked)):
                shortlist.replace(key, None)
            return
        self.wasted += marked - SHORT
        if self.wasted > len(self.children):
            if len(self.shortlists) == MOST_SHORTLISTS:
                del self.shortlists[next(iter(self.shortlists))]
            unmarked = (key for key in self.order.keys if not key[3].skip_mask & mask)
            self.shortlists[mask], self.ready, self.wasted = ranking_of(unmarked), None, 0


def _keys_after(ranking: Ranking, place: Place | None) -> Iterable[Key]:
    return ranking.after(place.key) if place else ranking.keys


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
        self, rank: Ranker, seed: int, mask: int, owners: Collection[Place], after: Place | None
    ) -> Iterable[Key]:
        self.stale.clear()
        if self.lottery is None:
            keys = sorted((0.0, 0, child.contender.path, child) for child in self.children)
            self.lottery = Lottery((key, key[3].contender.weight) for key in keys)
        drawn = self.lottery.draw(seed + self.ticket)
        return (
            islice(dropwhile(lambda key: key[3] is not after, drawn), 1, None) if after else drawn
        )

    def move_back(self, child: Place, rank: Ranker) -> None:
        """Being served does not change its chances."""

    def leave_out(self, marked: int, mask: int, after: Place | None) -> None:
        """Leaving anyone out would change the draw."""
