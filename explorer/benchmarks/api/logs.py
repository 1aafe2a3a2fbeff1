"""Importing Mesos benchmark logs, and reading them side by side."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.benchmarks.logs import LogComparison, Measurement, UnreadDuration
from explorer.api.deletion import DeletionMixin
from explorer.api.parameters import validated
from explorer.api.schema import Page, Typed, TypedField
from explorer.api.tables import TABLE_PARAMETERS, TableListMixin, table_response
from explorer.api.uploads import uploaded_files
from explorer.benchmarks.api import reply_types as types
from explorer.benchmarks.logs import (
    chart_rows,
    load_comparison,
    settings_of,
    store_logs,
    table_rows,
)
from explorer.benchmarks.models import BenchmarkLog
from explorer.database.packing import is_large
from explorer.jobs.offloading import leave_web_process


class BenchmarkLogSerializer(serializers.ModelSerializer[BenchmarkLog]):
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    warnings = TypedField(list[str])

    class Meta:
        model = BenchmarkLog
        fields = ["id", "url", "name", "created", "timings", "finding", "warnings"]


class NewBenchmarkLogSerializer(serializers.Serializer[Any]):
    """Either `text`, or one or more multipart `file` parts."""

    name = serializers.CharField(default="", allow_blank=True, max_length=200)
    text = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    file = serializers.FileField(required=False, allow_empty_file=True)


class LogViewSerializer(serializers.Serializer[Any]):
    comparison = serializers.IntegerField(default=1, min_value=1)
    baseline = serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, help_text="The series to put first."
    )
    setting = serializers.CharField(default=None, allow_blank=True, help_text="For the chart.")
    search = serializers.CharField(default="", allow_blank=True, help_text="For the rows.")


class BenchmarkLogViewSet(
    TableListMixin, DeletionMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[BenchmarkLog]
):
    """The timings that Mesos's own benchmarks printed."""

    queryset = BenchmarkLog.objects.all()
    serializer_class = BenchmarkLogSerializer
    lookup_value_regex = "[0-9]+"
    search_fields = ["name", "finding"]
    ordering_fields = ["id", "created", "name", "timings"]

    def get_queryset(self) -> QuerySet[BenchmarkLog]:
        return super().get_queryset().defer(*BenchmarkLog.HEAVY)

    def get_object(self) -> BenchmarkLog:
        log: BenchmarkLog = super().get_object()
        if self.action != "retrieve" and is_large(log, *BenchmarkLog.HEAVY):
            leave_web_process(f"benchmark log {log.pk}")
        return log

    def filter_queryset(self, queryset: Any) -> Any:
        # On a single log's routes, `search` is for its rows.
        return queryset if self.detail else super().filter_queryset(queryset)

    @extend_schema(request=NewBenchmarkLogSerializer, responses={201: BenchmarkLogSerializer})
    def create(self, request: Request) -> Response:
        """Read a log. Several files of one series each are compared with the first."""
        asked = validated(NewBenchmarkLogSerializer, request.data)
        if "file" in asked:
            log = store_logs(asked["name"], uploaded_files(request))
        else:
            name = asked["name"] or "Pasted log"
            log = store_logs(name, [(name, asked["text"].encode())])
        return Response(self.get_serializer(log).data, status=201)

    @extend_schema(parameters=TABLE_PARAMETERS, responses=Typed(Page[Measurement]))
    @action(detail=True)
    def measurements(self, request: Request, pk: str) -> HttpResponse:
        """Every timing, as `bench-log --json` prints them."""
        log = self.get_object()
        return table_response(request, log.measurements, log.name)

    @extend_schema(parameters=TABLE_PARAMETERS, responses=Typed(Page[UnreadDuration]))
    @action(detail=True)
    def unread(self, request: Request, pk: str) -> HttpResponse:
        """Durations that were left out, because no benchmark's line states them."""
        log = self.get_object()
        return table_response(request, log.unread, f"{log.name} unread")

    @extend_schema(parameters=[LogViewSerializer], responses=Typed(types.LogOutline))
    @action(detail=True)
    def comparison(self, request: Request, pk: str) -> Response:
        """One comparison's series and findings, and the rows to chart for one of its settings."""
        log, comparison, asked = self._view(request)
        described = {key: getattr(comparison, key) for key in ("title", "series", "findings")}
        settings = settings_of(comparison)
        setting = settings[0] if asked["setting"] is None else asked["setting"]
        chart = {"settings": settings, "setting": setting, "chart": chart_rows(comparison, setting)}
        return Response(described | chart | {"comparisons": len(log.comparisons)})

    @extend_schema(
        parameters=[LogViewSerializer, *TABLE_PARAMETERS], responses=Typed(Page[types.LogStep])
    )
    @action(detail=True)
    def rows(self, request: Request, pk: str) -> HttpResponse:
        """One comparison's steps, with each series' time and its ratio to the first series."""
        log, comparison, asked = self._view(request)
        return table_response(request, table_rows(comparison, asked["search"]), log.name)

    def _view(self, request: Request) -> tuple[BenchmarkLog, LogComparison, dict[str, Any]]:
        log, asked = self.get_object(), validated(LogViewSerializer, request.query_params)
        if asked["comparison"] > len(log.comparisons):
            raise Http404(f"This log has no comparison {asked['comparison']}.")
        return log, load_comparison(log, asked["comparison"], asked["baseline"]), asked
