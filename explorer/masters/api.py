"""Reading a master's log and metrics, and what they show."""

from dataclasses import asdict
from typing import Any

from django.db.models import F
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.errors import InputError, Problem
from allocator.importers.master import from_master, read_evidence
from allocator.importers.master.summary import (
    MasterFrameworkRow,
    MasterSummary,
    framework_rows,
    summarise,
)
from explorer.api.deletion import DeletionMixin
from explorer.api.listing import LIST_PARAMETERS, listed
from explorer.api.schema import Page, Typed
from explorer.api.tables import TableListMixin
from explorer.api.uploads import uploaded_files
from explorer.jobs.offloading import request_progress
from explorer.masters.models import MasterReport

NOT_OF_A_MASTER = "This is neither a Mesos master's log nor its /metrics/snapshot."

REPORTS = MasterReport.objects.defer("evidence").annotate(
    scenario=F("revision__scenario"), revision_number=F("revision__number")
)


class MasterReportSerializer(serializers.ModelSerializer[MasterReport]):
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    scenario = serializers.IntegerField(allow_null=True, help_text="That got its measurements.")
    revision = serializers.IntegerField(source="revision_number", allow_null=True)

    class Meta:
        model = MasterReport
        fields = ["id", "url", "name", "created", "headline", "scenario", "revision"]


class MasterFilesSerializer(serializers.Serializer[Any]):
    file = serializers.ListField(child=serializers.FileField())


class MasterReportViewSet(
    TableListMixin, DeletionMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[MasterReport]
):
    """The figures of a master's log and metrics."""

    queryset = REPORTS
    serializer_class = MasterReportSerializer
    lookup_value_regex = "[0-9]+"
    search_fields = ["name", "headline"]
    ordering_fields = ["id", "created", "name"]

    def filter_queryset(self, queryset: Any) -> Any:
        # On one report's routes, `search` and `ordering` are for its rows.
        return super().filter_queryset(queryset) if self.action == "list" else queryset

    @extend_schema(
        request={"multipart/form-data": MasterFilesSerializer},
        responses={201: MasterReportSerializer},
    )
    def create(self, request: Request) -> Response:
        """Read one master's logs and metrics, in any order. Only figures are stored."""
        files = uploaded_files(request)
        if others := [
            n for (n, _), ours in zip(files, from_master(files), strict=True) if not ours
        ]:
            raise InputError(*(Problem(NOT_OF_A_MASTER, name) for name in others))
        report = MasterReport()
        report.store(read_evidence(files, request_progress.stage("Reading")))
        return Response(self.get_serializer(REPORTS.get(pk=report.pk)).data, status=201)

    @extend_schema(responses=Typed(MasterSummary))
    @action(detail=True)
    def summary(self, request: Request, pk: str) -> Response:
        """Round times, backlog and findings, and a log's course over time."""
        return Response(asdict(summarise(self.get_object().load())))

    @extend_schema(
        parameters=LIST_PARAMETERS, responses=Typed(Page[MasterFrameworkRow]), filters=False
    )
    @action(detail=True)
    def frameworks(self, request: Request, pk: str) -> HttpResponse:
        """Each framework's offers, declines, revives and refusals, worst first."""
        rows = framework_rows(self.get_object().load())
        return listed(request, [vars(row) for row in rows], "frameworks")
