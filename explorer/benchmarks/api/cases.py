"""The case studies, and their runs."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.benchmarks.cases import STUDIES, Study, StudyFindings
from explorer.api.deletion import DeletionMixin
from explorer.api.parameters import validated
from explorer.api.schema import Typed, TypedField
from explorer.api.tables import TableListMixin
from explorer.benchmarks.api import reply_types as types
from explorer.benchmarks.models import CaseRun
from explorer.jobs.api import JobActions, JobSerializer
from explorer.jobs.queue import submit


def describe(study: Study) -> dict[str, Any]:
    own = types.StudyDescription.__annotations__.keys() - {"url"}
    return {name: getattr(study, name) for name in sorted(own)} | {
        "reported": asdict(study.reported),
        "url": reverse("case-study", args=[study.slug]),
    }


class CaseRunSerializer(JobSerializer):
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    hardware = TypedField(dict[str, str], allow_null=True)

    class Meta(JobSerializer.Meta):
        model = CaseRun
        fields = [
            *JobSerializer.Meta.fields,
            *("url", "study", "version", "hardware", "slow_profile", "fast_profile"),
        ]


class CaseRunDetailSerializer(CaseRunSerializer):
    findings = TypedField(StudyFindings, allow_null=True)

    class Meta(CaseRunSerializer.Meta):
        fields = [*CaseRunSerializer.Meta.fields, "findings"]


class NewCaseRunSerializer(serializers.Serializer[Any]):
    study = serializers.ChoiceField(list(STUDIES))


class CaseRunViewSet(
    JobActions,
    TableListMixin,
    DeletionMixin,
    mixins.RetrieveModelMixin,
    viewsets.GenericViewSet[CaseRun],
):
    """A case study's slow and fast implementations, timed and profiled by a worker."""

    queryset = CaseRun.objects.all()
    lookup_value_regex = "[0-9]+"
    filterset_fields = ["study", "status"]
    ordering_fields = ["id", "created", "status", "study"]

    def get_queryset(self) -> QuerySet[CaseRun]:
        runs = super().get_queryset()
        return runs.defer("findings") if self.action == "list" else runs

    def get_serializer_class(self) -> type[CaseRunSerializer]:
        return CaseRunSerializer if self.action == "list" else CaseRunDetailSerializer

    @extend_schema(request=NewCaseRunSerializer, responses={201: CaseRunDetailSerializer})
    def create(self, request: Request) -> Response:
        """Queue a case study."""
        run = CaseRun(exclusive=True, **validated(NewCaseRunSerializer, request.data))
        submit(run)
        return Response(self.get_serializer(run).data, status=201)


@extend_schema(responses=Typed(types.StudyList))
@api_view()
def list_studies(request: Request) -> Response:
    """The case studies: each one's problem, ticket and reported figures."""
    return Response({"count": len(STUDIES), "results": list(map(describe, STUDIES.values()))})
