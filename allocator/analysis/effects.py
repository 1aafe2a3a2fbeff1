"""Who gains and who loses: the one definition that comparisons and remedies share."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from allocator.analysis.changes import Change, Scope
from allocator.scenario import phrases

# Work done comes first. Waits are those of whichever tasks launched, so more launches can
# lengthen them.
DECIDING_FIGURES = ("net_launched", "mean_wait", "p95_wait", "median_wait", "restarts", "share")
WAITS = {"mean_wait": "mean wait", "median_wait": "median wait", "p95_wait": "95th-percentile wait"}


def find_effects(changes: Iterable[Change], scope: Scope = "framework") -> dict[str, Change]:
    """For each framework (or role) that gains or loses, the change that decides it, largest first.

    That is the first of `DECIDING_FIGURES` to change clearly. It gains if the change is `better`,
    and loses if it is `worse`. But one that launches more on average has not lost, whatever its
    waits, and one that launches less has not gained.
    """
    by_name: dict[str, dict[str, Change]] = defaultdict(dict)
    for change in changes:
        if change.scope == scope:
            by_name[change.name][change.figure] = change
    effects = [effect for figures in by_name.values() if (effect := _deciding(figures))]
    effects.sort(key=lambda one: (DECIDING_FIGURES.index(one.figure), -abs(one.change or 0)))
    return {effect.name: effect for effect in effects}


def _deciding(figures: dict[str, Change]) -> Change | None:
    if "net_launched" not in figures:  # Version 1 of a stored comparison.
        figures["net_launched"] = replace(figures["launched"], figure="net_launched")
    more_work = figures["net_launched"].change or 0
    for name in DECIDING_FIGURES:
        if (change := figures.get(name)) and change.clear:
            contradicted = more_work < 0 if change.verdict == "better" else more_work > 0
            return None if contradicted else change
    return None


def describe_effect(change: Change, spread: tuple[float, float] | None = None) -> str:
    """As in "web launches 4 more tasks". `spread` words a least and a most in place of the mean."""
    rose, whose = (change.change or 0) > 0, phrases.possessive(change.name)
    if change.figure == "share":
        return f"{whose} share goes from {change.before:.1%} to {change.after:.1%}"
    sizes = sorted({round(abs(size), 1) or abs(size) for size in spread or [change.change or 0]})
    count, more = " to ".join(map(phrases.number, sizes)), "more" if rose else "fewer"
    if change.figure == "net_launched":
        return f"{change.name} launches {count} {more} {'task' if sizes == [1] else 'tasks'}"
    if change.figure == "restarts":
        return f"{change.name} has {count} {more} {'restart' if sizes == [1] else 'restarts'}"
    least, *most = dict.fromkeys(map(phrases.duration, sizes))
    by = f"between {least} and {most[0]}" if most else least  # "By 5 s to 9 s" reads as an end.
    return f"{whose} {WAITS[change.figure]} {'grows' if rose else 'falls'} by {by}"
