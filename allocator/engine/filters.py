"""Refusals: what a framework has declined and is not to be offered again for a while."""

from collections.abc import Sequence

from sortedcontainers import SortedDict

from allocator.engine.agents import Agent
from allocator.engine.frameworks import Subscription
from allocator.engine.holdings import Returned
from allocator.engine.journal import Journal
from allocator.resources import Bundle


class Filter:
    __slots__ = ("agent", "end", "last_blocked", "resources", "subscription")

    def __init__(
        self, subscription: Subscription, agent: Agent, resources: Bundle, end: int
    ) -> None:
        self.subscription = subscription
        self.agent = agent
        self.resources = resources
        self.end = end
        # An idle agent has the very same bundle to offer round after round.
        self.last_blocked = resources

    def blocks(self, offer: Bundle) -> bool:
        if offer is not self.last_blocked and not self.resources.contains(offer):
            return False
        self.last_blocked = offer
        return True


class Filters:
    """All live filters, found by agent, by subscription and by the time at which they end.

    Invariant: a filter is in `agent.filters[subscription]` and in the bucket of its end, and its
    agent is in `subscription.filtered_agents`. No list or bucket is empty.

    Cost: O(1) to add or drop one, and O(log buckets) for each distinct end.
    """

    def __init__(self, journal: Journal) -> None:
        self._by_end: SortedDict[int, set[Filter]] = SortedDict()
        self._count = 0
        self._journal = journal

    def __len__(self) -> int:
        return self._count

    @property
    def next_expiry(self) -> int | None:
        return next(iter(self._by_end), None)

    def add(self, subscription: Subscription, declined: Sequence[Returned], end: int) -> None:
        bucket = self._by_end.setdefault(end, set())
        for holding, resources in declined:
            agent = holding.agent
            added = Filter(subscription, agent, resources, end)
            if subscription in agent.filters:
                agent.filters[subscription].append(added)
            else:
                agent.filters[subscription] = [added]
                subscription.filtered_agents.add(agent)
            bucket.add(added)
        self._count += len(declined)

    def expire(self, now: int) -> None:
        for end in list(self._by_end.irange(maximum=now)):
            for ended in self._by_end.pop(end):
                beside = ended.agent.filters[ended.subscription]
                beside.remove(ended)
                if not beside:
                    del ended.agent.filters[ended.subscription]
                    ended.subscription.filtered_agents.remove(ended.agent)
                self._journal.agents.add(ended.agent)
                self._count -= 1

    def drop_for_subscription(self, subscription: Subscription) -> None:
        for agent in list(subscription.filtered_agents):
            self._drop(subscription, agent)

    def drop_for_agent(self, agent: Agent) -> None:
        for subscription in list(agent.filters):
            self._drop(subscription, agent)

    def _drop(self, subscription: Subscription, agent: Agent) -> None:
        subscription.filtered_agents.remove(agent)
        self._journal.agents.add(agent)
        for dropped in agent.filters.pop(subscription):
            bucket = self._by_end[dropped.end]
            bucket.remove(dropped)
            if not bucket:
                del self._by_end[dropped.end]
            self._count -= 1
