"""Run two scenarios on paired seeds, and say what the difference between them does."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from statistics import geometric_mean
from typing import Any

from allocator.analysis.changes import (
    DEFAULT_SEEDS,
    Change,
    Figures,
    figures_of,
    find_changes,
    not_comparable,
)
from allocator.analysis.effects import describe_effect, find_effects
from allocator.analysis.exports import Export, MasterRequest, Withheld, export_changes
from allocator.analysis.headings import heading_for
from allocator.analysis.role_settings import surrendered_guarantees
from allocator.analysis.round_cost import with_estimate
from allocator.durations import duration
from allocator.errors import InputError
from allocator.limits import MAX_COMPARISON_SEEDS
from allocator.scenario import Scenario, diff_scenarios, edit_scenario, phrases
from allocator.scenario.modes import ModeSwitch, to_direct, to_offers
from allocator.scenario.randomness import depends_on_seed
from allocator.simulation import simulate
from allocator.statistics import TimingVerdict, ratio_interval, timing_verdict

# Timings are noisier than their spread suggests, since a busy machine is busy for a while.
TIMING_CONFIDENCE = 0.99
SHORTEST_TIMING = 1e-9
# Where the seed makes no difference to a long run, it is repeated only as often as timing needs.
REPEATED_UP_TO_JOBS = 2000
RUNS_FOR_TIMING = 3


@dataclass(frozen=True)
class Difference:
    """A field of the scenario that differs. None stands for an absent value."""

    path: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Timing:
    """Seconds for all of a run's rounds (a geometric mean), and the ratio of after to before."""

    before: float
    after: float
    ratio: float
    low: float
    high: float
    verdict: TimingVerdict


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. `first_different_round` is that of the first pair of runs.

    `heading` puts `differences` in words. `gainers` and `losers` are frameworks.
    In direct mode, placements stand for offers. `notes` says what a switch of mode had to choose.
    """

    sentence: str
    changed: bool
    seeds: int
    seeds_with_same_offers: int
    first_different_round: int | None
    timing: Timing
    differences: tuple[Difference, ...]
    changes: tuple[Change, ...] = field(repr=False)
    requests: tuple[MasterRequest, ...] = field(repr=False)
    withheld: tuple[Withheld, ...] = field(default=(), repr=False)
    heading: str = ""
    gainers: tuple[str, ...] = field(default=(), repr=False)
    losers: tuple[str, ...] = field(default=(), repr=False)
    modes: tuple[str, str] = ("offers", "offers")
    has_restarts: bool = False
    notes: tuple[str, ...] = field(default=(), repr=False)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def compare(
    before: Scenario,
    after: Scenario,
    *,
    seeds: int = DEFAULT_SEEDS,
    engines: tuple[str, str] = ("fast", "fast"),
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Run each scenario on `seeds` seeds, counting up from its own, and compare them in pairs."""
    if not 2 <= seeds <= MAX_COMPARISON_SEEDS:
        raise InputError(f"seeds must be from 2 to {MAX_COMPARISON_SEEDS:,}, not {seeds}")
    asked = before.allocator.estimates_cost or after.allocator.estimates_cost
    run_before, run_after = (with_estimate(each) if asked else each for each in (before, after))
    old, new = _Side(run_before, engines[0], seeds), _Side(run_after, engines[1], seeds)

    def report(side: _Side, done: int, rounds: int) -> None:
        """By runs, since in direct mode the number of rounds is not known beforehand."""
        if progress:
            runs = len(old.seconds) + len(new.seconds) + done / rounds
            progress(
                round(runs * side.scenario.rounds), (old.runs + new.runs) * side.scenario.rounds
            )

    first_differences = []
    for pair in range(seeds):
        # Taking turns to go first keeps a drifting machine from favouring either side.
        for side in (new, old) if pair % 2 else (old, new):
            side.run(partial(report, side))
        first_differences.append(_first_difference(old.digests, new.digests))

    changes = find_changes(old.figures, new.figures, not_comparable(before, after))
    effects = find_effects(changes).values()
    gains, losses = ([one for one in effects if one.verdict == way] for way in ("better", "worse"))
    changed, differences = any(change.clear for change in changes), diff_scenarios(before, after)
    same_offers = first_differences.count(None)
    made = "placements" if before.is_direct or after.is_direct else "offers"
    # A scenario that is scheduled directly has no Mesos master to send a change to.
    export = Export() if after.is_direct else export_changes(before, after)
    return Comparison(
        sentence=_sentence(gains, losses, changed, made if same_offers == seeds else None)
        + _sacrifice(before, after)
        + _round_on_mesos(changes),
        changed=changed,
        seeds=seeds,
        seeds_with_same_offers=same_offers,
        first_different_round=first_differences[0],
        timing=_timing(old.seconds, new.seconds),
        differences=tuple(Difference(*entry) for entry in differences),
        changes=changes,
        requests=export.requests,
        withheld=export.withheld,
        heading=heading_for(differences),
        gainers=tuple(gain.name for gain in gains),
        losers=tuple(loss.name for loss in losses),
        modes=(before.allocator.mode, after.allocator.mode),
        has_restarts=any(one.figure == "restarts" and (one.before or one.after) for one in changes),
        notes=_notes_on_switch(before, after),
    )


def switch_mode(scenario: Scenario) -> ModeSwitch:
    """The changes that run the same cluster and jobs the other way: with offers, or directly."""
    return to_offers(scenario) if scenario.is_direct else to_direct(scenario)


def _notes_on_switch(before: Scenario, after: Scenario) -> tuple[str, ...]:
    if before.is_direct == after.is_direct:
        return ()
    switch = switch_mode(before)
    return tuple(switch.notes) if edit_scenario(before, switch.changes) == after else ()


class _Side:
    def __init__(self, scenario: Scenario, engine: str, seeds: int) -> None:
        self.scenario, self.engine = scenario, engine
        is_repetitive = scenario.jobs > REPEATED_UP_TO_JOBS and not depends_on_seed(scenario)
        self.runs = min(seeds, RUNS_FOR_TIMING) if is_repetitive else seeds
        self.figures: list[Figures] = []
        self.seconds: list[float] = []
        self.digests: dict[int, int] = {}

    def run(self, progress: Callable[[int, int], None]) -> None:
        """On the next seed."""
        if len(self.seconds) == self.runs:
            self.figures.append(self.figures[0])
            return
        seed = self.scenario.seed + len(self.figures)
        result = simulate(self.scenario, seed=seed, engine=self.engine, progress=progress)
        self.figures.append(figures_of(result))
        self.seconds.append(max(result.round_seconds, SHORTEST_TIMING))
        self.digests = result.digests


def _first_difference(one: dict[int, int], other: dict[int, int]) -> int | None:
    return min((number for number, _ in one.items() ^ other.items()), default=None)


def _timing(before: list[float], after: list[float]) -> Timing:
    pairs = min(len(before), len(after))
    before, after = before[:pairs], after[:pairs]
    ratio = ratio_interval(before, after, paired=True, confidence=TIMING_CONFIDENCE)
    verdict = timing_verdict(ratio)
    means = geometric_mean(before), geometric_mean(after)
    return Timing(*means, ratio.estimate, ratio.low, ratio.high, verdict)


def _sentence(gains: list[Change], losses: list[Change], changed: bool, same: str | None) -> str:
    if gains or losses:
        gain, loss = _leaders(gains, "gain"), _leaders(losses, "lose")
        return f"{gain or 'No framework clearly gains'}; {loss or 'no framework clearly loses'}."
    if changed:
        return "No one framework clearly gains or loses, but some figures change."
    if same:
        return f"No change: both make the very same {same}."
    return "No clear change in who gets what: the seeds alone could cause the differences."


def _round_on_mesos(changes: Iterable[Change]) -> str:
    found = next((each for each in changes if each.figure == "mesos_round" and each.clear), None)
    if not (found and found.before and found.after):
        return ""
    before, after = (duration(float(f"{time:.2g}")) for time in (found.before, found.after))
    if before == after:
        return ""
    return f" A round on Mesos would take about {after} instead of {before}."


def _sacrifice(before: Scenario, after: Scenario) -> str:
    """A lower guarantee is a cost that no run shows while its role has no tasks."""
    lost = surrendered_guarantees(before, after)
    if len(lost) == 1:
        [(role, amounts)] = lost.items()
        return f" {role} gives up {phrases.amounts(amounts)} of its guarantee."
    return f" {phrases.names(list(lost))} have lower guarantees." if lost else ""


def _leaders(effects: Sequence[Change], verb: str) -> str:
    """The framework that gains (or loses) most, and how many others do."""
    if len(effects) < 2:
        return describe_effect(effects[0]) if effects else ""
    others = phrases.plural(len(effects) - 1, "other framework")
    return f"{describe_effect(effects[0])}, and {others} {verb}{'s' * (len(effects) == 2)}"
