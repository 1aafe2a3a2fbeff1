"""The Jobs tab: a timeline, the distribution of waits and a table, for a role or an agent."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from allocator.analysis.jobs import distribution
from allocator.analysis.jobs.index import JobIndex, Mask
from allocator.analysis.jobs.table import ORDERS, JobTable, ListedJob, round_to_ask_why
from allocator.analysis.jobs.timeline import JobTimeline, job_timeline
from allocator.resources import to_units
from allocator.resources.lineage import with_ancestors
from allocator.simulation.job_log import JOB_COLUMNS, Fate, job_row
from explorer.api.listing import ordered, shortened
from explorer.api.paging import Pages
from explorer.api.parameters import validated
from explorer.api.schema import Page
from explorer.api.spreadsheets import csv_lines
from explorer.api.tables import TABLE_PARAMETERS, attachment, wants_csv
from explorer.jobs.offloading import leave_web_process
from explorer.pages.api.asking import RoundQuery, data_route
from explorer.pages.results import Results, find_detailed

MOST_JOBS_IN_WEB_PROCESS = 20_000
MOST_CHOICES = 1000


class JobsQuery(serializers.Serializer[Any]):
    role = serializers.CharField(default="", help_text="With its subroles.")
    agent = serializers.CharField(default="", help_text="The jobs that ever ran there.")


class JobWaitsQuery(JobsQuery):
    resource = serializers.CharField(default="", help_text="What sizes are measured in.")


class JobTimelineQuery(JobsQuery):
    first = serializers.IntegerField(default=1, help_text="A round.")
    last = serializers.IntegerField(required=False, help_text="By default, the run's end.")


class JobCountsQuery(JobsQuery, RoundQuery):
    pass


class JobTableQuery(JobCountsQuery):
    state = serializers.ChoiceField(["waiting", "running"], required=False, help_text="At `round`.")
    search = serializers.CharField(default="", help_text="A framework or role, a number, or both.")
    ordering = serializers.CharField(default="job", help_text=f"One of {', '.join(ORDERS)}.")


@dataclass(frozen=True)
class JobWaits:
    """`roles` and `agents` are those that had jobs, up to a thousand of each."""

    jobs: int
    restarted: int
    never_started: int
    bin_tops: Sequence[int]
    whole: distribution.GroupWaits | None
    by_role: list[distribution.RoleWaits]
    roles_left_out: int
    resource: str | None
    by_size: list[distribution.SizeWaits]
    resources: list[str]
    roles: list[str]
    agents: list[str]


class JobCounts(TypedDict):
    round: int
    waiting: int
    running: int


class JobTableRow(TypedDict):
    """`resources` are each task's. `why_round` is one that left the job waiting, if any did."""

    framework: str
    job: int
    role: str
    tasks: int
    resources: dict[str, float]
    arrival: float
    start: float | None
    end: float | None
    wait: float
    restarts: int
    agents: str
    agent_count: int
    state: Fate
    priority: int
    evictions: int
    lost_seconds: float
    recorded_wait: float | None
    why_round: int | None


@lru_cache(maxsize=2)
def index_of(results: Results) -> JobIndex:
    return JobIndex(results.recording)


def opened_jobs(pk: int, part: str) -> Results:
    results = find_detailed(pk, part)
    if (results.outcome.cluster.jobs or 0) > MOST_JOBS_IN_WEB_PROCESS:
        leave_web_process(f"{part} of run {pk}")
    return results


def chosen_jobs(
    pk: int, asked: dict[str, Any], part: str = "jobs"
) -> tuple[Results, JobIndex, Mask]:
    results = opened_jobs(pk, part)
    index = index_of(results)
    return results, index, index.jobs(asked["role"], asked["agent"])


@data_route(JobWaits, JobWaitsQuery)
def waits(request: Request, pk: int) -> Response:
    """The distribution of waits in seconds, over the whole run."""
    asked = validated(JobWaitsQuery, request.query_params)
    results = opened_jobs(pk, "jobs")
    return Response(waits_of(results, asked["role"], asked["agent"], asked["resource"]))


@lru_cache(maxsize=2)  # no more than `index_of`, since each keeps a recording open
def waits_of(results: Results, role: str, agent: str, measure: str) -> dict[str, Any]:
    index = index_of(results)
    jobs = index.jobs(role, agent)
    spread = distribution.WaitDistribution(index, jobs)
    whole, resources = spread.whole(), spread.resources()
    resource = measure if measure in resources else next(iter(resources), None)
    by_role, roles_left_out = spread.by_role()
    roles = ordered(list(with_ancestors(index.values["role"])), str, descending=False)
    reply = JobWaits(
        jobs=index.count(jobs),
        restarted=index.count(jobs & (index["restarts"] > 0)),
        never_started=index.count(jobs & index.never_started),
        bin_tops=distribution.BIN_TOPS,
        whole=whole,
        by_role=by_role,
        roles_left_out=roles_left_out,
        resource=resource,
        by_size=spread.by_size(resource) if resource else [],
        resources=resources,
        roles=roles[:MOST_CHOICES],
        agents=ordered(index.values["agents"][:MOST_CHOICES], str, descending=False),
    )
    return asdict(reply)


@data_route(JobTimeline, JobTimelineQuery)
def timeline(request: Request, pk: int) -> Response:
    """When jobs waited and ran between two rounds, in seconds."""
    asked = validated(JobTimelineQuery, request.query_params)
    results, index, jobs = chosen_jobs(pk, asked, "timeline")  # worked out beside the waits
    recording = results.recording
    first, last = results.asked_round(asked["first"]), results.asked_round(asked.get("last"))
    since = recording.time_of(first)
    until = since + recording.length_of(first, max(first, last))
    return Response(asdict(job_timeline(index, jobs, since, until)))


@data_route(JobCounts, JobCountsQuery)
def counts(request: Request, pk: int) -> Response:
    """How many jobs were waiting and running at the end of a round."""
    asked = validated(JobCountsQuery, request.query_params)
    results, index, jobs = chosen_jobs(pk, asked)
    round = results.asked_round(asked.get("round"))
    waiting = index.count(jobs & index.jobs_in("waiting", round))
    running = index.count(jobs & index.jobs_in("running", round, asked["agent"]))
    return Response(JobCounts(round=round, waiting=waiting, running=running))


@dataclass(frozen=True)
class JobPages:
    """What the paginator needs of a list."""

    jobs: JobTable

    def __len__(self) -> int:
        return len(self.jobs)

    def __getitem__(self, part: slice) -> list[ListedJob]:
        return list(self.jobs.between(part.start, part.stop))


@data_route(Page[JobTableRow], JobTableQuery, *TABLE_PARAMETERS)
def table(request: Request, pk: int) -> HttpResponse:
    """A row for each job that arrived. The CSV has the columns of `offerscope run --job-rows`."""
    asked = validated(JobTableQuery, request.query_params)
    results, index, jobs = chosen_jobs(pk, asked)
    round = results.asked_round(asked.get("round"))
    if "state" in asked:
        jobs = jobs & index.jobs_in(asked["state"], round, asked["agent"])
    listed = JobTable(index, jobs, asked["ordering"], asked["search"])
    if wants_csv(request):
        lines = csv_lines((job_row(each.last, each.number) for each in listed), JOB_COLUMNS)
        return attachment("".join(lines), f"run-{pk}-jobs.csv", "text/csv; charset=utf-8")
    pages = Pages()
    page: Any = JobPages(listed)
    shown: list[ListedJob] = pages.paginate_queryset(page, request) or []
    return pages.get_paginated_response([shown_row(index, each, round) for each in shown])


def shown_row(index: JobIndex, job: ListedJob, round: int) -> dict[str, Any]:
    row = job_row(job.last, job.number)
    return row | {
        "resources": to_units(job.last.resources),
        "agents": shortened(row["agents"]),
        "agent_count": len(job.last.agents),
        "why_round": round_to_ask_why(index, job, round),
    }
