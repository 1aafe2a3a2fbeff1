"""Choosing among a run's jobs, by arithmetic on whole columns of its attempts.

A *place* is an attempt's position in the recording. A job is known by the place of its last
attempt, which equal jobs may share.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from allocator.resources.lineage import lineage
from allocator.simulation import Recording
from allocator.simulation.attempt_columns import SECONDS
from allocator.simulation.job_log import QUEUED_AGAIN, Attempt

Column = NDArray[Any]
Mask = NDArray[np.bool_]
Places = NDArray[np.intp]
JobState = Literal["waiting", "running"]

NUMBERS_IN_A_FRAMEWORK = 1 << 40


class JobIndex:
    """`index[name]` is a stored column, read when first needed."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._stored = recording.attempt_columns
        self.values = self._stored.values
        self._columns: dict[str, Column] = {}
        self._blocks: defaultdict[str, dict[int, memoryview]] = defaultdict(dict)
        self._ranks: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = self._whole(name)
        return self._columns[name]

    def _whole(self, name: str) -> Column:
        """Fresh memory costs more than the arithmetic on it, so times are not copied twice."""
        size, parts = self._stored.block_size, map(np.asarray, self._stored.column(name))
        if name not in SECONDS:
            return np.concatenate([*parts] or [np.empty(0, np.int8)])
        whole, end = np.empty(self._stored.blocks * size), 0
        for part in parts:
            whole[end : end + len(part)] = part
            end += len(part)
        return whole[:end]

    def _cells(self, name: str, places: Places) -> list[Any]:
        """A page of a table lies in few blocks, and is no reason to read a whole column."""
        blocks, within = np.divmod(places, self._stored.block_size)
        if name in self._columns or 2 * len(touched := np.unique(blocks)) > self._stored.blocks:
            return list(self[name][places].tolist())
        known = self._blocks[name]
        if missing := [block for block in touched.tolist() if block not in known]:
            known.update(zip(missing, self._stored.column(name, missing), strict=True))
        return [known[b][at] for b, at in zip(blocks.tolist(), within.tolist(), strict=True)]

    def where(self, name: str, wanted: Callable[[Any], bool]) -> Mask:
        """The attempts that have a wanted value in a coded column."""
        kept = np.array([wanted(value) for value in self.values[name]], bool)
        if kept.all() or not kept.any():
            return np.full(len(self[name]), kept.any())
        return kept[self[name]]

    def ranks(self, name: str) -> Column:
        """A coded column, as numbers that sort as its values do."""
        if name not in self._ranks:
            values = self.values[name]
            order = np.array(sorted(range(len(values)), key=values.__getitem__), np.intp)
            self._ranks[name] = np.argsort(order).astype(self[name].dtype)[self[name]]
        return self._ranks[name]

    @cached_property
    def by_arrival(self) -> Places:
        """Right to about nine digits. Sorting numbers is far quicker than ranking them, so each
        arrival carries its place in its last bits. Positive floats sort as their bits do.
        """
        count = len(self["arrival"])
        last_bits = (1 << count.bit_length()) - 1
        keys = self["arrival"].astype(np.float64, copy=False).view(np.int64) & ~last_bits
        keys |= np.arange(count)
        keys.sort()
        keys &= last_bits
        places: Places = keys
        return places

    @cached_property
    def has_equal_jobs(self) -> bool:
        """Whether any attempt stands for more than one job."""
        return bool((self["count"] > 1).any())

    @cached_property
    def has_recorded_waits(self) -> bool:
        return not all(np.isnan(part).all() for part in self._stored.column("recorded_wait"))

    @cached_property
    def is_last(self) -> Mask:
        return self.where("fate", lambda fate: fate not in QUEUED_AGAIN)

    @cached_property
    def identity(self) -> Column:
        """Of each attempt's first job. The others have the numbers that follow."""
        return self.ranks("framework").astype(np.int64) * NUMBERS_IN_A_FRAMEWORK + self["job"]

    @cached_property
    def never_started(self) -> Mask:
        first_attempt: Mask = self["restarts"] == 0
        unstarted = self.where("fate", lambda fate: fate in ("waiting", "abandoned"))
        return unstarted & first_attempt & np.isnan(self["start"]) if unstarted.any() else unstarted

    def count(self, jobs: Mask) -> int:
        return int(self["count"][jobs].sum() if self.has_equal_jobs else np.count_nonzero(jobs))

    def jobs(self, role: str = "", agent: str = "") -> Mask:
        """Those of a role and its subroles, and that ran on an agent at some time."""
        chosen = self.jobs_with(self._on_agent(agent)) if agent else self.is_last
        return chosen & self.where("role", lambda path: role in lineage(path)) if role else chosen

    def jobs_with(self, attempts: Mask) -> Mask:
        """The jobs that made one of these attempts."""
        jobs, earlier = attempts & self.is_last, attempts & ~self.is_last
        if earlier.any():
            # Equal jobs may part between attempts, but never join. So one job speaks for its group.
            firsts, asked = self.identity[earlier], self.identity[self._restarted]
            begun = np.searchsorted(np.sort(firsts), asked, "right")
            ended = np.searchsorted(np.sort(firsts + self["count"][earlier]), asked, "right")
            jobs[self._restarted[begun > ended]] = True
        return jobs

    def jobs_in(self, state: JobState, round: int, agent: str = "") -> Mask:
        """Those in a state at the end of a round. With `agent`, running means running there."""
        time = self.recording.time_of(round)
        goes_on = (self["stop"] > time) | self._unended
        started = self["start"] <= time
        if state == "waiting":
            return self.jobs_with(goes_on & ~started & (self["queued"] <= time))
        return self.jobs_with(goes_on & started & (self._on_agent(agent) if agent else True))

    def attempts(self, places: Places) -> Iterator[Attempt]:
        def column(name: str) -> list[Any]:
            if name == "agents":
                return list(self[name][self._agent_cells(places)].tolist())
            return self._cells(name, places)

        return self._stored.decoded(column)

    def history(self, last: Attempt, place: int, number: int) -> list[Attempt]:
        """Every attempt of one of the jobs whose last is at `place`, in order."""
        if not last.restarts:
            return [last]
        places, firsts, ends = self._earlier
        job = self.identity[place] + number - last.job
        return [*self.attempts(places[(firsts <= job) & (job < ends)]), last]

    @cached_property
    def _earlier(self) -> tuple[Places, Column, Column]:
        places = np.flatnonzero(~self.is_last)
        return places, self.identity[places], self.identity[places] + self["count"][places]

    @cached_property
    def _restarted(self) -> Places:
        return np.flatnonzero(self.is_last & (self["restarts"] > 0))

    @cached_property
    def _unended(self) -> Mask:
        return self.where("fate", lambda fate: fate in ("waiting", "running"))

    @cached_property
    def _agent_ends(self) -> Column:
        return np.cumsum(self["agent_count"])

    def _agent_cells(self, places: Places) -> Places:
        sizes = self["agent_count"][places]
        shifts = self._agent_ends[places] - np.cumsum(sizes)
        cells: Places = np.repeat(shifts, sizes) + np.arange(sizes.sum())
        return cells

    def _on_agent(self, agent: str) -> Mask:
        cells = np.flatnonzero(self.where("agents", agent.__eq__))
        there = np.zeros_like(self.is_last)
        there[np.searchsorted(self._agent_ends, cells, "right")] = True
        return there


def jobs_at(ends: Column, positions: Column) -> tuple[Places, Column]:
    """Of groups laid end to end: the group at each position, and how many of it come after."""
    groups = np.searchsorted(ends, positions, "right")
    return groups, ends[groups] - positions - 1
