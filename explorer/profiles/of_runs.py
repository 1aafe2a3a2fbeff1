"""The routes that find or make the profiles of a run."""

from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.errors import InputError, Problem
from allocator.profiling import to_folded
from explorer.api.errors import Conflict
from explorer.api.parameters import validated
from explorer.api.tables import attachment
from explorer.jobs.models import ACTIVE, Status
from explorer.jobs.queue import submit
from explorer.profiles.models import Profiling
from explorer.profiles.open_profiles import opened
from explorer.profiles.serializers import RoundRange, RunProfileState
from explorer.profiles.store import run_profile
from explorer.runs.finding import find_run
from explorer.runs.models import Run


def finished_run(pk: int) -> Run:
    run = find_run(pk)
    if run.status != Status.DONE:
        raise Conflict(f"Run {pk} is {run.status}, so it has no profile.")
    return run


def chosen_rounds(run: Run, data: object) -> tuple[int, int] | tuple[None, None]:
    """One end alone means that one round."""
    query = validated(RoundRange, data)
    first, last = query["first"] or query["last"], query["last"] or query["first"]
    if first is None:
        return None, None
    if not first <= last <= (run.rounds or 0):
        message = f"Choose rounds from 1 to {run.rounds:,}, the earlier one first."
        raise InputError(Problem(message, field="last"))
    return first, last


@extend_schema(methods=["GET"], parameters=[RoundRange], responses=RunProfileState)
@extend_schema(
    methods=["POST"], request=RoundRange, responses={200: RunProfileState, 202: RunProfileState}
)
@api_view(["GET", "POST"])
def run_profiles(request: Request, pk: int) -> Response:
    """The profile of a run or of some rounds, or the job making it. POST starts one if need be."""
    run = finished_run(pk)
    starting = request.method == "POST"
    first, last = chosen_rounds(run, request.data if starting else request.query_params)
    jobs = run.profilings.filter(first=first, last=last, status__in=ACTIVE)
    # The job is read first: one that ends between the two reads has stored its profile.
    job, profile = jobs.first(), run_profile(run, first, last)
    if starting and not job and not profile:
        job = Profiling(subject=run, first=first, last=last)
        submit(job)
    state = RunProfileState({"profile": profile, "job": None if profile else job})
    return Response(state.data, status=202 if starting and not profile else 200)


@extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
@api_view()
def run_stacks(request: Request, pk: int) -> HttpResponse:
    """The whole run's sampled stacks, folded."""
    profile = run_profile(finished_run(pk))
    if profile is None:
        raise Http404(
            f'Run {pk} has not been profiled. Start a run with "profile": true, '
            f"or POST to /api/v1/runs/{pk}/profiles/."
        )
    folded = "".join(to_folded(opened(profile).stacks))
    return attachment(folded, f"run-{pk}.folded", "text/plain; charset=utf-8")
