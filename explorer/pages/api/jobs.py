"""What happened to a run's jobs in one round."""

from django.http import HttpResponse
from rest_framework.request import Request

from allocator.analysis.jobs.events import job_events_at
from allocator.resources import to_units
from explorer.api.errors import Conflict
from explorer.api.listing import listed
from explorer.jobs.offloading import leave_web_process
from explorer.pages.api import replies
from explorer.pages.api.asking import table_route
from explorer.pages.api.jobs_tab import index_of
from explorer.pages.results import Results, find_results


@table_route(replies.JobEventRow)
def round_jobs(request: Request, pk: int, round: int) -> HttpResponse:
    """The jobs that started or stopped at the time of one round."""
    results = with_jobs(pk)
    events = job_events_at(index_of(results), results.asked_round(round))
    rows = [event._asdict() | {"resources": to_units(event.resources)} for event in events]
    return listed(request, rows, f"run-{pk}-jobs-round-{round}")


def with_jobs(pk: int) -> Results:
    # Equal jobs share one record, so even a small recording may stand for millions.
    leave_web_process(f"jobs of run {pk}")
    results = find_results(pk)
    if not results.recording.has_attempts:
        raise Conflict(
            f"Run {pk} is from a version that kept nothing of single jobs. Run it again."
        )
    return results
