"""Starting runs and reading them back."""

from typing import Any

import django_filters
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.errors import InputError, Problem
from allocator.scenario.footprint import check_runnable
from explorer.api.deletion import DeletionMixin
from explorer.api.errors import Conflict
from explorer.api.parameters import validated
from explorer.api.tables import TableListMixin
from explorer.jobs.api import JobActions
from explorer.jobs.queue import submit
from explorer.runs.models import Run
from explorer.runs.serializers import NewRunSerializer, RunDetailSerializer, RunSerializer
from explorer.scenarios import editing
from explorer.scenarios.api import author, find_revision
from explorer.scenarios.models import Revision, Scenario
from explorer.scenarios.serializers import RevisionDetailSerializer

QUICK_TO_LOAD = 500_000  # characters

RUNS = Run.objects.annotate(
    scenario=F("revision__scenario"),
    scenario_name=F("revision__scenario__name"),
    revision_number=F("revision__number"),
)


class RunFilter(django_filters.FilterSet):  # type: ignore[misc]
    scenario = django_filters.NumberFilter("revision__scenario")
    revision = django_filters.NumberFilter("revision__number")

    class Meta:
        model = Run
        fields = ["status", "engine", "seed", "profile", "background"]


def named_revision(asked: dict[str, Any]) -> Revision:
    """The one that a request's `scenario` and `revision` name."""
    scenario = Scenario.objects.filter(pk=asked["scenario"]).first()
    if scenario is None:
        raise InputError(Problem(f"There is no scenario {asked['scenario']}.", field="scenario"))
    return find_revision(scenario, asked.get("revision"))


def start(run: Run) -> Response:
    submit(run)
    return Response(RunDetailSerializer(RUNS.get(pk=run.pk)).data, status=201)


@extend_schema_view(
    retrieve=extend_schema(
        parameters=[OpenApiParameter("summary", bool, description="false leaves it out.")]
    )
)
class RunViewSet(
    JobActions,
    TableListMixin,
    DeletionMixin,
    mixins.RetrieveModelMixin,
    viewsets.GenericViewSet[Run],
):
    """A simulation of one revision of a scenario."""

    queryset = RUNS
    lookup_value_regex = "[0-9]+"
    filterset_class = RunFilter
    search_fields = ["scenario_name"]
    ordering_fields = [
        *("id", "created", "started", "finished", "status", "scenario_name", "revision"),
        *("seed", "engine", "rounds", "offers"),
    ]

    @property
    def shows_summary(self) -> bool:
        return self.action == "retrieve" and self.request.GET.get("summary") != "false"

    def get_queryset(self) -> QuerySet[Run]:
        if not self.shows_summary:
            return RUNS.defer("summary")
        if pk := self.kwargs.get("pk"):
            get_object_or_404(Run.objects.only("pk"), pk=pk).leave_web_process_if_large()
        return RUNS.all()

    def get_serializer_class(self) -> type[RunSerializer]:
        return RunDetailSerializer if self.shows_summary else RunSerializer

    @extend_schema(request=NewRunSerializer, responses={201: RunDetailSerializer})
    def create(self, request: Request) -> Response:
        """Queue a run. With `profile`, it is done only once its profiles are stored too."""
        asked = validated(NewRunSerializer, request.data)
        revision, changes = named_revision(asked), asked.get("changes")
        run = Run.of(revision, asked["seed"], asked["engine"], changes, profile=asked["profile"])
        if run.changes or revision.characters < QUICK_TO_LOAD:
            check_runnable(run.load())  # refused now, not by the worker
        return start(run)

    @extend_schema(request=None, responses={201: RevisionDetailSerializer})
    @action(detail=True, methods=["post"])
    def keep(self, request: Request, pk: str) -> Response:
        """Save the run's revision, with the run's changes, as the scenario's next revision.

        Asking again gives the same revision.
        """
        run = self.get_object()
        if not run.changes:
            raise Conflict(f"Run {run.pk} has no changes of its own to keep.")
        if run.kept_as:
            revision = find_revision(run.revision.scenario, run.kept_as)
        else:
            revision = editing.change(run.revision, run.changes, run.note, author(request))
            Run.objects.filter(pk=run.pk).update(kept_as=revision.number)
        return Response(RevisionDetailSerializer(revision).data, status=201)
