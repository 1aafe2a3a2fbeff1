"""Reruns of a scenario with one change, measured against the run as it is."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from operator import le
from typing import Any, NamedTuple

import orjson

from allocator.analysis.changes import Figures, figures_of, net_launched
from allocator.analysis.levers.lever import Edit
from allocator.analysis.waiting import Wait, examine, run_to_time
from allocator.analysis.what_if import try_changes
from allocator.errors import InputError
from allocator.scenario import Scenario
from allocator.scenario.randomness import depends_on_seed
from allocator.simulation import Outcome, Result, Simulation

PROMPT_ROUNDS = 5
SCENARIOS_KEPT = 4  # A proof asks for the same one on each seed, and a few proofs take turns.
NO_CHANGE = Edit("", {})


@dataclass(unsafe_hash=True)
class Rerun:
    changes: dict[str, Any] = field(compare=False)
    offset: int = 0
    """Of its seed from the scenario's own."""
    text: bytes = field(init=False)

    def __post_init__(self) -> None:
        self.text = orjson.dumps(self.changes)


class NotRunYet(Exception):
    def __init__(self, rerun: Rerun) -> None:
        self.rerun = rerun


class RemedyTrial(NamedTuple):
    """How a run went for the waiting framework, after the round and at the end, and for all."""

    left_waiting: int
    job_wait: float | None
    """In direct mode, all the seconds that the job is queued."""
    own: Outcome
    figures: Figures

    @property
    def standing(self) -> tuple[float, ...]:
        """Lower is better."""
        return self.own.pending, self.job_wait or 0, self.left_waiting

    def matches(self, other: "RemedyTrial") -> bool:
        return all(map(le, self.standing, other.standing))

    def beats(self, other: "RemedyTrial") -> bool:
        no_later = (self.job_wait or 0) <= (other.job_wait or 0)
        no_fewer = net_launched(self.own) >= net_launched(other.own)
        return self.standing < other.standing and no_later and no_fewer


class Trials:
    """Runs each change once on each seed. `heartbeat` is called in every round, and may raise."""

    def __init__(self, wait: Wait, heartbeat: Callable[[int, int], None]) -> None:
        self.scenario, self.framework = wait.scenario, wait.framework.id
        self._time, self._job = wait.time, wait.number if wait.scenario.is_direct else None
        self._round = wait.simulation.round
        self._heartbeat = heartbeat
        self._is_deferring = False
        self._changed = lru_cache(maxsize=SCENARIOS_KEPT)(self._change)
        self.baseline = self._finish(wait.simulation)
        self.done = {Rerun({}): self.baseline}

    def scenario_with(self, edit: Edit) -> Scenario | None:
        return self._changed(Rerun(edit.fields))

    def run(self, edit: Edit, offset: int = 0) -> RemedyTrial:
        """On the scenario's own seed, or the one that is `offset` after it."""
        rerun = Rerun(edit.fields, offset)
        if rerun not in self.done:
            if offset and (scenario := self.scenario_with(edit)) and not depends_on_seed(scenario):
                return self.run(edit)
            if self._is_deferring:
                raise NotRunYet(rerun)
            self.done[rerun] = self.make(rerun)
        return self.done[rerun]

    def make(self, rerun: Rerun) -> RemedyTrial:
        scenario = self._changed(Rerun(rerun.changes))
        simulation = scenario and self._start(scenario, rerun.offset)
        return self._finish(simulation) if simulation else self.baseline

    @contextmanager
    def deferring(self) -> Iterator[None]:
        """Meanwhile `run` raises `NotRunYet`, for another process to `make` the rerun."""
        self._is_deferring = True
        try:
            yield
        finally:
            self._is_deferring = False

    def beat(self) -> None:
        """The heartbeat, for a process that only waits for others' reruns."""
        self._heartbeat(0, 0)

    def helps(self, edit: Edit) -> bool:
        return self.run(edit).beats(self.baseline)

    def does_as_well(self, edit: Edit, best: RemedyTrial, timed: bool) -> bool:
        """A period must also be about as prompt, or the best would be to help in the last round."""
        trial, slack = self.run(edit), PROMPT_ROUNDS * self.scenario.allocator.interval
        prompt = not timed or (trial.own.p95_wait or 0) <= (best.own.p95_wait or 0) + slack
        return prompt and trial.matches(best) and trial.beats(self.baseline)

    def wait_after(self, edit: Edit) -> Wait | None:
        """The framework's wait in the same round, once the change is made."""
        scenario = self.scenario_with(edit)
        if not (scenario and (simulation := self._start(scenario))):
            return None
        if not scenario.is_direct:
            simulation.run_to(self._round, self._heartbeat)
        elif not run_to_time(simulation, self._time, self._heartbeat):
            return None
        return examine(scenario, simulation, self.framework, self._job)

    def _change(self, rerun: Rerun) -> Scenario | None:
        try:
            return try_changes(self.scenario, rerun.changes) if rerun.changes else self.scenario
        except InputError:
            return None  # Such as a guarantee that a parent's cannot cover: that is no help.

    def _start(self, scenario: Scenario, offset: int = 0) -> Simulation | None:
        gc.collect(0)  # The last rerun is quickest to free while it is still in the cache.
        try:
            return Simulation(scenario, scenario.seed + offset, figures_only=True)
        except InputError:
            return None  # The tasks that run at the start no longer fit.

    def _finish(self, simulation: Simulation) -> RemedyTrial:
        """By time, since in direct mode a change gives the rounds other numbers."""
        simulation.run_until(self._time, self._heartbeat)
        left_waiting = simulation.scheduling.tenants[self.framework].pending
        result = simulation.finish(self._heartbeat)
        own = result.frameworks[self.framework]
        return RemedyTrial(left_waiting, self._wait_of_job(result), own, figures_of(result))

    def _wait_of_job(self, result: Result) -> float | None:
        if self._job is None:
            return None
        wanted = self.framework, self._job
        return max((a.wait for a in result.attempts if (a.framework, a.job) == wanted), default=0.0)
