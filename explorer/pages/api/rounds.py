"""The rounds tab: what rounds cost, and one round's figures and offers."""

from typing import Any

from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.analysis.steps import RoundSteps
from allocator.statistics import percentile
from explorer.api.listing import listed
from explorer.api.parameters import validated
from explorer.jobs.api import JobSerializer
from explorer.jobs.models import Status
from explorer.jobs.queue import retry, submit
from explorer.pages.api import replies
from explorer.pages.api.asking import RoundQuery, data_route, table_route
from explorer.pages.models import RoundRerun
from explorer.pages.results import find_results
from explorer.runs.finding import find_run

ONE_ROUND = "single rounds"  # a part of a run that is quick to read, which the slider waits for
ROUND_FIGURES = (
    *("time", "seconds", "stages", "offers", "started", "evicted"),
    *("launched", "pending", "running", "filters"),
)


class RoundRerunSerializer(JobSerializer):
    run = serializers.IntegerField(source="subject_id")

    class Meta(JobSerializer.Meta):
        model = RoundRerun
        fields = [*JobSerializer.Meta.fields, "run", "round", "mismatch"]


class MomentQuery(RoundQuery):
    time = serializers.FloatField(required=False, help_text="Simulated seconds, for `round`.")


@data_route(replies.Moment, MomentQuery)
def moment(request: Request, pk: int) -> Response:
    """A round and its time. Given a time, the last round at or before it."""
    results = find_results(pk, ONE_ROUND)
    recording, asked = results.recording, validated(MomentQuery, request.query_params)
    if "time" in asked:
        round = recording.round_at(asked["time"])
    else:
        round = results.asked_round(asked.get("round"))
    return Response({"round": round, "time": recording.time_of(round)})


@data_route(replies.RoundTimings)
def timings(request: Request, pk: int) -> Response:
    """Percentiles of the time a round took, in seconds, over the rounds that were not jumped."""
    cluster = find_results(pk).recording.cluster("seconds", "offers", "started", "evicted")
    at = cluster.seconds.index(max(cluster.seconds))
    return Response(
        {
            **{f"p{rank}": percentile(cluster.seconds, rank / 100) for rank in (50, 95, 99)},
            "total": sum(cluster.seconds),
            "executed": len(cluster.round),
            **{name: sum(getattr(cluster, name)) for name in ("offers", "started", "evicted")},
            "slowest": {
                name: getattr(cluster, name)[at]
                for name in ("round", "seconds", "offers", "started")
            },
        }
    )


@data_route(replies.RoundFigures)
def round_figures(request: Request, pk: int, round: int) -> Response:
    """One round's time by stage, offers, tasks and filters."""
    results = find_results(pk, ONE_ROUND)
    state = results.recording.cluster_at(results.asked_round(round))
    figures = {name: getattr(state, name) for name in ROUND_FIGURES}
    return Response({"round": round, "jumped": not state.seconds, **figures})


@extend_schema(request=None, responses=RoundRerunSerializer)
@api_view(["GET", "POST"])
def rerun(request: Request, pk: int, round: int) -> Response:
    """The job that runs up to a round again, for its offers and steps. POST starts it."""
    run = find_run(pk)
    reruns = run.round_reruns.defer("offers", "steps").filter(
        round=find_results(pk, ONE_ROUND).asked_round(round)
    )
    if request.method == "POST":
        reruns.filter(status=Status.DONE, steps=None).delete()  # stored before there were steps
        if reruns.exists():
            retry(reruns)
        else:
            submit(RoundRerun(subject=run, round=round))
    if job := reruns.first():
        return Response(RoundRerunSerializer(job).data)
    raise Http404(f"Round {round} has not been run again. POST here to start that.")


@table_route(replies.OfferRow)
def offers(request: Request, pk: int, round: int) -> HttpResponse:
    """A round's offers, once its rerun is done."""
    return listed(request, from_rerun(pk, round, "offers"), f"run-{pk}-offers-round-{round}")


@data_route(RoundSteps)
def steps(request: Request, pk: int, round: int) -> Response:
    """A round's decisions in order, with who was passed over, once its rerun is done."""
    return Response(from_rerun(pk, round, "steps"))


def from_rerun(pk: int, round: int, field: str) -> Any:
    round = find_results(pk, ONE_ROUND).asked_round(round)
    reruns = RoundRerun.objects.filter(subject_id=pk, round=round, status=Status.DONE)
    if (found := reruns.values_list(field, flat=True).first()) is not None:
        return found
    raise Http404(f"POST to runs/{pk}/rounds/{round}/rerun/, and wait until that job is done.")
