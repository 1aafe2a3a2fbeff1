"""The worker's side of benchmarks and case studies."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from allocator.benchmarks.cases import STUDIES, run_study
from allocator.benchmarks.growth import growth_of
from allocator.benchmarks.machine import sole_use
from allocator.benchmarks.results import Result, provenance
from allocator.benchmarks.runner import measure
from allocator.benchmarks.verdicts import compare_results
from explorer.benchmarks.models import BenchmarkRun, CaseRun
from explorer.jobs.performing import Progress, performs
from explorer.profiles.store import save_profile


@performs(BenchmarkRun)
def run_benchmark(run: BenchmarkRun, progress: Progress) -> None:
    with _machine_to_itself(run, progress):
        results = measure(run.setups(), run.repeats, run.warmups, progress)
    summary = results[-1].summary() | _conclusion(run, results)
    with run.finishing():
        run.results = [result.model_dump() for result in results]
        run.summary = summary


@performs(CaseRun)
def run_case_study(run: CaseRun, progress: Progress) -> None:
    study = STUDIES[run.study]
    with _machine_to_itself(run, progress):
        findings, slow, fast = run_study(study, progress)
    with run.finishing():
        run.findings = asdict(findings)
        run.slow_profile = save_profile(slow, name=f"{study.title}, slow")
        run.fast_profile = save_profile(fast, name=f"{study.title}, fast")


@contextmanager
def _machine_to_itself(run: BenchmarkRun | CaseRun, progress: Progress) -> Iterator[None]:
    """The queue keeps these jobs apart; the lock also keeps them from `offerscope bench`."""

    def waiting() -> None:
        progress.stage("Waiting for another benchmark on this machine")

    with sole_use(waiting):
        progress.stage("Timing")
        origin = provenance()
        run.version, run.hardware = origin["version"], origin["machine"]
        yield


def _conclusion(run: BenchmarkRun, results: list[Result]) -> dict[str, Any]:
    """The fitted exponent, or the verdict against the other set-up or the previous run."""
    if run.grow:
        growth = growth_of(results)
        return {"axis": growth.axis, "exponent": growth.exponent}
    if run.versus:
        return {"change": _change(results[0], results[-1], interleaved=True), "previous": None}
    if previous := run.previous():
        change = _change(previous.load_results()[-1], results[-1], interleaved=False)
        return {"change": change, "previous": previous.pk}
    return {}


def _change(before: Result, after: Result, *, interleaved: bool) -> dict[str, Any]:
    comparison = compare_results(before, after, interleaved=interleaved)
    return {key: getattr(comparison, key) for key in ("verdict", "stage", "ratio", "low", "high")}
