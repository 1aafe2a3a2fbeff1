"""A run: a queue of events, and the one step that takes the next of them."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from allocator.engine import Allocator, Round, TracingAllocator
from allocator.engine.config import SECOND
from allocator.errors import InputError
from allocator.scenario import Scenario, expand
from allocator.simulation.digests import digest, digest_of_run
from allocator.simulation.events import EventQueue, Stage
from allocator.simulation.offers.scheduling import OfferScheduling
from allocator.simulation.operations import Operator
from allocator.simulation.outcomes import Tally
from allocator.simulation.recorder import Recorder
from allocator.simulation.result import Result
from allocator.simulation.scheduling import Handler

Progress = Callable[[int, int], None]
Trace = Callable[[dict[str, Any]], object]

# A double holds up to this many nanoseconds, as seconds, without losing one.
LONGEST_ADVANCE = 10**15


def simulate(
    scenario: Scenario,
    seed: int | None = None,
    engine: str = "fast",
    *,
    record: bool = False,
    trace: Trace | None = None,
    progress: Progress | None = None,
) -> Result:
    """Run a scenario to its end.

    `record` keeps the state after every round in the result's `chunks`. `trace` is given each
    call to the allocator, and then no round is jumped, so that the nth `allocate` is round n.
    """
    run = Simulation(scenario, seed, engine, record=record, trace=trace, jump=trace is None)
    return run.finish(progress)


class Simulation:
    """A run that can be stopped between any two stages, and looked at.

    `step` does one stage. The other methods only call it until they get where they are going.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int | None = None,
        engine: str = "fast",
        *,
        record: bool = False,
        trace: Trace | None = None,
        jump: bool = True,
    ) -> None:
        self._started = perf_counter()
        self.plan = plan = expand(scenario, seed)
        self.engine = engine
        self.rounds = plan.rounds
        self.round = 0
        self.made = Round([], [], 0.0, {})
        """What the latest allocation gave."""
        self.allocator = (
            Allocator(plan.config, engine)
            if trace is None
            else TracingAllocator(plan.config, engine, trace)
        )
        self.events = EventQueue()
        self.scheduling = OfferScheduling(plan, self.allocator, self.events, jump)
        self.schedulers = self.scheduling.tenants
        self._operator = Operator(self.scheduling)
        self._recorder = Recorder(self.scheduling) if record else None
        self._handlers: dict[Stage, Handler] = self.scheduling.handlers | {
            Stage.JOIN_AGENTS: self._operator.join_agents,
            Stage.OPERATE: self._operator.carry_out_events,
            Stage.ALLOCATE: self._run_round,
            Stage.RECORD: self._record_round,
        }
        self._digests: dict[int, int] = {}
        self._round_seconds = 0.0
        self._result: Result | None = None

    @property
    def time(self) -> float:
        return self.events.seconds

    def step(self, at_most: int | None = None) -> None:
        """Do the next stage, or open the next round. No jump passes over the round `at_most`."""
        if self.events.next_stage is None:
            self._open_round(at_most or self.rounds)
        else:
            stage, due = self.events.pop()
            self._handlers[stage](due)

    def run_to(self, round: int, progress: Progress | None = None) -> None:
        """Finish all earlier rounds, and do all of this one that comes before its allocation."""
        if not 1 <= round <= self.rounds:
            raise InputError(f"There is no round {round}: the run has {self.rounds:,}.")
        if round < self.round or (round == self.round and not self._before_allocation):
            raise InputError(f"The simulation is already past the start of round {round}.")
        while self.round < round or self.events.next_stage != Stage.ALLOCATE:
            if progress and self.round and self.events.next_stage is None:
                progress(self.round, round)
            self.step(round)

    def allocate(self) -> Round:
        """Go on until this round's allocation is made, and give it."""
        while not self.round or self._before_allocation:
            self.step()
        return self.made

    def finish_round(self) -> Round:
        """Go on to the end of this round, or of the first, and give its allocation."""
        while not self.round or self.events.next_stage is not None:
            self.step()
        return self.made

    def finish(self, progress: Progress | None = None) -> Result:
        if self._result is None:
            if self.round < self.rounds:
                self.run_to(self.rounds, progress)
            self.finish_round()
            self._result = self._sum_up()
            if progress:
                progress(self.rounds, self.rounds)
        return self._result

    @property
    def _before_allocation(self) -> bool:
        return (self.events.next_stage or Stage.RECORD) <= Stage.ALLOCATE

    def _open_round(self, at_most: int) -> None:
        self.round = self.scheduling.open_round(self.round, at_most)
        self.events.include(Stage.ALLOCATE, Stage.RECORD)
        if self._operator.conversions:
            self.events.include(Stage.OPERATE)
        while (gap := self.events.now - self.allocator.cluster.now) > 0:
            self.allocator.advance(min(gap, LONGEST_ADVANCE) / SECOND)

    def _run_round(self, _: list[object]) -> None:
        self.made = self.scheduling.allocate(self.round)
        self._round_seconds += self.made.seconds

    def _record_round(self, _: list[object]) -> None:
        if offers := digest(self.made.offers):
            self._digests[self.round] = offers
        if self._recorder:
            self._recorder.record(self.round, self.made, offers)
        self.scheduling.jobs.activity.clear()

    def _sum_up(self) -> Result:
        tally = Tally(self.scheduling, self._operator.totals)
        result = Result(
            rounds=self.round,
            offers=tally.offers,
            seed=self.plan.seed,
            engine=self.engine,
            digest=digest_of_run(self._digests),
            cluster=tally.cluster(),
            frameworks=tally.frameworks(),
            roles=tally.roles(),
            consumed=tally.consumed(),
            round_seconds=self._round_seconds,
            seconds=perf_counter() - self._started,
            digests=self._digests,
            total=dict(tally.total),
        )
        if self._recorder:
            result.chunks.update(self._recorder.close(result))
        return result
