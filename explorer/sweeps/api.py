"""Starting sweeps, following them and reading their figures."""

from typing import Any

import django_filters
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.analysis.sweeps.axes import Axis
from allocator.analysis.sweeps.checks import grid_warnings
from allocator.analysis.sweeps.figures import SUBJECT_MEASURES, Figure, cluster_figures
from allocator.analysis.sweeps.grid import Grid
from allocator.errors import InputError
from allocator.scenario import sweepable_fields
from allocator.scenario.contention import trace_slack
from explorer.api.deletion import DeletionSerializer, delete_with_dependants, dependants
from explorer.api.parameters import validated
from explorer.api.schema import Page, Typed
from explorer.api.tables import TABLE_PARAMETERS, TableListMixin, table_response
from explorer.jobs import queue
from explorer.runs.api import named_revision
from explorer.runs.serializers import WhichScenarioSerializer
from explorer.sweeps import queueing
from explorer.sweeps.models import Sweep
from explorer.sweeps.readings import read_results, some_summary
from explorer.sweeps.replies import (
    FigureChoices,
    PointRow,
    SweepResults,
    SweepSuggestions,
    results_reply,
)
from explorer.sweeps.serializers import (
    FigureSerializer,
    NewSweepSerializer,
    SizeQuerySerializer,
    SizeSerializer,
    SweepDetailSerializer,
    SweepSerializer,
)

MOST_WARNINGS = 5
MOST_NAMES = 2000


class SweepFilter(django_filters.FilterSet):  # type: ignore[misc]
    scenario = django_filters.NumberFilter("revision__scenario")


class SweepViewSet(TableListMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Sweep]):
    """Runs of one scenario over every combination of some fields' values, on several seeds."""

    queryset = Sweep.objects.with_progress()
    lookup_value_regex = "[0-9]+"
    filterset_class = SweepFilter
    search_fields = ["scenario_name"]
    ordering_fields = ["id", "created", "scenario_name"]

    def get_serializer_class(self) -> type[SweepSerializer]:
        return SweepSerializer if self.action == "list" else SweepDetailSerializer

    @extend_schema(request=NewSweepSerializer, responses={201: SweepDetailSerializer})
    def create(self, request: Request) -> Response:
        """Queue a run for each point that has no identical finished one."""
        asked = validated(NewSweepSerializer, request.data)
        sweep = queueing.start(named_revision(asked), _axes(asked), asked["seeds"], asked["engine"])
        return Response(self._described(sweep), status=201)

    @extend_schema(request=SizeQuerySerializer, responses=SizeSerializer)
    @action(detail=False, methods=["post"])
    def size(self, request: Request) -> Response:
        """How many points these values and seeds would make. Nothing is started."""
        asked = validated(SizeQuerySerializer, request.data)
        try:
            grid = Grid.of(_axes(asked), 0, asked["seeds"])
            scenario = named_revision(asked).load() if "scenario" in asked else None
            warnings = grid_warnings(grid, scenario) if scenario else []
        except InputError as error:
            return Response({"points": None, "problem": str(error), "warnings": []})
        return Response({"points": len(grid.points()), "problem": None, "warnings": warnings})

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the points that are queued or running. Finished ones stay."""
        sweep = self.get_object()
        queue.cancel(sweep.own_runs())
        return Response(self._described(sweep))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Queue again the points that have no result."""
        sweep = self.get_object()
        queueing.resume(sweep)
        return Response(self._described(sweep))

    @extend_schema(parameters=[FigureSerializer], responses=Typed(SweepResults))
    @action(detail=True)
    def results(self, request: Request, pk: str) -> Response:
        """One figure at every point, in lists by point: the first field changes slowest, and the
        seed fastest. `best` and `rivals` (not clearly worse) give the first point of a setting.
        `totals` has the cluster's size by setting, for the resources in which they differ."""
        return Response(results_reply(read_results(self.get_object(), _figure(request))))

    @extend_schema(
        parameters=[FigureSerializer, *TABLE_PARAMETERS], responses=Typed(Page[PointRow])
    )
    @action(detail=True)
    def points(self, request: Request, pk: str) -> HttpResponse:
        """Each point's values, seed, run and figures."""
        sweep = self.get_object()
        rows = read_results(sweep, _figure(request)).rows()
        return table_response(request, rows, f"sweep-{sweep.pk}")

    @extend_schema(responses=Typed(FigureChoices))
    @action(detail=True)
    def figures(self, request: Request, pk: str) -> Response:
        """The figures to choose from. Names are known once a point has finished."""
        summary = some_summary(self.get_object()) or {}
        cluster = cluster_figures(summary)
        return Response(
            {
                "cluster": {name: Figure.named(name).measure.label for name in cluster},
                "each": {name: measure.label for name, measure in SUBJECT_MEASURES.items()},
                "roles": list(summary.get("roles", ()))[:MOST_NAMES],
                "frameworks": list(summary.get("frameworks", ()))[:MOST_NAMES],
            }
        )

    @extend_schema(parameters=[WhichScenarioSerializer], responses=Typed(SweepSuggestions))
    @action(detail=False)
    def suggestions(self, request: Request) -> Response:
        """Fields that are often worth varying, with their values and, for some, a better one to
        vary them `around`; and the scenario's warnings."""
        revision = named_revision(validated(WhichScenarioSerializer, request.query_params))
        scenario = revision.load()
        around = {"scale.cluster": slack.scale} if (slack := trace_slack(scenario)) else {}
        fields = [
            {"field": path, "value": value, "around": around.get(path)}
            for path, value in sweepable_fields(scenario)
        ]
        warnings = [warning["message"] for warning in revision.warnings[:MOST_WARNINGS]]
        return Response({"fields": fields, "warnings": warnings})

    @extend_schema(responses=DeletionSerializer)
    @action(detail=True)
    def deletion(self, request: Request, pk: str) -> Response:
        """What a DELETE would remove along with it."""
        runs = queueing.runs_that_go_with(self.get_object())
        return Response({"deletes": {"runs": 0} | dependants(runs)})

    def destroy(self, request: Request, pk: str) -> Response:
        """Delete it, and those of its runs that no other sweep uses."""
        sweep = self.get_object()
        delete_with_dependants(lambda: [sweep, queueing.runs_that_go_with(sweep)])
        return Response(status=204)

    def _described(self, sweep: Sweep) -> dict[str, Any]:
        return SweepDetailSerializer(self.get_queryset().get(pk=sweep.pk)).data


def _axes(asked: dict[str, Any]) -> list[Axis]:
    return [Axis.of(axis["field"], axis["values"]) for axis in asked["axes"]]


def _figure(request: Request) -> Figure:
    return Figure.named(validated(FigureSerializer, request.query_params)["figure"])
