"""Asking for a report, and downloading it."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.errors import InputError
from explorer.analyses.models import Comparison
from explorer.api.errors import Conflict
from explorer.api.parameters import validated
from explorer.api.tables import attachment
from explorer.jobs.api import JobActions, JobSerializer
from explorer.jobs.models import Status
from explorer.jobs.queue import retry, submit
from explorer.reports.models import VERSION, ReportFile
from explorer.runs.models import Run


class NewReportSerializer(serializers.Serializer[Any]):
    """Give either a finished run or a finished comparison."""

    run = serializers.PrimaryKeyRelatedField(queryset=Run.objects.defer("summary"), required=False)
    comparison = serializers.PrimaryKeyRelatedField(
        queryset=Comparison.objects.defer("tables"), required=False
    )
    remedies = serializers.BooleanField(
        default=True, help_text="Whether a run's report searches for them, by many reruns."
    )


class ReportFileSerializer(JobSerializer):
    run = serializers.IntegerField(source="of_run_id", allow_null=True)
    comparison = serializers.IntegerField(source="of_comparison_id", allow_null=True)

    class Meta(JobSerializer.Meta):
        model = ReportFile
        fields = [*JobSerializer.Meta.fields, "run", "comparison", "remedies"]


class ReportViewSet(JobActions, mixins.RetrieveModelMixin, viewsets.GenericViewSet[ReportFile]):
    """A run or a comparison as one HTML file, which opens without a server."""

    queryset = ReportFile.objects.defer("html")
    serializer_class = ReportFileSerializer
    lookup_value_regex = "[0-9]+"

    @extend_schema(
        request=NewReportSerializer, responses=dict.fromkeys([200, 201], ReportFileSerializer)
    )
    def create(self, request: Request) -> Response:
        """Ask for a report. One that was asked for before is not made again."""
        asked = validated(NewReportSerializer, request.data)
        run, comparison = asked.get("run"), asked.get("comparison")
        if bool(run) == bool(comparison):
            raise InputError("Give either a run or a comparison.")
        _require_done(run or comparison)
        remedies = bool(run and asked["remedies"])
        fields = {"of_run": run, "of_comparison": comparison, "remedies": remedies}
        with transaction.atomic():
            job = self.get_queryset().filter(**fields, version=VERSION).first()
            if job is None:
                submit(job := ReportFile(**fields))
                return Response(ReportFileSerializer(job).data, status=201)
            if retry(job):
                job.refresh_from_db()
        return Response(ReportFileSerializer(job).data)

    @extend_schema(responses={(200, "text/html"): str})
    @action(detail=True)
    def file(self, request: Request, pk: str) -> HttpResponse:
        """The report, as a download."""
        job = self.get_object()
        _require_done(job)
        return attachment(job.html, job.filename, "text/html; charset=utf-8")


def _require_done(job: Any) -> None:
    if job.status != Status.DONE:
        name = f"{job._meta.verbose_name.capitalize()} {job.pk}"
        raise Conflict(f"{name} is {job.status}, so it has no results.")
