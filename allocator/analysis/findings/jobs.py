"""Findings about single jobs, which a direct run has in place of frameworks that starve."""

from collections import Counter
from collections.abc import Iterator
from heapq import nlargest

from allocator.analysis.findings.finding import SHOWN_OF_EACH_KIND, Finding, is_long
from allocator.scenario import phrases
from allocator.simulation import Recording
from allocator.simulation.job_log import Attempt

# One eviction is the price of lending. A second means that the job may never finish.
REPEATED_EVICTIONS = 2


def job_findings(recording: Recording) -> list[list[Finding]]:
    """One list for each kind."""
    if recording.mode != "direct":
        return []
    left: Counter[str] = Counter()
    oldest_left: dict[str, Attempt] = {}
    last_evictions: dict[tuple[str, int], Attempt] = {}
    longest: Attempt | None = None
    for attempt in recording.attempts():
        if attempt.fate == "waiting":
            left[attempt.framework] += attempt.count
            if attempt.wait > oldest_left.setdefault(attempt.framework, attempt).wait:
                oldest_left[attempt.framework] = attempt
        elif attempt.fate == "evicted":
            # An attempt's own count leaves out the eviction that ends it.
            if attempt.evictions + 1 >= REPEATED_EVICTIONS:
                last_evictions[attempt.framework, attempt.job] = attempt
        elif attempt.fate in ("finished", "running") and (
            not longest or attempt.wait > longest.wait
        ):
            longest = attempt
    return [
        list(_left_waiting(recording, left, list(oldest_left.values()))),
        list(_evicted_repeatedly(recording, list(last_evictions.values()))),
        list(_longest_wait(recording, longest)),
    ]


def _left_waiting(
    recording: Recording, counts: Counter[str], oldest: list[Attempt]
) -> Iterator[Finding]:
    # A run that ends with a round went on until nothing more could happen.
    is_final = recording.time_of(recording.rounds) == recording.duration
    notable = [each for each in oldest if is_final or is_long(recording, each.wait)]
    notable.sort(key=lambda each: -each.wait)
    for each in notable[:SHOWN_OF_EACH_KIND]:
        count, wait = counts[each.framework], phrases.duration(each.wait)
        plight = "that could never start" if is_final else "still waiting at the end"
        text = f"{each.framework} had {phrases.plural(count, 'job')} {plight}."
        text += f" Job {each.job:,}, of {_size(each)}, had waited {wait}." if each.wait else ""
        yield Finding(
            "starved", "problem", text, recording.rounds, "why", each.framework, job=each.job
        )
    if rest := [each.framework for each in notable[SHOWN_OF_EACH_KIND:]]:
        text = f"Also left waiting: {phrases.names(rest)}."
        yield Finding("starved", "problem", text, recording.rounds, "why")


def _evicted_repeatedly(recording: Recording, last: list[Attempt]) -> Iterator[Finding]:
    def lost(attempt: Attempt) -> float:
        return attempt.lost_seconds + attempt.stop - (attempt.start or 0)

    worst = nlargest(SHOWN_OF_EACH_KIND + 1, last, key=lambda each: (each.evictions, lost(each)))
    for each in worst[:SHOWN_OF_EACH_KIND]:
        text = (
            f"Job {each.job:,} of {each.framework} was evicted {each.evictions + 1:,} times, last "
            f"for {each.evicted_by}, and lost {phrases.duration(lost(each))} of running."
        )
        round = recording.round_at(each.stop)
        yield Finding("evicted_again", "warning", text, round, "why", each.framework, job=each.job)
    for each in worst[SHOWN_OF_EACH_KIND:]:
        others = phrases.plural(len(last) - SHOWN_OF_EACH_KIND, "other job")
        text = f"Also evicted more than once: {others}."
        yield Finding("evicted_again", "warning", text, recording.round_at(each.stop), "rounds")


def _longest_wait(recording: Recording, job: Attempt | None) -> Iterator[Finding]:
    if job and job.start is not None and is_long(recording, job.wait):
        text = (
            f"Of the jobs that started, job {job.job:,} of {job.framework} waited longest: "
            f"{phrases.duration(job.wait)} for {_size(job)}."
        )
        # Half way through its wait it is surely in the queue, where the Why tab can find it.
        round = recording.round_at(((job.queued or 0) + job.start) / 2)
        yield Finding("longest_wait", "note", text, round, "why", job.framework, job=job.job)


def _size(job: Attempt) -> str:
    return phrases.amounts({name: amount * job.tasks for name, amount in job.resources.items()})
