"""Filters: what a framework has declined and is not to be offered again for a while."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain

from sortedcontainers import SortedDict

from allocator.engine.agents import Agent
from allocator.engine.frameworks import Subscription
from allocator.engine.journal import Journal
from allocator.resources import Bundle


class Refusal:
    """The filters of offers that were declined together: one for each agent in `declined`."""

    __slots__ = ("declined", "end", "last_blocked", "subscription")

    def __init__(self, subscription: Subscription, declined: dict[Agent, Bundle], end: int) -> None:
        self.subscription = subscription
        self.declined = declined
        self.end = end
        # An idle agent has the very same bundle to offer round after round.
        self.last_blocked = declined

    def blocks(self, agent: Agent, offer: Bundle) -> bool:
        if offer is self.last_blocked[agent]:
            return True
        if not self.declined[agent].contains(offer):
            return False
        if self.last_blocked is self.declined:
            self.last_blocked = self.declined.copy()
        self.last_blocked[agent] = offer
        return True


class Filters:
    """All live filters, found by subscription, by agent and by the time at which they end.

    Invariant: a refusal is in `subscription.refusals`, in the bucket of its end, and in
    `subscription.filters[agent]` for each of its agents. None of these is empty.

    Cost: O(1) to add or drop a filter, and O(log buckets) for each distinct end.
    """

    def __init__(self, journal: Journal) -> None:
        self._by_end: SortedDict[int, set[Refusal]] = SortedDict()
        self._by_agent: defaultdict[Agent, set[Refusal]] | None = None  # Many runs never ask.
        self._count = 0
        self._journal = journal

    def __len__(self) -> int:
        return self._count

    @property
    def next_expiry(self) -> int | None:
        return next(iter(self._by_end), None)

    def on(self, agent: Agent) -> Collection[Refusal]:
        if self._by_agent is None:
            self._by_agent = defaultdict(set)
            for refusal in chain.from_iterable(self._by_end.values()):
                self._index(refusal)
        return self._by_agent.get(agent, ())

    def add(self, subscription: Subscription, declined: dict[Agent, Bundle], end: int) -> None:
        refusal, filters = Refusal(subscription, declined, end), subscription.filters
        subscription.refusals.add(refusal)
        if end not in self._by_end:
            self._by_end[end] = set()
        self._by_end[end].add(refusal)
        alone = (refusal,)
        for agent in declined:
            filters[agent] = filters[agent] + alone if agent in filters else alone
        self._count += len(declined)
        self._index(refusal)

    def expire(self, now: int) -> None:
        for end in list(self._by_end.irange(maximum=now)):
            for refusal in self._by_end.pop(end):
                self._lift(refusal)

    def drop_for_subscription(self, subscription: Subscription) -> None:
        for refusal in list(subscription.refusals):
            self._drop(refusal)

    def drop_for_agent(self, agent: Agent) -> None:
        for refusal in self.on(agent):
            refusal.subscription.filters.pop(agent, None)
            del refusal.declined[agent]
            self._count -= 1
            self._journal.agents.add(agent)
            self._journal.unfiltered.add(refusal.subscription)
            if not refusal.declined:
                self._drop(refusal)
        if self._by_agent:
            self._by_agent.pop(agent, None)

    def _index(self, refusal: Refusal) -> None:
        if (by_agent := self._by_agent) is not None:
            for agent in refusal.declined:
                by_agent[agent].add(refusal)

    def _drop(self, refusal: Refusal) -> None:
        bucket = self._by_end[refusal.end]
        bucket.remove(refusal)
        if not bucket:
            del self._by_end[refusal.end]
        self._lift(refusal)

    def _lift(self, refusal: Refusal) -> None:
        subscription, alone = refusal.subscription, (refusal,)
        subscription.refusals.remove(refusal)
        filters = subscription.filters
        for agent in refusal.declined:
            if (beside := filters.pop(agent)) != alone:
                filters[agent] = tuple([one for one in beside if one is not refusal])
        if by_agent := self._by_agent:
            for agent in refusal.declined:
                by_agent[agent].remove(refusal)
        self._journal.agents.update(refusal.declined)
        self._journal.unfiltered.add(subscription)
        self._count -= len(refusal.declined)
