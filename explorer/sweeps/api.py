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
from allocator.analysis.sweeps.grid import Grid
from allocator.analysis.sweeps.plan import check_searchable, usual_points
from allocator.analysis.sweeps.suggestions import suggest_fields
from allocator.analysis.sweeps.targets import Target
from allocator.errors import InputError
from allocator.reports import sweep_page
from allocator.scenario.capacity import cluster_total
from allocator.scenario.roles import all_roles, list_members
from explorer.api.deletion import DeletionSerializer, delete_with_dependants, dependants
from explorer.api.parameters import validated
from explorer.api.schema import Page, Typed
from explorer.api.tables import TABLE_PARAMETERS, TableListMixin, attachment, table_response
from explorer.database.faults import retry_after_conflicts
from explorer.runs.api import named_revision
from explorer.runs.serializers import WhichScenarioSerializer
from explorer.scenarios.models import Revision
from explorer.sweeps import queueing
from explorer.sweeps.models import Sweep
from explorer.sweeps.readings import read_results, some_summary
from explorer.sweeps.replies import (
    FigureChoices,
    PointRow,
    SweepResults,
    SweepSuggestions,
    figure_choices,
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
        """Queue a run for each point that has no identical finished one; with a `target`, only
        for those that a search needs, step by step."""
        asked = validated(NewSweepSerializer, request.data)
        sweep = queueing.start(
            named_revision(asked), _axes(asked), asked["seeds"], asked["engine"], asked["target"]
        )
        return Response(self._described(sweep), status=201)

    @extend_schema(request=SizeQuerySerializer, responses=SizeSerializer)
    @action(detail=False, methods=["post"])
    def size(self, request: Request) -> Response:
        """How many points these values and seeds would make. Nothing is started."""
        asked = validated(SizeQuerySerializer, request.data)
        try:
            grid = Grid.of(_axes(asked), 0, asked["seeds"])
            scenario = named_revision(asked).load() if "scenario" in asked else None
            if asked["target"]:
                Target.parse(asked["target"])
                check_searchable(grid)
            warnings = grid_warnings(grid, scenario) if scenario else []
        except InputError as error:
            return Response({"points": None, "problem": str(error), "warnings": []})
        size = {"points": grid.size, "problem": None, "warnings": warnings}
        return Response(size | {"searched": usual_points(grid)} if asked["target"] else size)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the points that are queued or running. Finished ones stay."""
        sweep = self.get_object()
        retry_after_conflicts(lambda: queueing.stop(sweep))
        return Response(self._described(sweep))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Queue again the points that have no result."""
        sweep = self.get_object()
        retry_after_conflicts(lambda: queueing.resume(sweep))
        return Response(self._described(sweep))

    @extend_schema(parameters=[FigureSerializer], responses=Typed(SweepResults))
    @action(detail=True)
    def results(self, request: Request, pk: str) -> Response:
        """One figure at every point, in lists by point: the first field changes slowest, and the
        seed fastest. `best` and `rivals` (not clearly worse) give the first point of a setting.
        `totals` has the cluster's size by setting, for the resources in which they differ.
        A search leaves most points `skipped`, and its totals are those of the other settings."""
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

    @extend_schema(parameters=[FigureSerializer], responses={(200, "text/html"): str})
    @action(detail=True)
    def report(self, request: Request, pk: str) -> HttpResponse:
        """The answer, the settings and the assumptions, as one HTML file."""
        sweep = self.get_object()
        scenario = Revision.objects.defer(*Revision.HEAVY).get(pk=sweep.revision_id).load()
        html = sweep_page(read_results(sweep, _figure(request)), scenario)
        return attachment(html, f"sweep-{sweep.pk}-report.html", "text/html; charset=utf-8")

    @extend_schema(responses=Typed(FigureChoices))
    @action(detail=True)
    def figures(self, request: Request, pk: str) -> Response:
        """The figures to choose from. Names are known once a point has finished."""
        summary = some_summary(self.get_object()) or {}
        resources = summary.get("cluster", {}).get("utilisation", ())
        names = summary.get("roles", ()), summary.get("frameworks", ())
        return Response(figure_choices(resources, *names, summary.get("mode") == "direct"))

    @extend_schema(parameters=[WhichScenarioSerializer], responses=Typed(SweepSuggestions))
    @action(detail=False)
    def suggestions(self, request: Request) -> Response:
        """Fields that are often worth varying, with values to try; the figures that a target may
        name; and the scenario's warnings."""
        revision = named_revision(validated(WhichScenarioSerializer, request.query_params))
        scenario = revision.load()
        frameworks = (member.id for member in list_members(scenario))
        resources, roles = sorted(cluster_total(scenario)), sorted(all_roles(scenario))
        figures = figure_choices(resources, roles, frameworks, scenario.is_direct)
        warnings = [warning["message"] for warning in revision.warnings[:MOST_WARNINGS]]
        return Response(
            {"fields": suggest_fields(scenario), "figures": figures, "warnings": warnings}
        )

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


def _figure(request: Request) -> str | None:
    name: str | None = validated(FigureSerializer, request.query_params)["figure"]
    return name
