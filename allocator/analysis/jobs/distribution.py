"""How waits are spread: over all jobs, by role and by size, beside those that a trace recorded."""

from dataclasses import dataclass

import numpy as np

from allocator.analysis.jobs.index import Column, JobIndex, Mask, Places
from allocator.resources import to_units
from allocator.simulation.waits import DECIMALS

MINUTE, HOUR, DAY = 60, 3600, 86400
BIN_TOPS = (
    *(0, 1, 3, 10, 30, MINUTE, 3 * MINUTE, 10 * MINUTE, 30 * MINUTE),
    *(HOUR, 3 * HOUR, 10 * HOUR, DAY, 3 * DAY, 10 * DAY),
)
"""Seconds. A bin has the waits above the top before it, up to its own. One more has the rest."""
MOST_ROLES = 200
MOST_EXACT_SIZES = 8


@dataclass(frozen=True)
class WaitSpread:
    """`bins` counts the jobs in each bin of waits."""

    jobs: int
    mean: float
    median: float
    p95: float
    longest: float
    bins: list[int]


@dataclass(frozen=True)
class GroupWaits:
    """`recorded` is of the jobs that have a recorded wait, and `matched` of those in this run."""

    simulated: WaitSpread
    recorded: WaitSpread | None
    matched: WaitSpread | None


@dataclass(frozen=True)
class RoleWaits:
    role: str
    waits: GroupWaits


@dataclass(frozen=True)
class SizeWaits:
    """Of the jobs whose tasks together ask for `least` to `most` of a resource."""

    least: float
    most: float
    waits: GroupWaits


class WaitDistribution:
    """Of the jobs that were ever queued. One that still is counts with its wait so far."""

    def __init__(self, index: JobIndex, jobs: Mask) -> None:
        self._index = index
        self._places = np.flatnonzero(jobs & ~np.isnan(index["queued"]))

    def whole(self) -> GroupWaits | None:
        return self._waits(self._places) if len(self._places) else None

    def by_role(self) -> tuple[list[RoleWaits], int]:
        """The roles with most jobs of their own, and how many more there are."""
        paths, counts = self._index.values["role"], self._index["count"]
        groups = self._grouped(self._index["role"][self._places])
        most = sorted(groups, key=lambda code: (-counts[groups[code]].sum(), paths[code]))
        listed = [RoleWaits(paths[code], self._waits(groups[code])) for code in most[:MOST_ROLES]]
        return listed, len(groups) - len(listed)

    def resources(self) -> list[str]:
        """Those that the jobs ask for. GPUs tell most about a job's size, and then CPUs."""
        demands = self._index.values["resources"]
        used = np.flatnonzero(np.bincount(self._index["resources"][self._places]))
        names = {name for code in used for name in demands[code]}
        return sorted(names, key=lambda name: (name != "gpus", name != "cpus", name))

    def by_size(self, resource: str) -> list[SizeWaits]:
        """A group for each size, or if there are many, for those up to each power of two."""
        index, places = self._index, self._places
        each = np.array([to_units(d).get(resource, 0) for d in index.values["resources"]], float)
        tasks = np.array(index.values["tasks"])
        # Jobs are many and their shapes few, so each shape is measured once.
        shapes, of_jobs = _distinct(
            index["resources"][places].astype(np.intp) * len(tasks) + index["tasks"][places]
        )
        sizes = (each[shapes // len(tasks)] * tasks[shapes % len(tasks)]).round(3)
        tops = np.unique(sizes)
        if len(tops) > MOST_EXACT_SIZES:
            tops = np.unique([0, *2 ** np.ceil(np.log2(tops[tops > 0]))])
        bins = np.searchsorted(tops, sizes).astype(np.int16)
        return [
            SizeWaits(float(own.min()), float(own.max()), self._waits(group))
            for code, group in self._grouped(bins[of_jobs]).items()
            for own in [sizes[bins == code]]
        ]

    def _grouped(self, codes: Column) -> dict[int, Places]:
        parts = np.split(
            self._places[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))
        )
        return {code: part for code, part in enumerate(parts) if len(part)}

    def _waits(self, places: Places) -> GroupWaits:
        simulated = self._spread("wait", places)
        if not self._index.has_recorded_waits:
            return GroupWaits(simulated, None, None)
        known = places[~np.isnan(self._index["recorded_wait"][places])]
        if not len(known):
            return GroupWaits(simulated, None, None)
        matched = simulated if len(known) == len(places) else self._spread("wait", known)
        return GroupWaits(simulated, self._spread("recorded_wait", known), matched)

    def _spread(self, column: str, places: Places) -> WaitSpread:
        waits = self._index[column][places]
        if self._index.has_equal_jobs:
            waits = np.repeat(waits, self._index["count"][places])
        waits.sort()
        figures = waits.mean(), _quantile(waits, 0.5), _quantile(waits, 0.95), waits[-1]
        mean, median, p95, longest = (round(float(each), DECIMALS) for each in figures)
        bins = np.diff([0, *np.searchsorted(waits, BIN_TOPS, "right"), len(waits)])
        return WaitSpread(len(waits), mean, median, p95, longest, bins.tolist())


def _distinct(codes: Column) -> tuple[Column, Column]:
    """The codes in use, and the place of each of `codes` among them."""
    if codes.max(initial=0) > len(codes):
        return np.unique(codes, return_inverse=True)
    used = np.bincount(codes) > 0
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[codes]


def _quantile(ordered: Column, fraction: float) -> float:
    """As `np.quantile`, which would search again through what is already sorted."""
    below, part = divmod(fraction * (len(ordered) - 1), 1)
    return float(np.quantile(ordered[int(below) : int(below) + 2], part))
