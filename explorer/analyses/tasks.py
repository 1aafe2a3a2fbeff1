"""What a worker does for an explanation or a comparison."""

import os
from dataclasses import asdict
from functools import partial
from typing import Any

from django.conf import settings

from allocator import analysis
from allocator.analysis import compare, explain
from allocator.analysis.explanation import explain_from
from allocator.analysis.longest_waits import longest_waits
from allocator.analysis.turns import check_has_offers, turns_at
from explorer.analyses.models import VERSION, Comparison, Explanation, Topic
from explorer.jobs.performing import Progress, performs
from explorer.runs.checkpoints import checkpoint_of

Answer = tuple[dict[str, Any], list[dict[str, Any]]]
OF_REMEDIES = ("launched", "left_waiting", "remedies", "tried", "unproven", "mode", "job_wait")
MEGABYTES_FOR_A_RERUN = 800  # A job's memory limit counts all its processes.


@performs(Explanation)
def answer_question(job: Explanation, progress: Progress) -> None:
    answerers = {Topic.CAUSE: _cause, Topic.REMEDIES: _remedies, Topic.ORDER: _order}
    result, rows = answerers[Topic(job.topic)](job, progress)
    with job.finishing():
        job.result, job.rows, job.version = result, rows, VERSION


@performs(Comparison)
def compare_runs(job: Comparison, progress: Progress) -> None:
    result = compare(
        job.before.load_as_run(),
        job.after.load_as_run(),
        seeds=job.seeds,
        engines=(job.before.engine, job.after.engine),
        progress=progress,
    ).as_json()
    tables = {name: result.pop(name) for name in ("differences", "changes", "requests")}
    with job.finishing():
        job.sentence, job.tables, job.version = result["sentence"], tables, VERSION
        job.result = result | {name: len(rows) for name, rows in tables.items()}


def _cause(job: Explanation, progress: Progress) -> Answer:
    checkpoint = checkpoint_of(job.subject)
    explanation = explain_from(checkpoint, job.framework, job.round, job.job_number, progress)
    result = explanation.as_json()
    result["run_seconds"] = job.subject.recording.result().seconds
    if checkpoint.scenario.is_direct and not explanation.cause:
        result["longest_waits"] = [
            *map(asdict, longest_waits(job.subject.recording, job.framework))
        ]
    if mismatch := job.subject.mismatch(job.round, explanation.offers):
        result["notes"].insert(0, mismatch)
    return result, result.pop("verdicts")


def _remedies(job: Explanation, progress: Progress) -> Answer:
    def result(found: analysis.Explanation) -> dict[str, Any]:
        return {name: value for name, value in found.as_json().items() if name in OF_REMEDIES}

    def publish(so_far: analysis.Explanation) -> None:
        """A page that follows the job fetches the result whenever the stage changes."""
        if so_far.remedies:
            row = Explanation.objects.filter(pk__in=job.while_running().values("pk"))
            row.update(result=result(so_far), version=VERSION)
            progress.stage(f"{len(so_far.remedies)} proven so far")

    found = explain(
        job.subject.load_as_run(),
        job.framework,
        job.round,
        job=job.job_number,
        progress=progress,
        processes=min(os.cpu_count() or 1, settings.JOB_MEGABYTES // MEGABYTES_FOR_A_RERUN),
        so_far=publish,
    )
    return result(found), []


def _order(job: Explanation, progress: Progress) -> Answer:
    checkpoint = checkpoint_of(job.subject)
    check_has_offers(checkpoint.scenario)
    turns = checkpoint.ask(job.round, partial(turns_at, agent=job.agent), progress)
    first = {turn.role: turn.place for turn in reversed(turns) if turn.framework == job.framework}
    return {"places": first}, [asdict(turn) for turn in turns]
