"""What the best setting of a sweep costs, and what may make its figure mislead."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from allocator.analysis.changes import Subject, hinted_changes
from allocator.analysis.effects import DECIDING_FIGURES, describe_effect, find_effects
from allocator.analysis.sweeps.grid import Setting, Verdict
from allocator.resources.quantities import minus
from allocator.scenario import phrases

if TYPE_CHECKING:
    from allocator.analysis.sweeps.results import Sweep

LOSERS_NAMED = 3


def remarks_on(sweep: "Sweep", verdict: Verdict) -> Iterator[str]:
    key, best = sweep.figure.place[-1], verdict.best
    if verdict.tied and key.endswith("_wait") and sweep.mean_of(best, "pending"):
        yield (
            "Tasks are still waiting when the runs end, and count with their wait so far. "
            "Judge by tasks launched, or lengthen the runs."
        )
    elif verdict.tied:
        yield "Try another figure. If nothing contends, shrink the cluster with scale.cluster."
    else:
        complete = [setting for setting in sweep.settings if None not in setting.values]
        yield from _cost(sweep, best, complete)
        finished = [sweep.mean_of(setting, "finished") or 0 for setting in (best, *complete)]
        if key.endswith("slowdown") and finished[0] < max(finished):
            yield "A slowdown leaves out unfinished jobs, and other settings finish more of them."


def _cost(sweep: "Sweep", best: Setting, complete: list[Setting]) -> Iterator[str]:
    """Against what the scenario has now, if that is among the settings; or else the first."""
    seeds, present = len(sweep.grid.seeds), sweep.facts.present
    now = next((each for each in complete if each.first_point // seeds == present), None)
    # With another field changed in every setting, none of them is the scenario as it stands.
    if now == best and not sweep.facts.holds_changes:
        yield "That is what the scenario has now."
    elif other := next((each for each in (now, *complete) if each and each != best), None):
        against = sweep.grid.describe(other) + ", as now" * (other == now)
        runs = [_role_figures(sweep, setting) for setting in (other, best)]
        costs = [*_more_used(sweep, other, best), *_losses(*runs)]
        if costs or all(runs[0]):
            yield f"Against {against}, {'; '.join(costs) or 'no role does worse on these seeds'}."


def _more_used(sweep: "Sweep", other: Setting, best: Setting) -> Iterator[str]:
    if more := minus(sweep.total_of(best), sweep.total_of(other)):
        yield f"it takes another {phrases.amounts(more)}"
    before, after = (round(sweep.mean_of(each, "restarts") or 0, 1) for each in (other, best))
    if after > before:
        yield f"restarts go from {phrases.number(before)} to {phrases.number(after)}"


def _role_figures(sweep: "Sweep", setting: Setting) -> list[dict[Subject, float]]:
    """By seed. A single seed is given twice, so that whatever differs on it counts."""
    runs = []
    for reading in sweep.readings_of(setting):
        figures = reading.figures
        # Where roles are many, a point keeps too few of their figures to say who loses.
        named = {name.rpartition(".")[0] for name in figures if name.startswith("roles.")}
        kept = [role for role in named if all(f"{role}.{k}" in figures for k in DECIDING_FIGURES)]
        runs.append(
            {
                Subject("role", role.removeprefix("roles."), key): value
                for role in sorted(kept)
                for key in DECIDING_FIGURES
                if (value := figures[f"{role}.{key}"]) is not None
            }
        )
    return runs * 2 if len(runs) == 1 else runs


def _losses(before: list[dict[Subject, float]], after: list[dict[Subject, float]]) -> list[str]:
    """By the rule of a comparison, but leniently, since a sweep has few seeds."""
    effects = find_effects(
        hinted_changes(before, after, {"share": "cluster resized"}), "role"
    ).values()
    losses = [describe_effect(effect) for effect in effects if effect.verdict == "worse"]
    rest = len(losses) - LOSERS_NAMED
    return losses[:LOSERS_NAMED] + [f"{phrases.plural(rest, 'more role')} may lose"] * (rest > 0)
