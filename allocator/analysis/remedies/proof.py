"""Whether a change that helped on one seed holds on others.

A proof is the comparison that `compare` makes by default: the same seeds, figures and rule for
who gains. So comparing a remedy never contradicts what was said of it.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from allocator.analysis.changes import (
    DEFAULT_SEEDS,
    LOWER_IS_BETTER,
    Change,
    Figures,
    Subject,
    find_changes,
    hinted_changes,
    not_comparable,
)
from allocator.analysis.effects import DECIDING_FIGURES, describe_effect, find_effects
from allocator.analysis.levers.lever import Edit
from allocator.analysis.remedies.trials import NO_CHANGE, Trials
from allocator.scenario import phrases
from allocator.scenario.randomness import depends_on_seed

LOSERS_DESCRIBED = 3


class Proof(NamedTuple):
    """What a change does over all the seeds. `seeds` is 1 where the seed makes no difference."""

    seeds: int
    gain: Change
    spread: tuple[float, float]  # The least and the most by which that figure changed on a seed.
    launched: tuple[int, int]  # The least and the most.
    mean_pending: float
    losses: list[Change]
    may_lose: list[str]

    def who_loses(self) -> str:
        parts = [describe_effect(loss) for loss in self.losses]
        if len(parts) > LOSERS_DESCRIBED + 1:
            parts[LOSERS_DESCRIBED:] = [f"{len(parts) - LOSERS_DESCRIBED:,} more frameworks lose"]
        if self.may_lose:
            doubt = f"{phrases.names(self.may_lose)} may"
            parts = (
                [*parts, f"{doubt} lose too"] if parts else [f"Nobody clearly loses, but {doubt}"]
            )
        return f"{'; '.join(parts)}." if parts else "No other framework loses."


class NotProven(Exception):
    """Its text says why not."""


def prove(trials: Trials, edit: Edit) -> Proof:
    """The framework must gain in the comparison, and do worse on none of its seeds."""
    framework, changed = trials.framework, trials.scenario_with(edit)
    assert changed, "Only a change that helped is put to the proof."
    seeds = DEFAULT_SEEDS if depends_on_seed(changed) or depends_on_seed(trials.scenario) else 1
    pairs = []
    for offset in range(DEFAULT_SEEDS):
        old, new = trials.run(NO_CHANGE, offset), trials.run(edit, offset)
        if _does_worse(framework, old.figures, new.figures):
            where = f"On seed {changed.seed + offset}" if seeds > 1 else "Over the whole run"
            raise NotProven(f"{where}, {framework} does worse with it.")
        pairs.append((old, new))
    before, after = [old.figures for old, _ in pairs], [new.figures for _, new in pairs]
    unjudged = not_comparable(trials.scenario, changed)
    changes = find_changes(before, after, unjudged)
    effects = find_effects(changes)
    gain = effects.get(framework)
    if not gain or gain.verdict != "better":
        where = f"Over whole runs on {seeds} seeds" if seeds > 1 else "Over the whole run"
        raise NotProven(f"{where}, {framework} has no clear gain.")
    subject = Subject("framework", framework, gain.figure)
    steps = [new[subject] - old[subject] for old, new in zip(before, after, strict=True)]
    if min(steps) < 0 < max(steps):
        raise NotProven(f"On some seeds, {framework} does worse with it.")
    launches = [new.own.launched for _, new in pairs]
    return Proof(
        seeds=seeds,
        gain=gain,
        spread=(min(steps), max(steps)),
        launched=(min(launches), max(launches)),
        mean_pending=fmean(new.own.pending for _, new in pairs),
        losses=[effect for effect in effects.values() if effect.verdict == "worse"],
        may_lose=_may_lose(hinted_changes(before, after, unjudged), effects),
    )


def _does_worse(framework: str, before: Figures, after: Figures) -> bool:
    for figure in DECIDING_FIGURES[:-1]:  # Not the share, which more agents make smaller.
        subject = Subject("framework", framework, figure)
        if step := round(after.get(subject, 0) - before.get(subject, 0), 9):
            return (step > 0) == (figure in LOWER_IS_BETTER)
    return False


def _may_lose(hints: Sequence[Change], effects: dict[str, Change]) -> list[str]:
    """Those with a sign of loss that is too faint for the comparison. Other seeds might show it."""
    worse = (one.name for one in hints if one.scope == "framework" and one.verdict == "worse")
    return [name for name in dict.fromkeys(worse) if name not in effects]
