"""A worker meets a request's job only if someone retries it."""

from allocator.errors import InputError
from explorer.jobs.models import RequestJob
from explorer.jobs.performing import Progress, performs


@performs(RequestJob)
def refuse_retry(job: RequestJob, progress: Progress) -> None:
    raise InputError("A request is never stored, so it cannot be retried. Send it again.")
