"""Run two scenarios on paired seeds, and say what the difference between them does."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from statistics import geometric_mean
from typing import Any

from allocator.analysis.changes import DEFAULT_SEEDS, Change, Figures, figures_of, find_changes
from allocator.analysis.effects import describe_effect, find_effects
from allocator.analysis.exports import MasterRequest, Withheld, export_changes
from allocator.analysis.headings import heading_for
from allocator.analysis.role_settings import surrendered_guarantees
from allocator.errors import InputError
from allocator.limits import MAX_COMPARISON_SEEDS
from allocator.scenario import Scenario, diff_scenarios, phrases
from allocator.scenario.capacity import cluster_total
from allocator.simulation import Result, simulate
from allocator.statistics import TimingVerdict, ratio_interval, timing_verdict

# Timings are noisier than their spread suggests, since a busy machine is busy for a while.
TIMING_CONFIDENCE = 0.99
SHORTEST_TIMING = 1e-9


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
    old, new = _Side(before, engines[0]), _Side(after, engines[1])
    rounds = seeds * (before.rounds + after.rounds)

    def report(done: int, _: int) -> None:
        if progress:
            progress(old.rounds_done + new.rounds_done + done, rounds)

    first_differences = []
    for pair in range(seeds):
        # Taking turns to go first keeps a drifting machine from favouring either side.
        first, second = (new, old) if pair % 2 else (old, new)
        first_differences.append(_first_difference(first.run(report), second.run(report)))

    changes = find_changes(old.figures, new.figures, cluster_total(before) != cluster_total(after))
    effects = find_effects(changes).values()
    gains, losses = ([one for one in effects if one.verdict == way] for way in ("better", "worse"))
    changed, differences = any(change.clear for change in changes), diff_scenarios(before, after)
    same_offers = first_differences.count(None)
    export = export_changes(before, after)
    return Comparison(
        sentence=_sentence(gains, losses, changed, same_offers == seeds)
        + _sacrifice(before, after),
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
    )


@dataclass
class _Side:
    scenario: Scenario
    engine: str
    figures: list[Figures] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    @property
    def rounds_done(self) -> int:
        return len(self.figures) * self.scenario.rounds

    def run(self, progress: Callable[[int, int], None]) -> Result:
        seed = self.scenario.seed + len(self.figures)
        result = simulate(self.scenario, seed=seed, engine=self.engine, progress=progress)
        self.figures.append(figures_of(result))
        self.seconds.append(max(result.round_seconds, SHORTEST_TIMING))
        return result


def _first_difference(one: Result, other: Result) -> int | None:
    return min((number for number, _ in one.digests.items() ^ other.digests.items()), default=None)


def _timing(before: list[float], after: list[float]) -> Timing:
    ratio = ratio_interval(before, after, paired=True, confidence=TIMING_CONFIDENCE)
    verdict = timing_verdict(ratio)
    means = geometric_mean(before), geometric_mean(after)
    return Timing(*means, ratio.estimate, ratio.low, ratio.high, verdict)


def _sentence(gains: list[Change], losses: list[Change], changed: bool, same_offers: bool) -> str:
    if gains or losses:
        gain, loss = _leaders(gains, "gain"), _leaders(losses, "lose")
        return f"{gain or 'No framework clearly gains'}; {loss or 'no framework clearly loses'}."
    if changed:
        return "No one framework clearly gains or loses, but some figures change."
    if same_offers:
        return "No change: both make the very same offers."
    return "No clear change in who gets what: the seeds alone could cause the differences."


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
