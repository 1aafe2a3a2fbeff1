"""What a worker does for a report."""

from allocator.reports import ReportedRun, comparison_page, explain_findings, run_page
from explorer.analyses.models import Comparison
from explorer.jobs.models import Status
from explorer.jobs.performing import Progress, performs
from explorer.reports.models import VERSION, ReportFile
from explorer.runs.models import Run

OUTDATED = (
    "An earlier version of Offerscope made this comparison, with another rule for who loses. "
    "Compare the runs again before you act on it."
)


@performs(ReportFile)
def make_report(job: ReportFile, progress: Progress) -> None:
    if job.of_run:
        html = _of_run(job.of_run, job.remedies, progress)
    else:
        assert job.of_comparison
        html = _of_comparison(job.of_comparison, progress)
    with job.finishing():
        job.html, job.version = html, VERSION


def _of_run(run: Run, remedies: bool, progress: Progress) -> str:
    reported = _reported(run, progress)
    progress.stage("Searching for remedies" if remedies else "Explaining the waits")
    found = explain_findings(reported.scenario, run.recording, remedies=remedies, progress=progress)
    mismatches = (run.mismatch(each.round, each.offers) for each in found)
    return run_page(reported, found, cautions=[*filter(None, mismatches)][:1])


def _of_comparison(comparison: Comparison, progress: Progress) -> str:
    return comparison_page(
        _reported(comparison.before, progress),
        _reported(comparison.after, progress),
        comparison.result | comparison.tables,
        comparison.heading,
        cautions=[OUTDATED] if comparison.outdated else [],
    )


def _reported(run: Run, progress: Progress) -> ReportedRun:
    """A comparison does not wait for its runs, so one may have no recording."""
    scenario = run.load().model_copy(update={"seed": run.seed})
    if run.status == Status.DONE:
        return ReportedRun(scenario, run.recording, run.changes_in_words)
    return ReportedRun.simulate(scenario, run.changes_in_words, progress.stage("Simulating"))
