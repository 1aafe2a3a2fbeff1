"""Jobs in order of any column. A page costs one pass over the column, and no sort of the whole."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from allocator.analysis.jobs.index import Column, JobIndex, Mask, Places, jobs_at
from allocator.analysis.longest_waits import round_from
from allocator.errors import InputError, Problem
from allocator.simulation.job_log import Attempt

ORDERS = (
    *("job", "role", "tasks", "arrival", "start", "wait", "recorded_wait", "restarts"),
    *("state", "priority", "evictions", "lost_seconds"),
)
NAME_AND_NUMBER = re.compile(r"(?:(.*) )?#?([0-9]{1,12})")
DECODED_AT_ONCE = 32768


class ListedJob(NamedTuple):
    last: Attempt
    place: int
    number: int


class JobTable:
    """`search` is part of a framework's or a role's name, a job's number, or both.

    `ordering` is a column, with - before it for the largest first.
    """

    def __init__(
        self, index: JobIndex, jobs: Mask, ordering: str = "job", search: str = ""
    ) -> None:
        self._index = index
        self._column, self._descending = ordering.removeprefix("-"), ordering.startswith("-")
        if self._column not in ORDERS:
            message = f"Jobs cannot be sorted by {self._column}."
            raise InputError(Problem(message, field="ordering"))
        self._firsts, self._counts = index["job"], index["count"]
        self._places = np.flatnonzero(self._matching(jobs, search.strip().casefold()))

    def __len__(self) -> int:
        return int(self._counts[self._places].sum())

    def __iter__(self) -> Iterator[ListedJob]:
        return self.between(0, len(self))

    def between(self, start: int, stop: int) -> Iterator[ListedJob]:
        stop = min(stop, len(self))
        places = self._leading(stop)
        ends = np.cumsum(self._counts[places])
        for first in range(start, stop, DECODED_AT_ONCE):
            groups, after = jobs_at(ends, np.arange(first, min(stop, first + DECODED_AT_ONCE)))
            part = places[groups]
            backwards = self._descending and self._column == "job"
            numbers = self._firsts[part] + (after if backwards else self._counts[part] - 1 - after)
            yield from map(ListedJob, self._index.attempts(part), part.tolist(), numbers.tolist())

    def _matching(self, jobs: Mask, text: str) -> Mask:
        if not text:
            return jobs
        named = self._named(text)
        if parts := NAME_AND_NUMBER.fullmatch(text):
            number, firsts = np.int64(parts[2]), self._firsts
            numbered = (firsts <= number) & (number - firsts < self._counts)
            numbered &= self._named((parts[1] or "").strip()) & ~named
            self._firsts = np.where(numbered, number, firsts)
            self._counts = np.where(numbered, 1, self._counts)
            named |= numbered
        return jobs & named

    def _named(self, text: str) -> Mask:
        framework, role = (
            self._index.where(column, lambda name: text in name.casefold())
            for column in ("framework", "role")
        )
        return framework | role

    def _leading(self, count: int) -> Places:
        """The first so many places. Missing values come last, and equal ones in order of job."""
        places, identity = self._places, self._index.identity
        keys = self._keys()[places] * np.int64(-1 if self._descending else 1)
        if keys.dtype.kind == "f":
            keys[np.isnan(keys)] = np.inf
        if 0 < count < len(places):
            limit = np.partition(keys, count - 1)[count - 1]
            ahead, level = np.flatnonzero(keys < limit), np.flatnonzero(keys == limit)
            room = count - len(ahead)
            level = level[np.argpartition(identity[places[level]], room - 1)[:room]]
            kept = np.concatenate([ahead, level])
            places, keys = places[kept], keys[kept]
        return places[np.lexsort((identity[places], keys))]

    def _keys(self) -> Column:
        index, name = self._index, {"state": "fate"}.get(self._column, self._column)
        if name == "job":
            return index.identity
        return index.ranks(name) if name in index.values else index[name]


def round_to_ask_why(index: JobIndex, job: ListedJob, preferred: int) -> int | None:
    """A round that left the job waiting: `preferred`, or else the first of its longest wait."""
    recording = index.recording
    waits = [
        (each.queued, each.stop if each.start is None else each.start, each.fate == "waiting")
        for each in index.history(*job)
        if each.queued is not None
    ]
    waits.sort(key=lambda wait: wait[0] - wait[1])
    for round in (preferred, *(round_from(recording, since) for since, _, _ in waits)):
        time = recording.time_of(round)
        if any(since <= time and (time < until or unended) for since, until, unended in waits):
            return round
    return None
