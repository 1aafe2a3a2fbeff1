"""A run as a whole: its shape, its outcome and its series."""

from typing import Any

from django.http import Http404, HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.analysis.lines import as_rows, means_if_busy, thinned, thinned_together
from allocator.analysis.recorded_waits import judge_waits
from allocator.analysis.series import BY_ROUND, SERIES, SeriesSubject
from allocator.engine.sorters import describe_sorter
from allocator.simulation.result import NO_LENDING
from explorer.api.listing import listed
from explorer.api.parameters import validated
from explorer.api.tables import CSV_PARAMETER, csv_response, wants_csv
from explorer.pages.api import replies
from explorer.pages.api.asking import data_route, table_route
from explorer.pages.api.rounds import ONE_ROUND
from explorer.pages.display import MOST_RESOURCES, coloured_roles, resources_in_order
from explorer.pages.results import find_results


class ResourceQuery(serializers.Serializer[Any]):
    resource = serializers.CharField(default="cpus", help_text="For what is given of only one.")


class RoleOutcomeQuery(ResourceQuery):
    distinct = serializers.BooleanField(
        default=False, help_text="Leaves out a role whose jobs are all in its one subrole."
    )


class SeriesQuery(ResourceQuery):
    first = serializers.IntegerField(default=1, help_text="The first round of the span.")
    last = serializers.IntegerField(required=False)
    role = serializers.CharField(default="", help_text="For the series of one role, or below it.")


@data_route(replies.RunOutline)
def outline(request: Request, pk: int) -> Response:
    """A finished run's rounds, interval and policy, and its main resources and roles."""
    results = find_results(pk, ONE_ROUND)
    recording = results.recording
    return Response(
        {
            "rounds": recording.rounds,
            "interval": recording.interval,
            "duration": recording.duration,
            "opening_round": results.opening_round,
            "policy": recording.policy._asdict(),
            "has_quota": bool(recording.roles_with_quota),
            "has_agents": recording.has_agents,
            "sorter": recording.sorter,
            "sorter_facts": describe_sorter(recording.sorter),
            "quota_model": recording.quota_model,
            "resources": resources_in_order(recording.resources),
            "roles": coloured_roles(recording.roles),
        }
    )


@data_route(replies.RunOutcome)
def outcome(request: Request, pk: int) -> Response:
    """The whole cluster's figures over the run."""
    result = find_results(pk).outcome
    cluster = result.cluster
    verdict = judge_waits(cluster.recorded) if cluster.recorded else None
    return Response({"offers": result.offers, **cluster._asdict(), "recorded_verdict": verdict})


@table_route(replies.FrameworkOutcomeRow)
def framework_outcomes(request: Request, pk: int) -> HttpResponse:
    """Each framework's figures over the run."""
    outcomes = find_results(pk).outcome.frameworks
    rows = [{"framework": name, **outcome._asdict()} for name, outcome in outcomes.items()]
    return listed(request, rows, f"run-{pk}-frameworks")


@table_route(replies.RoleOutcomeRow, RoleOutcomeQuery)
def role_outcomes(request: Request, pk: int) -> HttpResponse:
    """Each role's figures over the run. What it lent and borrowed is in resource-seconds."""
    results, asked = find_results(pk), validated(RoleOutcomeQuery, request.query_params)
    result, name = results.outcome, asked["resource"]
    repeats = results.roles_like_their_child if asked["distinct"] else set()
    rows = [
        {"role": path, **outcome._asdict()}
        | {
            side: amounts.get(name, 0)
            for side, amounts in result.lending.get(path, NO_LENDING)._asdict().items()
        }
        for path, outcome in result.roles.items()
        if path not in repeats
    ]
    return listed(request, rows, f"run-{pk}-roles")


@data_route(
    replies.SeriesReply,
    SeriesQuery,
    CSV_PARAMETER,
    OpenApiParameter("name", location="path", enum=list(SERIES)),
)
def series(request: Request, pk: int, name: str) -> HttpResponse:
    """Lines in which each value holds until the next. JSON keeps the extremes; CSV keeps all."""
    if name not in SERIES:
        raise Http404(f"The series are {', '.join(SERIES)}.")
    results = find_results(pk)
    asked = validated(SeriesQuery, request.query_params)
    span = sorted(results.asked_round(asked.get(end)) for end in ("first", "last"))
    whole = SERIES[name](results.recording, SeriesSubject(asked["role"], asked["resource"]))
    lines = [line.between(*span) for line in whole]
    time_of = results.recording.time_of
    if wants_csv(request):
        return csv_response(as_rows(lines, time_of), f"run-{pk}-{name}")
    if name == "stages":
        drawn = thinned_together(lines)
    else:
        drawn = thinned(lines[:MOST_RESOURCES], float if name in BY_ROUND else time_of)
    averages: list[list[float] | None] = [None] * len(drawn)
    if results.recording.mode == "direct" and name not in BY_ROUND:
        averages = means_if_busy(lines[: len(drawn)], time_of)
    series = [
        line._asdict() | {"times": [*map(time_of, line.rounds)], "means": means}
        for line, means in zip(drawn, averages, strict=True)
    ]
    return Response({"series": series, "left_out": len(lines) - len(drawn)})
