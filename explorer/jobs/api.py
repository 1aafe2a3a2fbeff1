"""Following, cancelling and retrying any kind of job; and the server's health."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from explorer.api.errors import Conflict
from explorer.api.tables import TableListMixin
from explorer.jobs import queue
from explorer.jobs.models import Job, RequestJob, Status, Worker


class JobSerializer(serializers.ModelSerializer[Any]):
    workers = serializers.SerializerMethodField(help_text="How many workers are alive.")

    class Meta:
        model: type[Job] = Job
        fields = [
            *("id", "kind", "status", "stage", "progress", "error"),
            *("created", "started", "finished", "attempt", "workers"),
        ]
        read_only_fields = fields

    def get_workers(self, job: Job) -> int:
        if not hasattr(self, "_workers"):  # one serializer writes all the rows of a list
            self._workers = Worker.objects.alive().count()
        return self._workers


class JobActions(GenericAPIView[Any]):
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Stop it, if it is queued or running."""
        queue.cancel(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Queue it again, if it failed or was cancelled."""
        queue.retry(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)


class JobViewSet(
    JobActions, TableListMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Job]
):
    """Work of every kind that a worker does: runs, explanations, profiles, benchmarks."""

    queryset = Job.objects.all()
    serializer_class = JobSerializer
    filterset_fields = ["status", "kind", "background"]
    ordering_fields = ["id", "created", "status"]
    lookup_value_regex = "[0-9]+"

    def get_queryset(self) -> QuerySet[Job]:
        RequestJob.fail_abandoned()
        return Job.objects.all()

    @extend_schema(responses={(200, "*/*"): bytes, (201, "*/*"): bytes})
    @action(detail=True)
    def reply(self, request: Request, pk: str) -> HttpResponse:
        """The reply, with its own status, to a request that was answered with this job.

        Any route may answer 202 with a job, if its request says `Prefer: respond-async`.
        """
        job = get_object_or_404(RequestJob, pk=pk)
        if job.status != Status.DONE:
            raise Conflict(f"Job {pk} is {job.status}, so it has no reply.")
        return HttpResponse(job.reply, job.reply_type, job.reply_status)


@extend_schema(
    auth=[],
    responses=inline_serializer(
        "Health", {"database": serializers.BooleanField(), "workers": serializers.IntegerField()}
    ),
)
@api_view()
def health(request: Request) -> Response:
    """200 when the database answers, with the number of living workers; otherwise 503."""
    return Response({"database": True, "workers": Worker.objects.alive().count()})
