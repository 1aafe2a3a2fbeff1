"""Could this framework launch so many more tasks of this size?"""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.analysis import with_more_tasks
from allocator.analysis.questions import job_to_explain
from allocator.limits import MAX_TASKS
from explorer.analyses.findings import tab_address
from explorer.analyses.what_ifs import run_fork
from explorer.api.parameters import validated
from explorer.scenarios.api import author, find_revision
from explorer.scenarios.models import Scenario

TESTS = serializers.DictField(child=serializers.CharField(allow_blank=True))


class QuestionSerializer(serializers.Serializer[Any]):
    scenario = serializers.PrimaryKeyRelatedField(queryset=Scenario.objects.all())
    revision = serializers.IntegerField(default=None, min_value=1, help_text="Or the latest.")
    framework = serializers.CharField(trim_whitespace=False)
    count = serializers.IntegerField(min_value=1, max_value=MAX_TASKS)
    resources = serializers.CharField(help_text='Of one task, such as "cpus:1;mem:512".')
    role = serializers.CharField(required=False, help_text="By default, the framework's first.")
    # The rest are as in a scenario, which checks them.
    gang = serializers.IntegerField(required=False)
    priority = serializers.IntegerField(required=False)
    arrival = serializers.CharField(required=False)
    duration = serializers.CharField(required=False)
    estimate = serializers.CharField(required=False)
    accepts = serializers.CharField(required=False)
    disk = serializers.CharField(required=False)
    max_per = serializers.DictField(child=serializers.IntegerField(), required=False)
    constraints = serializers.ListField(child=serializers.ListField(child=TESTS), required=False)
    executor = serializers.CharField(required=False, help_text="Replaces the framework's own.")


class AskedSerializer(serializers.Serializer[Any]):
    run = serializers.IntegerField()
    scenario = serializers.IntegerField(help_text="The fork.")
    url = serializers.CharField(help_text="The run's why tab.")


@extend_schema(request=QuestionSerializer, responses={201: AskedSerializer})
@api_view(["POST"])
def ask(request: Request) -> Response:
    """Run a fork of the scenario in which a framework has more tasks."""
    tasks = validated(QuestionSerializer, request.data)
    revision = find_revision(tasks.pop("scenario"), tasks.pop("revision"))
    asked, framework = with_more_tasks(revision.load(), **tasks)
    run = run_fork(revision, asked, author(request))
    job = job_to_explain(asked, framework)
    url = tab_address(run, {"tab": "why", "framework": framework, "job": job})
    return Response({"run": run.pk, "scenario": run.revision.scenario_id, "url": url}, status=201)
