"""Taking the steps of a search with its reruns shared among several processes.

A step is a plain function of the reruns that it asks for. When one is missing, the step is broken
off, and taken again from its start once a process has made that rerun. So the processes share
single reruns, and all stay busy however unlike the steps are.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import TypeVar

from allocator.analysis.changes import DEFAULT_SEEDS
from allocator.analysis.processes import Calls
from allocator.analysis.remedies.trials import NotRunYet, RemedyTrial, Rerun, Trials

Found = TypeVar("Found")


def take_steps(
    take: Callable[[int], Found], steps: Sequence[int], trials: Trials, processes: int
) -> Iterator[tuple[int, Found]]:
    """Each step with what it found. The caller may add to `steps` meanwhile."""
    if processes == 1:
        yield from ((step, take(step)) for step in steps)
        return
    calls: Calls[Rerun, Rerun, RemedyTrial] = Calls(trials.make, processes)
    taken: set[int] = set()
    waiting: dict[int, Rerun] = {}
    running: set[Rerun] = set()
    with closing(calls.as_finished(trials.beat)) as finished:
        while True:
            for step in steps:
                if step in taken or (step in waiting and waiting[step] not in trials.done):
                    continue
                try:
                    with trials.deferring():
                        found = take(step)
                except NotRunYet as missing:
                    waiting[step] = missing.rerun
                else:
                    taken.add(step)
                    waiting.pop(step, None)
                    yield step, found
            if not waiting:
                return
            needed = list(waiting.values())
            # One more than there are processes, so that none stands idle between two reruns.
            for most, reruns in (processes + 1, needed), (processes, _likely_next(needed)):
                for rerun in reruns:
                    if len(running) < most and rerun not in running and rerun not in trials.done:
                        running.add(rerun)
                        calls.add(rerun, rerun)
            rerun, trial = next(finished)
            running.remove(rerun)
            trials.done[rerun] = trial
            trials.beat()


def _likely_next(needed: list[Rerun]) -> Iterator[Rerun]:
    """A proof goes on to the next seed, unless it fails."""
    for ahead in range(1, DEFAULT_SEEDS):
        for rerun in needed:
            if 0 < rerun.offset < DEFAULT_SEEDS - ahead:
                yield Rerun(rerun.changes, rerun.offset + ahead)
