"""Running an older run again, for what its recording did not keep: single jobs and agents."""

from django.db import transaction
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from explorer.api.errors import Conflict
from explorer.jobs.api import JobSerializer
from explorer.jobs.queue import retry, submit
from explorer.runs.finding import find_run
from explorer.runs.models import Rerecording, Run


class RerecordingSerializer(JobSerializer):
    class Meta(JobSerializer.Meta):
        model = Rerecording
        fields = [*JobSerializer.Meta.fields, "differs"]


@extend_schema(request=None, responses=RerecordingSerializer)
@api_view(["GET", "POST"])
def rerecording(request: Request, pk: int) -> Response:
    """The job that records an older run again, with its jobs and agents. POST starts it."""
    run = find_run(pk)
    if request.method == "POST":
        if run.recording.has_agents:
            raise Conflict(f"Run {pk} has recorded its jobs and agents itself.")
        with transaction.atomic():
            Run.objects.select_for_update().only("pk").get(pk=pk)  # two tabs may ask at once
            if run.rerecordings.exists():
                retry(run.rerecordings.all())
            else:
                submit(Rerecording(subject=run))
    if job := run.rerecordings.first():
        return Response(RerecordingSerializer(job).data)
    raise Http404(f"Run {pk} has not been recorded again. POST here to start that.")
