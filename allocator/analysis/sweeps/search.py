"""Which values to try next, to find the least that meets a target without trying them all.

Values are known by their rank, from 0 for the least. The choice depends only on the results so
far, so a search can stop and go on, and gives the same answer however its runs are scheduled.
"""

from collections.abc import Iterable, Mapping

SPREAD = 9
"""How many values, evenly spaced, are tried if neither end meets the target."""
NEIGHBOURS = 3
FARTHEST_NEIGHBOUR = 10
NEAR_MISS = 0.25


def next_ranks(count: int, misses: Mapping[int, float]) -> list[int]:
    """Empty once the search is over. `misses` has `Target.miss` for each rank tried so far."""

    def untried(ranks: Iterable[int]) -> list[int]:
        return sorted({rank for rank in ranks if 0 <= rank < count and rank not in misses})

    if ends := untried([0, count - 1]):
        return ends
    if met := [rank for rank, miss in misses.items() if not miss]:
        least = min(met)
        below = _halfway_to_neighbours(least, misses)[:1] if least else []
        return untried(below) or untried(_neighbours(least, misses))
    # Too much can be as bad as too little, so the target may be met only in between.
    spread = (round(step * (count - 1) / (SPREAD - 1)) for step in range(SPREAD))
    closest = min(misses, key=lambda rank: (misses[rank], -rank))
    is_inside = 0 < closest < count - 1
    return untried(spread) or untried(_halfway_to_neighbours(closest, misses) if is_inside else [])


def _halfway_to_neighbours(rank: int, tried: Iterable[int]) -> list[int]:
    """The ranks halfway to the next one tried, below and above."""
    below = max((other for other in tried if other < rank), default=rank)
    above = min((other for other in tried if other > rank), default=rank)
    return [(below + rank) // 2, (rank + above) // 2]


def _neighbours(least: int, misses: Mapping[int, float]) -> list[int]:
    """The next rank up, and a few below: more of them while the figure is close or wavers."""
    floor = least - FARTHEST_NEIGHBOUR
    doubtful = [
        rank
        for rank, miss in misses.items()
        if floor <= rank < least and (miss <= NEAR_MISS or miss < misses.get(rank + 1, 0))
    ]
    return [*range(max(min([least, *doubtful]) - NEIGHBOURS, floor), least), least + 1]
