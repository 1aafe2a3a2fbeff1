"""How many agents each entry has once `scale.cluster` is applied.

The agents are put in one endless order that keeps the cluster's mix of sizes at every length, and
a scale takes so many from the front. So a larger scale has every agent that a smaller one has.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from allocator.scenario.model import Scenario

GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def scaled_counts(scenario: Scenario) -> list[int]:
    groups, factor = scenario.agents, scenario.scale.cluster
    written = [group.count for group in groups]
    if factor == 1:
        return written
    by_size = defaultdict(list)
    for position, group in enumerate(groups):
        if group.count:
            by_size[tuple(sorted(group.resources.quantities.items()))].append(position)
    sizes = [by_size[size] for size in sorted(by_size)]
    within = [in_proportion([written[position] for position in size]) for size in sizes]
    across = in_proportion([sum(written[position] for position in size) for size in sizes])
    counts = [0] * len(groups)
    for size in islice(across, math.ceil(round(sum(written) * factor, 6))):
        counts[sizes[size][next(within[size])]] += 1
    return counts


def in_proportion(counts: list[int]) -> Iterator[int]:
    """Positions in `counts`, each as often as its count, evenly spread: 0 1 0 0 1 0 ... for [2, 1].

    Position i is due every 1 / counts[i]. The first turns are staggered by the golden ratio, so
    that among many counts of 1, neighbours do not all come up together.
    """
    stagger = [(0.5 + position * GOLDEN_RATIO) % 1 for position in range(len(counts))]
    due = [(stagger[position] / count, position, 1) for position, count in enumerate(counts)]
    heapq.heapify(due)
    while due:
        _, position, turns = due[0]
        yield position
        heapq.heapreplace(
            due, ((turns + stagger[position]) / counts[position], position, turns + 1)
        )
