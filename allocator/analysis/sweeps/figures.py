"""The figures that a sweep can plot, each named by its place in a run's summary."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from allocator.durations import duration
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

    def text(self, value: float | None) -> str:
        if value is None or self.unit == "seconds":
            return duration(value)
        if self.unit == "count":
            return f"{value:,.1f}".removesuffix(".0")
        return f"{value:.1%}" if self.unit == "fraction" else f"{value:,.3f}"


_SHARED = {
    "launched": Measure("tasks launched", "count", True),
    "net_launched": Measure("tasks launched, less relaunches", "count", True),
    "finished": Measure("tasks finished", "count", True),
    "pending": Measure("tasks left pending", "count", False),
    "median_wait": Measure("median wait", "seconds", False),
    "p95_wait": Measure("95th-percentile wait", "seconds", False),
    "offers": Measure("offers made", "count", False),
    "mean_wait": Measure("mean wait", "seconds", False),
    "bounded_slowdown": Measure("bounded slowdown", "ratio", False),
    "restarts": Measure("restarts", "count", False),
    "evictions": Measure("evictions", "count", False),
    "lost_seconds": Measure("running time lost to restarts", "seconds", False),
}
CLUSTER_MEASURES = _SHARED | {
    "makespan": Measure("makespan", "seconds", False),
    "slowdown": Measure("mean slowdown", "ratio", False),
    "mesos_round": Measure("time that Mesos would take for a round", "seconds", False),
    "fairness": Measure("fairness (Jain's index)", "ratio", True),
}
SUBJECT_MEASURES = _SHARED | {"share": Measure("mean dominant share", "fraction", True)}
RESOURCE_MEASURES = {
    "utilisation": Measure("utilisation of {}", "fraction", True),
    "fragmentation": Measure("fragmentation of {}", "fraction", False),
    "lost_work": Measure("work lost to restarts ({} × seconds)", "count", False),
    TOTAL: Measure("the cluster's {}", "count", False),
}


class Figure(NamedTuple):
    """A number from a run: `p95_wait`, `utilisation.cpus` or `roles.eng/ml.launched`."""

    name: str
    measure: Measure
    place: tuple[str, ...]

    @classmethod
    def named(cls, name: str) -> "Figure":
        table, _, rest = name.partition(".")
        subject, _, key = rest.rpartition(".")
        place: tuple[str, ...]
        if name in CLUSTER_MEASURES:
            place = (name,) if name == "offers" else ("cluster", name)
            return cls(name, CLUSTER_MEASURES[name], place)
        if table in RESOURCE_MEASURES and rest:
            measure = RESOURCE_MEASURES[table]
            place = (table, rest) if table == TOTAL else ("cluster", table, rest)
            return cls(name, measure._replace(label=measure.label.format(rest)), place)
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
            case ("cluster", _, name) | ("total", name):
                known = sorted(cluster_total(scenario))
            case _:
                return
        if name not in known:
            problem = f'The scenario has no "{name}".{did_you_mean(name, known)}'
            raise InputError(Problem(problem, field="figure"))

    def worded_for(self, direct: bool) -> "Figure":
        """Direct scheduling makes no offers, and counts its placements in their stead."""
        label = self.measure.label.replace("offers made", "placements", 1 if direct else 0)
        return self._replace(measure=self.measure._replace(label=label))

    def read(self, summary: Mapping[str, Any]) -> float | None:
        """The figure's value, or None where the run has none."""
        *tables, key = self.place
        table: Any = summary
        for each in tables:
            table = table.get(each) if table else None
        if table and key == "net_launched":
            return int(table["launched"] - (table.get("requeued") or 0))
        absent = 0 if tables == ["cluster", "lost_work"] else None  # It lists only what was lost.
        return None if table is None else table.get(key, absent)


def read_figures(summary: Mapping[str, Any], *chosen: Figure) -> Figures:
    """What a point keeps: the cluster's figures, those of a few roles, and the chosen ones."""
    roles = summary["roles"] if len(summary["roles"]) <= FEW_ROLES else ()
    of_roles = [f"roles.{role}.{measure}" for role in roles for measure in SUBJECT_MEASURES]
    names = [*cluster_figures(summary["cluster"]["utilisation"], direct=None), *of_roles]
    return {figure.name: figure.read(summary) for figure in [*map(Figure.named, names), *chosen]}


def cluster_figures(resources: Collection[str], direct: bool | None) -> list[str]:
    """Their names: those that mean something in a mode, or with None, all."""
    names = [*CLUSTER_MEASURES, *(f"{table}.{n}" for table in RESOURCE_MEASURES for n in resources)]
    return [name for name in names if direct is None or has_meaning(name, direct)]


def has_meaning(name: str, direct: bool) -> bool:
    return (
        name not in ("offers", "mesos_round")
        if direct
        else not name.startswith(("evictions", "fragmentation"))
    )


def _unknown(name: str) -> str:
    if guess := did_you_mean(name, cluster_figures(["cpus", "gpus"], direct=None)):
        return f'There is no figure "{name}".{guess}'
    every = ", ".join(cluster_figures(["RESOURCE"], direct=None))
    return (
        f'There is no figure "{name}". Use {every}, '
        f"or roles.ROLE.X or frameworks.ID.X, where X is one of {', '.join(SUBJECT_MEASURES)}."
    )
