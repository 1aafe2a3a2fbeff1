"""From scenarios to a report, with all the runs that it takes."""

from collections.abc import Sequence

from allocator.analysis import compare
from allocator.analysis.changes import DEFAULT_SEEDS
from allocator.errors import InputError
from allocator.reports.explanations import explain_findings
from allocator.reports.pages import ReportedRun, comparison_page, run_page
from allocator.scenario import Scenario, edit_scenario
from allocator.simulation import Progress


def report(
    scenario: Scenario,
    after: Scenario | None = None,
    *,
    seed: int | None = None,
    frameworks: Sequence[str] = (),
    remedies: bool = True,
    seeds: int = DEFAULT_SEEDS,
    note: str = "",
    progress: Progress | None = None,
) -> str:
    """Run a scenario, or compare it with `after` on `seeds` seeds, and give the report's HTML.

    The report of one run explains the waits of `frameworks`, or else the worst that it found. The
    search for their `remedies` costs many reruns. `note` says how the scenario was changed.
    """
    if after is not None and frameworks:
        raise InputError("A comparison explains no framework. Report on one scenario for that.")
    scenario = _seeded(scenario, seed)
    if after is None:
        run = ReportedRun.simulate(scenario, note, progress)
        found = explain_findings(scenario, run.recording, frameworks, remedies, progress)
        return run_page(run, found)
    after = _seeded(after, seed)
    comparison = compare(scenario, after, seeds=seeds, progress=progress).as_json()
    old, new = (ReportedRun.simulate(each, "", progress) for each in (scenario, after))
    cautions = [f"Both sides start from this change: {note}."] if note else []
    return comparison_page(old, new, comparison, cautions=cautions)


def _seeded(scenario: Scenario, seed: int | None) -> Scenario:
    return scenario if seed is None else edit_scenario(scenario, {"seed": seed})
