"""The tick loop."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from allocator.engine import Allocator, Round, TracingAllocator
from allocator.engine.config import SECOND
from allocator.errors import InputError
from allocator.scenario import Scenario, expand
from allocator.simulation.agenda import Clock
from allocator.simulation.digests import digest, digest_of_run
from allocator.simulation.frameworks import Frameworks
from allocator.simulation.operations import Operator
from allocator.simulation.outcomes import Tally
from allocator.simulation.recorder import Recorder
from allocator.simulation.result import Result
from allocator.simulation.scheduler import Context
from allocator.simulation.workload import Journal, RunningTasks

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
    """A run that can be stopped just before any round, and looked at.

    A round is `run_to` (everything up to the allocation), `allocate` and `answer`. Rounds that
    could change nothing are jumped, unless `jump` is false; the results are the same either way.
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
        self.allocator = (
            Allocator(plan.config, engine)
            if trace is None
            else TracingAllocator(plan.config, engine, trace)
        )
        self._clock = Clock(plan.config.allocation_interval)
        self._journal = Journal()
        self._tasks = RunningTasks(self.allocator, self._clock, self._journal)
        context = Context(self.allocator, self._clock, self._journal, self._tasks)
        self._frameworks = Frameworks(plan, context)
        self._operator = Operator(plan, context, self._frameworks)
        self.schedulers = self._frameworks.schedulers
        self._recorder = Recorder(plan, self.allocator, self.schedulers) if record else None

        self._jump = jump
        self._made: Round | None = None
        self._answered = True
        self._settled = False
        self._digests: dict[int, int] = {}
        self._round_seconds = 0.0
        self._result: Result | None = None

    @property
    def time(self) -> float:
        return self._clock.time_of(max(self.round, 1))

    def run_to(self, round: int, progress: Progress | None = None) -> None:
        """Finish all earlier rounds, and do all of this one that comes before its allocation."""
        if not 1 <= round <= self.rounds:
            raise InputError(f"There is no round {round}: the run has {self.rounds:,}.")
        if round < self.round or (round == self.round and self._made is not None):
            raise InputError(f"The simulation is already past the start of round {round}.")
        while self.round < round:
            self.answer()
            if progress and self.round:
                progress(self.round, round)
            self._prepare(min(self.next_round(), round))

    def allocate(self) -> Round:
        """Run the current round's allocation, once, and hand the offers to their frameworks."""
        if not self.round:
            self._prepare(1)
        if self._made is None:
            self._made = made = self.allocator.allocate()
            self._round_seconds += made.seconds
            if made.offers:
                self._settled = False
                self._digests[self.round] = digest(made.offers)
                self._frameworks.deliver(made.offers, self.round)
        return self._made

    def answer(self) -> None:
        """End the current round: frameworks answer the offers that they have held long enough."""
        if self._answered:
            return
        made = self.allocate()
        if self._frameworks.answer(made, self.round):
            self._settled = False
        if self._recorder:
            offers = self._digests.get(self.round, 0)
            self._recorder.record(self.round, made, offers, self._journal)
        self._journal.clear()
        self._answered = True

    def finish(self, progress: Progress | None = None) -> Result:
        if self._result is None:
            if self.round < self.rounds:
                self.run_to(self.rounds, progress)
            self.answer()
            self._result = self._sum_up()
            if progress:
                progress(self.rounds, self.rounds)
        return self._result

    def next_round(self) -> int:
        """After `answer`, the next round in which anything can happen.

        A round that granted nothing tried every agent and framework against one and the same
        state, so their order played no part: later rounds grant nothing until that state changes.
        """
        if not (self._jump and self._settled):
            return self.round + 1
        cluster = self.allocator.cluster
        expiries = cluster.filters.next_expiry, cluster.maintenance.next_expiry(cluster.now)
        due = [self._clock.round_at_nanosecond(end) for end in expiries if end is not None]
        due += [each.next_round for each in (self._tasks.endings, self._operator, self._frameworks)]
        return max(min(due), self.round + 1)

    def _prepare(self, round: int) -> None:
        self.round, self._made, self._answered = round, None, False
        self._move_clock((round - 1) * self._clock.interval)
        self._tasks.finish_due(round)
        self._frameworks.join_due(round)
        self._operator.act(round)
        self._frameworks.admit_tasks(round)
        self._frameworks.revive_and_suppress(round)
        self._settled = not self._frameworks.take_back_offers(round)

    def _move_clock(self, to: int) -> None:
        while (gap := to - self.allocator.cluster.now) > 0:
            self.allocator.advance(min(gap, LONGEST_ADVANCE) / SECOND)

    def _sum_up(self) -> Result:
        tally = Tally(self.plan, self.allocator, self.schedulers, self._operator.totals)
        result = Result(
            rounds=self.rounds,
            offers=tally.offers,
            seed=self.plan.seed,
            engine=self.engine,
            digest=digest_of_run(self._digests),
            cluster=tally.cluster(self._tasks.last_ending),
            frameworks=tally.frameworks(),
            roles=tally.roles(),
            consumed=tally.consumed(),
            round_seconds=self._round_seconds,
            seconds=perf_counter() - self._started,
            digests=self._digests,
        )
        if self._recorder:
            result.chunks.update(self._recorder.close(result, self._operator.totals))
        return result
