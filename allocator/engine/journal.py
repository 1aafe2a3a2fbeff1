"""What has changed since the last round, so that indexes can catch up without a full scan."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from allocator.engine.agents import Agent
    from allocator.engine.frameworks import Subscription
    from allocator.engine.roles import Role


class Journal:
    """Written by every call, read and cleared by a round. A round's own grants are not in it."""

    def __init__(self) -> None:
        # Dicts as ordered sets: going through them in the order they came is kind to the cache.
        self.moved: dict[Subscription, None] = {}  # Its rank, eligibility or parent changed.
        self.opened: dict[Subscription, None] = {}  # It may take offers that it could not before.
        self.unfiltered: set[Subscription] = set()  # Some of its filters are gone.
        self.agents: set[Agent] = set()  # It may have more to offer, or is gone.
        self.redefined: set[Agent] = set()  # Its total or attributes changed, or it is gone.
        self.accounts: set[Role] = set()  # Quota or consumption changed under this top-level role.
        self.rescaled = False  # Any key may have changed: through the total, a weight or time.
        self.quota_changed = False

    def clear(self) -> None:
        for subscriptions in (self.moved, self.opened, self.unfiltered):
            subscriptions.clear()
        for entries in (self.agents, self.redefined, self.accounts):
            entries.clear()
        self.rescaled = self.quota_changed = False
