"""Simulated time: a queue of what is going to happen."""

import math
from collections.abc import Callable
from enum import IntEnum, auto
from heapq import heappop, heappush
from itertools import count
from operator import itemgetter
from typing import Any

from allocator.engine.config import SECOND

NEVER = 2**80


class Stage(IntEnum):
    """The order of the things that happen at one instant."""

    FINISH_JOBS = auto()
    JOIN_FRAMEWORKS = auto()
    JOIN_AGENTS = auto()
    OPERATE = auto()
    ADMIT_JOBS = auto()
    CATCH_UP = auto()
    REVIVE = auto()
    TIME_OUT = auto()
    CALL_ROUND = auto()
    ALLOCATE = auto()
    ANSWER = auto()
    RECORD = auto()


def moment(seconds: float) -> int:
    """In whole nanoseconds, so that three steps of 0.1 s end at 0.3 s."""
    return NEVER if seconds == math.inf else round(seconds * SECOND)


class EventQueue:
    """Events, each with a time in nanoseconds, a stage and a subject.

    `advance` opens an instant, and everything that has fallen due by then happens at it: stage by
    stage, and within a stage in the order of adding. An event that is added for a stage which has
    already passed waits for the next instant.
    """

    def __init__(self) -> None:
        self.now = 0
        self._later: list[tuple[int, int, Stage, Any]] = []
        self.due: dict[Stage, list[Any]] = {}
        """What is left of this instant."""
        self._passed: int = Stage.RECORD
        self._numbers = count()

    @property
    def seconds(self) -> float:
        return self.now / SECOND

    @property
    def next_stage(self) -> Stage | None:
        """None once the instant is over."""
        return min(self.due) if self.due else None

    @property
    def next_time(self) -> int:
        """Of the earliest event that is not part of this instant."""
        return self._later[0][0] if self._later else NEVER

    def add(self, time: int, stage: Stage, subject: object) -> None:
        if time <= self.now and stage > self._passed:
            self.due.setdefault(stage, []).append(subject)
        elif time < NEVER:
            heappush(self._later, (time, next(self._numbers), stage, subject))

    def include(self, *stages: Stage) -> None:
        """Make these stages of this instant happen even if they have no events."""
        for stage in stages:
            self.due.setdefault(stage, [])

    def discard(self, is_void: Callable[[Stage, Any], bool]) -> None:
        """Drop void events from the front, so that `next_time` is that of a real one."""
        later = self._later
        while later and is_void(later[0][2], later[0][3]):
            heappop(later)

    def advance(self, to: int) -> None:
        self.now, self._passed = to, 0
        later, due = self._later, []
        while later and later[0][0] <= to:
            due.append(heappop(later))
        if len(due) > 1:
            due.sort(key=itemgetter(1))
        for _, _, stage, subject in due:
            self.due.setdefault(stage, []).append(subject)

    def delay(self, to: int) -> None:
        """Move the rest of this instant to a later time, as when a round takes long.

        Events for the stages that remain come with it. Any others wait for the next instant.
        """
        self.now, due = to, []
        while self._later and self._later[0][0] <= to:
            due.append(heappop(self._later))
        for event in sorted(due, key=itemgetter(1)):
            if event[2] > self._passed:
                self.due.setdefault(event[2], []).append(event[3])
            else:
                heappush(self._later, event)

    def pop(self) -> tuple[Stage, list[Any]]:
        """The next stage of this instant, and the subjects of its events."""
        self._passed = stage = min(self.due)
        return stage, self.due.pop(stage)
