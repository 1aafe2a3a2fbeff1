"""The order of one round's candidates, with those that cannot start passed over in bulk.

They cannot simply be left out. A tie between two roles goes to the one with the oldest candidate,
even if that one cannot start; and one that had its turn gets no second when an eviction frees
room. So this keeps exactly the candidates that the literal round would have left.
"""

from dataclasses import dataclass, field

from allocator.simulation.bitsets import Bits, first_of, members
from allocator.simulation.direct.fast.keys import KeyColumns
from allocator.simulation.direct.fast.queues import JobQueue, Queues
from allocator.simulation.workload import Batch


@dataclass(slots=True)
class Choice:
    """The first viable job below some node, and the candidates there that come before it."""

    queue: JobQueue
    age: int
    later: Bits = 0
    """Queues that come after it by a higher key."""
    earlier: Bits = 0
    """Queues that come before it by a lower key."""
    tied: list[tuple[Bits, int, int]] = field(default_factory=list)
    """Queues that tied with it, at what depth, and the age up to which they came first."""


class Candidates:
    """Invariant: a queue in `remaining` has no candidate older than its value in `_ages`. Unless
    it is in `_inexact`, that value is the age of its first.
    """

    def __init__(self, queues: Queues, keys: KeyColumns, among: Bits, head: Batch | None) -> None:
        """`head` is the previous round's. It is no part of its queue, as it goes first."""
        self.remaining = among
        self._queues, self._keys = queues, keys
        self._ages = queues.ages.copy()
        self._inexact: Bits = 0
        self._head = head
        self._head_age = head.order if head else -1
        if head:
            queue = queues.of(head)
            self._move_on(queue, queue.ages[0], 0)

    def take(self, viable: Bits, guaranteed: Bits) -> tuple[Batch, bool] | None:
        """The next candidate that is in a viable queue or is the head, and if it is guaranteed."""
        self._resolve(viable)
        viable &= self.remaining
        priorities, head, head_bit = self._queues.priorities, self._head, 0
        if head:
            head_bit = 1 << self._queues.of(head).position
        elif not viable:
            return None
        is_guaranteed = bool((viable | head_bit) & guaranteed)
        tier = guaranteed if is_guaranteed else ~guaranteed
        earlier = 0 if is_guaranteed else guaranteed
        if len(priorities.values) > 1:
            rank = priorities.ranks.highest((viable | head_bit) & tier)[1]
            earlier |= tier & priorities.above(priorities.values[rank])
            tier &= priorities.at_least(priorities.values[rank])
        self.remaining &= ~earlier
        if head and head_bit & tier & ~earlier:
            self._head = None
            return head, is_guaranteed
        choice = self._choose(self.remaining & tier, viable, 0)
        self.remaining &= ~choice.earlier
        for tied, depth, age in choice.tied:
            self._pass_older(tied, depth, age)
        self._move_on(choice.queue, choice.age, choice.age + 1)
        return self._queues.by_age[choice.age], is_guaranteed

    def _choose(self, kept: Bits, viable: Bits, depth: int) -> Choice:
        """`kept` lie under one node, and some are viable. `depth` is that of its children."""
        if not kept & kept - 1 or self._keys.all_equal:
            return self._oldest_viable(kept, viable)
        child = self._queues.all[first_of(kept)].lineage[depth]
        if not kept & ~self._queues.under(child):
            is_last = child.workload or not kept & self._queues.branching[depth]
            return (
                self._oldest_viable(kept, viable)
                if is_last
                else self._choose(kept, viable, depth + 1)
            )
        earlier, tied = self._keys.at(depth, kept).split_at_lowest(kept, viable)
        choice = self._break_tie(tied, viable, depth)
        choice.earlier |= earlier
        choice.later |= kept ^ earlier ^ tied
        return choice

    def _break_tie(self, tied: Bits, viable: Bits, depth: int) -> Choice:
        """Tied children take turns by their oldest candidates. So the winner is the child that
        has the oldest one left at the moment when its first viable job comes up.
        """
        branching = tied & self._queues.branching[depth]
        if not branching:
            return self._oldest_viable(tied, viable)
        if not tied & ~self._queues.under(self._queues.all[first_of(tied)].lineage[depth]):
            return self._choose(tied, viable, depth + 1)
        plain, best, winner, turn = tied ^ branching, None, 0, 0
        if plain & viable:
            best = self._oldest_viable(plain & viable, viable)
            turn = best.age
        children = []
        while oldest := self._oldest(branching):
            if best and oldest[1] > turn:
                break
            child = branching & self._queues.under(oldest[0].lineage[depth])
            branching ^= child
            children.append(child)
            if child & viable:
                choice = self._choose(child & self.remaining, viable, depth + 1)
                later = self._oldest(choice.later)
                if not best or min(choice.age, later[1] if later else choice.age) < turn:
                    best, winner = choice, child
                    turn = min(choice.age, later[1] if later else choice.age)
        assert best
        best.tied += [(child, depth + 1, turn) for child in children if child != winner]
        best.tied.append((plain, -1, turn))
        return best

    def _oldest_viable(self, tied: Bits, viable: Bits) -> Choice:
        """Among queues whose jobs are taken by age alone."""
        found = tied & viable
        found, age = self._ages.lowest(found)
        choice = Choice(self._queues.all[first_of(found)], age)
        if stuck := tied & ~viable:
            choice.tied.append((stuck, -1, age))
        return choice

    def _pass_older(self, kept: Bits, depth: int, age: int) -> None:
        """Take out candidates, in their order, until none is older than `age`.

        A `depth` of -1 says that their order is by age alone.
        """
        older = self._ages.at_most(age - 1, kept & self.remaining)
        if depth >= 0 and older:
            self._resolve(older)
            older = self._ages.at_most(age - 1, older & self.remaining)
        if not older:
            return
        if depth >= 0:
            kept &= self.remaining
            child = self._queues.all[first_of(kept)].lineage[depth]
            if kept & ~self._queues.under(child):
                keys = self._keys.at(depth, kept)
                older, highest = keys.highest(older)
                self.remaining &= ~keys.at_most(highest - 1, kept)
            while branching := older & self._queues.branching[depth]:
                under = self._queues.under(self._queues.all[first_of(branching)].lineage[depth])
                self._pass_older(kept & under, depth + 1, age)
                older &= ~under
        self._ages.set(older, age)
        self._inexact |= older

    def _oldest(self, among: Bits) -> tuple[JobQueue, int] | None:
        while among := among & self.remaining:
            found, age = self._ages.lowest(among)
            if not found & self._inexact:
                return self._queues.all[first_of(found)], age
            self._resolve(found)
        return None

    def _resolve(self, among: Bits) -> None:
        """Find the first candidate of queues of which only a bound on its age is known."""
        while inexact := among & self._inexact & self.remaining:
            found, bound = self._ages.lowest(inexact)
            self._inexact ^= found
            for position in members(found):
                self._move_on(self._queues.all[position], bound, bound)

    def _move_on(self, queue: JobQueue, recorded: int, least: int) -> None:
        """Make the queue's first candidate the oldest whose age is at least `least`."""
        bit = 1 << queue.position
        for age in queue.ages.irange(least):
            if age != self._head_age:
                self._ages.change(bit, recorded, age)
                return
        self.remaining &= ~bit
