"""Fills the templates, which escape every value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from allocator.analysis import Change, Explanation, Finding, find_findings
from allocator.analysis.causes import DESCRIPTIONS
from allocator.analysis.idle import idle_sentence
from allocator.analysis.outcome_words import describe_outcome
from allocator.errors import Problem
from allocator.reports.changes import cluster_changes, member_changes
from allocator.reports.charts import draw_charts
from allocator.reports.drawing import HEIGHT, WIDTH
from allocator.reports.role_tree import ReportedRole, role_tree
from allocator.scenario import Scenario, find_warnings, phrases, why_ignored
from allocator.scenario.difference import brief
from allocator.simulation import Progress, Recording, Result, simulate
from allocator.simulation.round_costs import RoundCosts

TEMPLATES = Environment(
    loader=PackageLoader("allocator.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {"phrases": phrases, "view_box": f"0 0 {WIDTH} {HEIGHT}"}
TEMPLATES.filters |= {
    "amounts": phrases.amounts,
    "brief": brief,
    "duration": phrases.duration,
    "number": lambda value: "-" if value is None else phrases.number(round(value, 2)),
    "percent": "{:.1%}".format,
    "plural": phrases.plural,
    "work": phrases.work,
}


@dataclass(frozen=True)
class ReportedRun:
    """A scenario and its recording. `note` says how it differs from the scenario as saved."""

    scenario: Scenario
    recording: Recording
    note: str = ""
    round_costs: RoundCosts = field(default_factory=RoundCosts)
    """A recording does not keep them."""

    @classmethod
    def simulate(cls, scenario: Scenario, note: str, progress: Progress | None) -> "ReportedRun":
        result = simulate(scenario, record=True, progress=progress)
        return cls(scenario, Recording.of(result.chunks), note, result.round_costs)

    @cached_property
    def result(self) -> Result:
        return replace(self.recording.result(), round_costs=self.round_costs)

    @cached_property
    def sentences(self) -> list[str]:
        return list(describe_outcome(self.result))

    @cached_property
    def findings(self) -> list[Finding]:
        return find_findings(self.recording)

    @cached_property
    def roles(self) -> list[ReportedRole]:
        return role_tree(self.recording)

    @cached_property
    def warnings(self) -> list[Problem]:
        return find_warnings(self.scenario)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those of the allocator that bear on the run."""
        return {
            name: value
            for name, value in self.scenario.allocator.model_dump(mode="json").items()
            if value not in (None, []) and not why_ignored(self.scenario, f"allocator.{name}")
        }


def run_page(
    run: ReportedRun, explanations: Sequence[Explanation], cautions: Sequence[str] = ()
) -> str:
    """`cautions` stand above all else."""
    return fill_template(
        "run.html",
        title=run.scenario.name,
        cautions=cautions,
        run=run,
        charts=draw_charts(run.recording),
        explanations=explanations,
        causes=DESCRIPTIONS[run.recording.mode],
        idle_sentence=idle_sentence,
    )


def comparison_page(
    before: ReportedRun,
    after: ReportedRun,
    comparison: Mapping[str, Any],
    heading: str = "",
    cautions: Sequence[str] = (),
) -> str:
    """`comparison` is what `Comparison.as_json` gives, or gave in an earlier release."""
    changes = [Change(**row) for row in comparison["changes"]]
    return fill_template(
        "comparison.html",
        title=heading or comparison.get("heading") or "Two runs of one scenario",
        cautions=cautions,
        sides={"Before": before, "After": after},
        comparison=comparison,
        cluster=cluster_changes(changes),
        roles=member_changes(changes, "role"),
        frameworks=member_changes(changes, "framework"),
        charts=draw_charts(before.recording, after.recording),
    )


def fill_template(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values, version=version("offerscope"))
