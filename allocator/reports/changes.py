"""A comparison's figures, in words and units that people read."""

from collections.abc import Sequence
from typing import NamedTuple

from allocator.analysis.changes import Change, Scope, worth_showing
from allocator.analysis.effects import find_effects
from allocator.analysis.sweeps.figures import CLUSTER_MEASURES, RESOURCE_MEASURES, SUBJECT_MEASURES
from allocator.scenario.phrases import MEASURED_IN_MEGABYTES

MEASURES = CLUSTER_MEASURES | SUBJECT_MEASURES | RESOURCE_MEASURES


class ChangeInWords(NamedTuple):
    subject: str
    figure: str
    before: str
    after: str
    change: str
    interval: str
    verdict: str


def cluster_changes(changes: Sequence[Change]) -> list[ChangeInWords]:
    return [_in_words(change) for change in worth_showing(changes) if change.scope == "cluster"]


def member_changes(changes: Sequence[Change], scope: Scope) -> list[ChangeInWords]:
    """The figures of frameworks or roles that clearly change. Who gains or loses most is first."""
    places = {name: place for place, name in enumerate(find_effects(changes, scope))}
    clear = [change for change in worth_showing(changes) if change.scope == scope and change.clear]
    clear.sort(key=lambda change: (places.get(change.name, len(places)), change.name))
    return [_in_words(change) for change in clear]


def _in_words(change: Change) -> ChangeInWords:
    measure, scale = MEASURES[change.figure], 1
    label = measure.label.format(change.name)
    if change.figure == "lost_work":
        unit, size = ("GB", 1024) if change.name in MEASURED_IN_MEGABYTES else (change.name, 1)
        label, scale = f"{change.name} lost to restarts ({unit} × hours)", size * 3600

    def text(value: float | None) -> str:
        return measure.text(value and value / scale)

    def step(value: float | None) -> str:
        if not value:
            return "-" if value is None else "0"
        return ("+" if value > 0 else "−") + text(abs(value)).replace("%", " pt")

    interval = f"{step(change.low)} to {step(change.high)}" if change.low != change.high else ""
    figures = text(change.before), text(change.after), step(change.change), interval
    return ChangeInWords(change.name, label, *figures, change.verdict)
