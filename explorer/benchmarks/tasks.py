"""The worker's side of benchmarks and case studies."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from allocator.benchmarks.cases import STUDIES, run_study
from allocator.benchmarks.growth import growth_of
from allocator.benchmarks.machine import benchmark_lock
from allocator.benchmarks.results import provenance
from allocator.benchmarks.runner import measure
from explorer.benchmarks.models import BenchmarkRun, CaseRun
from explorer.jobs.performing import Progress, performs
from explorer.profiles.store import save_profile


@performs(BenchmarkRun)
def run_benchmark(run: BenchmarkRun, progress: Progress) -> None:
    with _machine_to_itself(run, progress):
        results = measure(run.setups(), run.repeats, run.warmups, progress)
    with run.finishing():
        run.results = [result.model_dump() for result in results]
        growth = growth_of(results) if run.grow else None
        found = {"axis": growth.axis, "exponent": growth.exponent} if growth else run.verdict()
        run.summary = {**results[-1].summary(), **found}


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

    with benchmark_lock(waiting):
        progress.stage("Timing")
        origin = provenance()
        run.version, run.hardware = origin["version"], origin["machine"]
        yield
