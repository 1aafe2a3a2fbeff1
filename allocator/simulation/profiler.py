"""A run played again under the sampler, and again under cProfile. Neither is the timed pass."""

import gc
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from allocator.engine import Offer
from allocator.profiling import CallCounter, CallGraph, Sampler, Stacks
from allocator.scenario import Scenario
from allocator.simulation import Progress, Simulation

ENOUGH_SAMPLES = 1000
SAMPLES_A_REPEAT = 20
FINEST_INTERVAL, COARSEST_INTERVAL = 25e-6, 200e-6
REPEAT_SECONDS = 6.0
# Progress is reported between slices of the rounds, where it cannot show up in the profile.
SLICES, STEPS_A_SLICE = 20, 100

StartStage = Callable[[str], Progress]
Instrument = AbstractContextManager[object]


class RunProfile(NamedTuple):
    stacks: Stacks
    calls: CallGraph
    last_offers: list[Offer]


@dataclass
class RunProfiler:
    """Rounds `first` to `last` of a run or, with neither, all of it and its setting up."""

    scenario: Scenario
    seed: int | None
    engine: str
    first: int | None = None
    last: int | None = None

    @property
    def label(self) -> str:
        """Such as "round 3" or "rounds 3 to 9", and empty for a whole run."""
        if self.first is None:
            return ""
        if self.first == self.last:
            return f"round {self.first:,}"
        return f"rounds {self.first:,} to {self.last:,}"

    def measure(self, stage: StartStage) -> RunProfile:
        # Counting uses up the state that the repeats copy, so it comes last.
        start = cache(partial(self._lead_up, stage))
        stacks = self._sample(start, stage)
        counter = CallCounter()
        gc.collect()
        offers = self._play(start(), counter, stage("Counting calls"))
        return RunProfile(stacks, counter.graph(), offers)

    def sample(self, stage: StartStage) -> Stacks:
        return self._sample(partial(self._lead_up, stage), stage)

    def _sample(self, start: Callable[[], Simulation | None], stage: StartStage) -> Stacks:
        gc.collect()  # What earlier work left behind is no cost of this run.
        sampler = Sampler()
        self._play(self._lead_up(stage), sampler, stage("Sampling stacks"))
        if sampler.samples >= ENOUGH_SAMPLES:
            return sampler.stacks()
        return self._repeat(start(), sampler.seconds, stage("Repeating for samples"))

    def _lead_up(self, stage: StartStage) -> Simulation | None:
        if self.first is None:
            return None
        simulation = Simulation(self.scenario, self.seed, self.engine)
        simulation.run_to(self.first, stage(f"Running up to round {self.first:,}"))
        return simulation

    def _repeat(self, start: Simulation | None, seconds: float, progress: Progress) -> Stacks:
        """Each repeat gets a copy of the state: a fork's page faults would swamp a short round."""
        sampler = Sampler(min(max(seconds / SAMPLES_A_REPEAT, FINEST_INTERVAL), COARSEST_INTERVAL))
        deadline = time.monotonic() + REPEAT_SECONDS
        repeats = 0
        while not repeats or (sampler.samples < ENOUGH_SAMPLES and time.monotonic() < deadline):
            self._play(deepcopy(start), sampler, lambda done, total: None)
            repeats += 1
            progress(sampler.samples, ENOUGH_SAMPLES)
        stacks = sampler.stacks(repeats)
        # Frequent samples and the cold caches of a copy slow a repeat, but not the first pass.
        stacks.scale = min(stacks.scale, seconds / (sampler.samples or 1))
        return stacks

    def _play(
        self, run: Simulation | None, watching: Instrument, progress: Progress
    ) -> list[Offer]:
        """Gives the offers of the last round."""
        if run is None:
            return self._play_all(watching, progress)
        first, last = run.round, self.last or run.round
        stops = {first + (last - first) * part // SLICES for part in range(1, SLICES + 1)}
        for stop in sorted(stops - {first}):
            with watching:
                run.run_to(stop)
            progress(stop - first, last - first)
        with watching:
            return run.finish_round().offers

    def _play_all(self, watching: Instrument, progress: Progress) -> list[Offer]:
        """Steps to the end without asking for `rounds`, which costs a direct run a second run."""
        with watching:
            run = Simulation(self.scenario, self.seed, self.engine)
        while True:
            with watching:
                for _ in range(STEPS_A_SLICE):
                    if not run.step():
                        return run.made.offers
            progress(run.round, max(run.plan.rounds, run.round))


def slowest_round(run: Simulation, progress: Progress) -> int:
    """By CPU time, so that a round that only waited for another process is not the one."""
    seconds = {}
    while run.step():
        seconds[run.round] = run.finish_round().seconds
        progress(run.round, max(run.plan.rounds, run.round))
    return max(seconds, key=seconds.__getitem__)
