"""What a scenario's agents have, in all and one by one, worked out without expanding it."""

from collections import Counter

from allocator.resources import Bundle, Quantities
from allocator.resources.quantities import covers
from allocator.scenario.amounts import bare
from allocator.scenario.demand import Demand
from allocator.scenario.model import Scenario
from allocator.scenario.scaling import scaled_counts


def cluster_total(scenario: Scenario) -> Quantities:
    total: Counter[str] = Counter()
    for group, count in zip(scenario.agents, scaled_counts(scenario), strict=True):
        for name, amount in group.resources.quantities.items():
            total[name] += amount * count
    return dict(total)


class AgentSizes:
    """The distinct agents, as if empty and unreserved, largest first to find a fit soon."""

    def __init__(self, scenario: Scenario) -> None:
        totals = {group.resources for group in scenario.agents if group.count}
        updates = (event.update_agent for event in scenario.events if event.update_agent)
        totals |= {update.resources for update in updates if update.resources}
        self._sizes = sorted({bare(t) for t in totals}, key=lambda t: -sum(t.quantities.values()))
        self.names = {kind.name for size in self._sizes for kind, _ in size.items()}
        self._largest: Counter[str] = Counter()
        for size in self._sizes:
            self._largest |= Counter(size.sizes())
        self._verdicts: dict[Bundle, bool] = {}

    def fit(self, task: Bundle) -> bool:
        if task not in self._verdicts:
            self._verdicts[task] = covers(self._largest, task.quantities) and any(
                Demand(task).fits(size) for size in self._sizes
            )
        return self._verdicts[task]
