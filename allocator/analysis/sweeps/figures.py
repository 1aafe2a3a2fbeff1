"""The figures that a sweep can plot, each named by its place in a run's summary."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from allocator.errors import InputError, Problem
from allocator.scenario import Scenario
from allocator.scenario.capacity import cluster_total
from allocator.scenario.phrases import did_you_mean
from allocator.scenario.roles import all_roles, list_members

DEFAULT_FIGURE = "p95_wait"
FEW_ROLES = 12
TOTAL = "total"

Figures = dict[str, float | None]


class Measure(NamedTuple):
    """A figure's name, its unit (count, seconds, fraction or ratio) and which way is good."""

    label: str
    unit: str
    higher_is_better: bool


_SHARED = {
    "launched": Measure("tasks launched", "count", True),
    "finished": Measure("tasks finished", "count", True),
    "pending": Measure("tasks left pending", "count", False),
    "median_wait": Measure("median wait", "seconds", False),
    "p95_wait": Measure("95th-percentile wait", "seconds", False),
    "offers": Measure("offers made", "count", False),
}
CLUSTER_MEASURES = _SHARED | {
    "makespan": Measure("makespan", "seconds", False),
    "slowdown": Measure("mean slowdown", "ratio", False),
    "fairness": Measure("fairness (Jain's index)", "ratio", True),
}
SUBJECT_MEASURES = _SHARED | {"share": Measure("mean dominant share", "fraction", True)}


class Figure(NamedTuple):
    """A number from a run: `p95_wait`, `utilisation.cpus` or `roles.eng/ml.launched`."""

    name: str
    measure: Measure
    place: tuple[str, ...]

    @classmethod
    def named(cls, name: str) -> "Figure":
        table, _, rest = name.partition(".")
        subject, _, key = rest.rpartition(".")
        if name in CLUSTER_MEASURES:
            place = (name,) if name == "offers" else ("cluster", name)
            return cls(name, CLUSTER_MEASURES[name], place)
        if table == "utilisation" and rest:
            measure = Measure(f"utilisation of {rest}", "fraction", True)
            return cls(name, measure, ("cluster", table, rest))
        if table == TOTAL and rest:
            measure = Measure(f"the cluster's {rest}", "count", False)
            return cls(name, measure, (table, rest))
        if table in ("roles", "frameworks") and subject and key in SUBJECT_MEASURES:
            measure = SUBJECT_MEASURES[key]
            label = f"{measure.label} for {subject}"
            return cls(name, measure._replace(label=label), (table, subject, key))
        raise InputError(Problem(_unknown(name), field="figure"))

    def check(self, scenario: Scenario) -> None:
        """Refuse a role, framework or resource that the scenario does not have."""
        match self.place:
            case ("frameworks", name, _):
                known = [member.id for member in list_members(scenario)]
            case ("roles", name, _):
                known = sorted(all_roles(scenario))
            case ("cluster", "utilisation", name) | ("total", name):
                known = sorted(cluster_total(scenario))
            case _:
                return
        if name not in known:
            problem = f'The scenario has no "{name}".{did_you_mean(name, known)}'
            raise InputError(Problem(problem, field="figure"))

    def read(self, summary: Mapping[str, Any]) -> float | None:
        """The figure's value, or None where the run has none."""
        value: Any = summary
        for key in self.place:
            value = value.get(key) if value else None
        return value  # type: ignore[no-any-return]


def read_figures(summary: Mapping[str, Any], chosen: Figure) -> Figures:
    """What a point keeps: the cluster's figures, those of a few roles, and the chosen one."""
    roles = summary["roles"] if len(summary["roles"]) <= FEW_ROLES else ()
    of_roles = [f"roles.{role}.{measure}" for role in roles for measure in SUBJECT_MEASURES]
    totals = [f"{TOTAL}.{name}" for name in summary.get(TOTAL, ())]
    names = [*cluster_figures(summary), *totals, *of_roles]
    return {figure.name: figure.read(summary) for figure in [*map(Figure.named, names), chosen]}


def cluster_figures(summary: Mapping[str, Any] | None) -> list[str]:
    """Their names. Only a run's summary tells which resources there are."""
    resources = summary["cluster"]["utilisation"] if summary else ()
    return [*CLUSTER_MEASURES, *(f"utilisation.{name}" for name in resources)]


def _unknown(name: str) -> str:
    if guess := did_you_mean(name, [*CLUSTER_MEASURES, "utilisation.cpus"]):
        return f'There is no figure "{name}".{guess}'
    return (
        f'There is no figure "{name}". Use {", ".join(CLUSTER_MEASURES)}, utilisation.RESOURCE, '
        f"or roles.ROLE.X or frameworks.ID.X, where X is one of {', '.join(SUBJECT_MEASURES)}."
    )
