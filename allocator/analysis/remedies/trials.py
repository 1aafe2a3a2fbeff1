"""Reruns of a scenario with one change, measured against the run as it is."""

import gc
from collections.abc import Callable
from operator import le
from typing import NamedTuple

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
NO_CHANGE = Edit("", {})

TrialKey = tuple[bytes, int]


def key_of(edit: Edit, offset: int) -> TrialKey:
    return orjson.dumps(edit.fields), offset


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
        self._latest: tuple[object, Scenario | None] = None, None
        self.baseline = self._finish(wait.simulation)
        self.done = {key_of(NO_CHANGE, 0): self.baseline}

    def scenario_with(self, edit: Edit) -> Scenario | None:
        if not edit.fields:
            return self.scenario
        if self._latest[0] != edit.fields:  # A proof asks for the same on each seed.
            try:
                self._latest = edit.fields, try_changes(self.scenario, edit.fields)
            except InputError:  # Such as a guarantee that a parent's cannot cover: that is no help.
                self._latest = edit.fields, None
        return self._latest[1]

    def run(self, edit: Edit, offset: int = 0) -> RemedyTrial:
        """On the scenario's own seed, or the one that is `offset` after it."""
        key = key_of(edit, offset)
        if key not in self.done:
            scenario = self.scenario_with(edit)
            if scenario and offset and not depends_on_seed(scenario):
                return self.run(edit)
            simulation = scenario and self._start(scenario, offset)
            self.done[key] = self._finish(simulation) if simulation else self.baseline
        return self.done[key]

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
