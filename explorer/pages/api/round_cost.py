"""What a run's rounds would cost a real master, and what would shorten them. Each takes reruns."""

from dataclasses import asdict, dataclass

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.analysis.lines import Line, thinned
from allocator.analysis.round_cost import (
    ESTIMATE_FIELD,
    CostPart,
    describe_costs,
    how_far_to_trust,
    split_by_cause,
)
from allocator.analysis.slow_rounds import RoundRemedies
from allocator.errors import InputError
from allocator.simulation.round_costs import RoundCost, RoundCosts
from explorer.analyses.what_ifs import run_with
from explorer.api.parameters import validated
from explorer.api.schema import Typed
from explorer.jobs.api import JobSerializer
from explorer.jobs.models import Status
from explorer.jobs.queue import retry, submit
from explorer.pages.api.asking import RoundQuery, data_route
from explorer.pages.models import RoundCostEstimate
from explorer.pages.results import find_results
from explorer.runs.finding import find_run


@dataclass(frozen=True)
class CostOfRounds:
    """`parts` are those of the asked round, or of the mean. `rounds` and `values` are a chart."""

    sentence: str
    trust: str
    mismatch: str
    mean: float
    slowest_round: int
    slowest_seconds: float
    seconds: float
    parts: list[CostPart]
    rounds: list[int]
    values: list[float | None]


@dataclass(frozen=True)
class TriedRoundRemedy:
    run: int


class EstimateRequest(serializers.Serializer[None]):
    remedies = serializers.BooleanField(default=False, help_text="Search for remedies instead.")


class EstimateJobSerializer(JobSerializer):
    class Meta(JobSerializer.Meta):
        model = RoundCostEstimate
        fields = [*JobSerializer.Meta.fields, "remedies"]


@extend_schema(request=EstimateRequest, responses=EstimateJobSerializer)
@api_view(["POST"])
def start(request: Request, pk: int) -> Response:
    """Starts the job that estimates a run's rounds, or gives the one that there is."""
    run, asked = find_run(pk), validated(EstimateRequest, request.data)
    if run.recording.mode == "direct":
        raise InputError("The estimate is of Mesos's rounds, and this run makes no offers.")
    jobs = run.round_cost_estimates.defer("result").filter(**asked)
    if jobs.exists():
        retry(jobs)
    else:
        submit(RoundCostEstimate(subject=run, **asked))
    return Response(EstimateJobSerializer(jobs.first()).data)


@data_route(CostOfRounds, RoundQuery)
def costs(request: Request, pk: int) -> Response:
    """The estimate in seconds, by cause, once its job is done."""
    job, number = _finished(pk, remedies=False), request.query_params.get("round")
    costs = RoundCosts(RoundCost(*each) for each in job.result)
    by_cause = costs.mean_by_cause()
    if number:
        asked = validated(RoundQuery, request.query_params)["round"]
        by_cause = costs.at(find_results(pk).asked_round(asked)).by_cause
    slowest = max(costs, key=lambda each: each.seconds)
    line = Line("Mesos", [each.first for each in costs], [each.seconds for each in costs])
    [line] = thinned([line.between(1, job.subject.recording.rounds)])
    found = CostOfRounds(
        describe_costs(costs),
        how_far_to_trust(job.subject.load()),
        job.mismatch,
        costs.mean(),
        slowest.first,
        slowest.seconds,
        sum(by_cause.values()),
        split_by_cause(by_cause),
        list(line.rounds),
        list(line.values),
    )
    return Response(asdict(found))


@data_route(RoundRemedies)
def remedies(request: Request, pk: int) -> Response:
    """Changes that shorten the rounds, once the search for them is done."""
    return Response(_finished(pk, remedies=True).result)


@extend_schema(request=None, responses=Typed(TriedRoundRemedy))
@api_view(["POST"])
def try_remedy(request: Request, pk: int, place: int) -> Response:
    """Runs with the remedy at this place, from 0. The scenario does not change."""
    job = _finished(pk, remedies=True)
    for remedy in job.result["remedies"][place : place + 1]:
        edits = remedy["edits"] | {ESTIMATE_FIELD: True}
        run = run_with(job.subject, edits, remedy["change"], author="", keep=False)
        return Response({"run": run.pk})
    raise Http404(f"There is no remedy {place}.")


def _finished(pk: int, remedies: bool) -> RoundCostEstimate:
    jobs = find_run(pk).round_cost_estimates.filter(remedies=remedies, status=Status.DONE)
    if job := jobs.first():
        return job
    raise Http404(f"POST to runs/{pk}/round-cost/jobs/, and wait until that job is done.")
