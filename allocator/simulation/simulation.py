"""A run: a queue of events, and the one step that takes the next of them."""

import math
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import cached_property
from time import perf_counter
from typing import Any

from allocator.engine import Allocator, Round, TracingAllocator
from allocator.errors import InputError
from allocator.limits import MAX_ROUNDS
from allocator.scenario import Scenario, expand
from allocator.simulation.digests import digest, digest_of_run
from allocator.simulation.direct.cpu_clock import CpuClock
from allocator.simulation.direct.scheduling import DirectScheduling
from allocator.simulation.events import EventQueue, Stage, moment
from allocator.simulation.offers.scheduler import Scheduler
from allocator.simulation.offers.scheduling import OfferScheduling
from allocator.simulation.operations import Operator
from allocator.simulation.outcomes import Tally
from allocator.simulation.recorder import Recorder
from allocator.simulation.result import Result
from allocator.simulation.round_costs import RoundCosts
from allocator.simulation.scheduling import Handler

Progress = Callable[[int, int], None]
Trace = Callable[[dict[str, Any]], object]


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
    if trace and scenario.is_direct:
        raise InputError("A trace lists calls to Mesos's allocator, so it needs mode: offers.")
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
        figures_only: bool = False,
    ) -> None:
        """With `figures_only` the run is quicker, and has no digest and no times of rounds."""
        self._started = perf_counter()
        self.plan = plan = expand(scenario, seed)
        self.engine = engine
        self._inputs = scenario, seed, engine
        self.round = 0
        self.made = Round([], [], 0.0, {})
        """What the latest allocation gave."""
        self.allocator = (
            Allocator(plan.config, engine)
            if trace is None
            else TracingAllocator(plan.config, engine, trace)
        )
        if figures_only:
            self.allocator.clock = lambda: 0.0
        elif scenario.is_direct:
            self.allocator.clock = CpuClock().read
        self.events = EventQueue()
        self.scheduling: OfferScheduling | DirectScheduling = (
            DirectScheduling(plan, self.allocator, self.events, engine)
            if scenario.is_direct
            else OfferScheduling(plan, self.allocator, self.events, jump)
        )
        self._operator = Operator(self.scheduling)
        self._recorder = Recorder(self.scheduling) if record else None
        self._handlers: dict[Stage, Handler] = self.scheduling.handlers | {
            Stage.JOIN_AGENTS: self._operator.join_agents,
            Stage.OPERATE: self._operator.carry_out_events,
            Stage.CALL_ROUND: self._call_round,
            Stage.ALLOCATE: self._run_round,
            Stage.RECORD: self._record_round,
        }
        self._takes_digests = not figures_only
        self._digests: dict[int, int] = {}
        self._costs = RoundCosts()
        self._allocated = 0
        self._round_seconds = 0.0
        self._result: Result | None = None

    @property
    def time(self) -> float:
        return self.events.seconds

    @property
    def schedulers(self) -> Mapping[str, Scheduler]:
        """The frameworks of a run with offers. `scheduling.tenants` has those of any run."""
        assert isinstance(self.scheduling, OfferScheduling)
        return self.scheduling.tenants

    @cached_property
    def rounds(self) -> int:
        """How many the whole run has. Where only running tells, this costs a run."""
        if self.scheduling.knows_rounds:
            return self.plan.rounds
        scout = Simulation(*self._inputs)
        with scout.scheduling.unobserved():
            scout.run_until(math.inf)
        return scout.round

    def step(self, at_most: int | None = None) -> bool:
        """Do the next stage, or open the next instant. Returns False if the run is over.

        No jump over quiet rounds passes the round `at_most`.
        """
        if self.events.due:
            stage, due = self.events.pop()
            self._handlers[stage](due)
        elif upcoming := self.scheduling.next_instant(self.round, at_most):
            self._open_instant(*upcoming)
        else:
            return False
        return True

    def run_to(self, round: int, progress: Progress | None = None) -> None:
        """Finish all earlier rounds, and do all of this one that comes before its allocation."""
        if round < 1 or (self.scheduling.knows_rounds and round > self.rounds):
            raise InputError(f"There is no round {round}: the run has {self.rounds:,}.")
        if round < self.round or round == self._allocated:
            raise InputError(f"The simulation is already past the start of round {round}.")
        while self.round < round or self.events.next_stage != Stage.ALLOCATE:
            if progress and self.round and self.events.next_stage is None:
                progress(self.round, round)
            if not self.step(round):
                raise InputError(f"There is no round {round}: the run has {self.round:,}.")

    def run_until(self, seconds: float, progress: Progress | None = None) -> None:
        """Finish every round that comes at or before this time."""
        limit, events = moment(seconds), self.events
        while True:
            while events.due:
                self.step()
            upcoming = self.scheduling.next_instant(self.round, None)
            if not upcoming or upcoming[1] > limit:
                return
            if progress and self.round:
                progress(self.round, max(self.plan.rounds, upcoming[0]))
            self._open_instant(*upcoming)

    def allocate(self) -> Round:
        """Go on until this round's allocation is made, and give it."""
        while self._allocated < max(self.round, 1):
            self.step()
        return self.made

    def finish_round(self) -> Round:
        """Go on to the end of this round, or of the first, and give its allocation."""
        while not self.round or self.events.next_stage is not None:
            self.step()
        return self.made

    def finish(self, progress: Progress | None = None) -> Result:
        if self._result is None:
            with nullcontext() if self._recorder else self.scheduling.unobserved():
                self.run_until(math.inf, progress)
            self._result = self._sum_up()
            if progress:
                progress(self.round, self.round)
        return self._result

    def _open_instant(self, round: int, time: int) -> None:
        self.scheduling.open_instant(time)
        if self._operator.conversions:
            self.events.include(Stage.OPERATE)
        if round > self.round:
            self.round = round
            self.scheduling.open_round()
        else:
            self.events.include(Stage.CALL_ROUND)

    def _call_round(self, _: list[object]) -> None:
        if self.scheduling.wants_round:
            self.round += 1
            self.scheduling.open_round()
        if self.round > MAX_ROUNDS:
            raise InputError(f"Its events start more rounds than the limit of {MAX_ROUNDS:,}.")

    def _run_round(self, _: list[object]) -> None:
        self.made, self._allocated = self.scheduling.allocate(self.round), self.round
        self._round_seconds += self.made.seconds
        if self.made.mesos_seconds:
            self._costs.add(self.round, self.made.mesos_seconds)

    def _record_round(self, _: list[object]) -> None:
        offers = digest(self.made.offers) if self.made.offers and self._takes_digests else 0
        if offers:
            self._digests[self.round] = offers
        if self._recorder:
            self._recorder.record(self.round, self.made, offers)
        self.scheduling.jobs.activity.clear()

    def _sum_up(self) -> Result:
        tally = Tally(self.scheduling, self._operator.totals)
        mesos_round = round(self._costs.mean(), 9) if self._costs else None
        result = Result(
            rounds=self.round,
            offers=tally.offers,
            seed=self.plan.seed,
            engine=self.engine,
            digest=digest_of_run(self._digests),
            cluster=tally.cluster()._replace(mesos_round=mesos_round),
            frameworks=tally.frameworks(),
            roles=tally.roles(),
            consumed=tally.consumed(),
            mode=self.plan.settings.mode,
            lending=self.scheduling.lending(),
            attempts=self.scheduling.jobs.log,
            round_seconds=self._round_seconds,
            seconds=perf_counter() - self._started,
            digests=self._digests,
            total=dict(tally.total),
            round_costs=self._costs,
        )
        if self._recorder:
            result.chunks.update(self._recorder.close(result))
        return result
