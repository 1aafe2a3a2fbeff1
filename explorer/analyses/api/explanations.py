"""Asking why a framework waits in a run, and reading the answers."""

from collections import Counter
from typing import Any

from django.db import transaction
from django.db.models import F
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.analysis import Turn
from allocator.analysis.causes import DESCRIPTIONS
from allocator.analysis.longest_waits import round_of_arrival
from allocator.analysis.verdicts import AgentVerdict
from allocator.errors import InputError, Problem
from allocator.scenario.phrases import did_you_mean
from explorer.analyses.api import replies
from explorer.analyses.findings import run_findings
from explorer.analyses.models import VERSION, Explanation, Topic
from explorer.api.errors import Conflict
from explorer.api.listing import LIST_PARAMETERS, listed
from explorer.api.parameters import validated
from explorer.api.schema import Page, Typed, TypedField
from explorer.api.tables import CSV_PARAMETER, csv_response, wants_csv
from explorer.jobs.api import JobActions, JobSerializer
from explorer.jobs.models import Status
from explorer.jobs.queue import cancel, retry, submit
from explorer.runs.finding import find_run
from explorer.runs.models import Run


class RoundSerializer(serializers.Serializer[Any]):
    round = serializers.IntegerField(required=False, min_value=1, help_text="By default, the last.")


class InquirySerializer(RoundSerializer):
    topic = serializers.ChoiceField(Topic.choices, default=Topic.CAUSE.value)
    framework = serializers.CharField(
        required=False, trim_whitespace=False, help_text="By default, the one that starves longest."
    )
    job = serializers.IntegerField(
        source="job_number",
        default=None,
        min_value=1,
        max_value=2**31 - 1,
        help_text="By default, the framework's oldest. With it, the default round is its arrival.",
    )
    agent = serializers.CharField(default="", trim_whitespace=False, help_text="For `order`.")


class ExplanationSerializer(JobSerializer):
    run = serializers.IntegerField(source="subject_id")
    job = serializers.IntegerField(source="job_number", allow_null=True)
    result = TypedField(
        replies.CauseResult | replies.RemediesResult | replies.OrderResult,
        allow_null=True,
        help_text="By topic. While remedies are searched for, those so far.",
    )
    outdated = serializers.BooleanField(
        help_text="Whether an earlier version answered it, which tried remedies on one seed only."
    )
    causes = serializers.SerializerMethodField(help_text="Each cause's label, meaning and colour.")
    searched = serializers.SerializerMethodField(help_text="Whether remedies were asked for.")

    class Meta(JobSerializer.Meta):
        model = Explanation
        fields = [
            *JobSerializer.Meta.fields,
            *("run", "topic", "framework", "round", "agent", "result", "causes", "searched"),
            *("outdated", "job"),
        ]

    def get_causes(self, job: Explanation) -> dict[str, replies.CauseWords]:
        return {
            cause.value: {"label": each.label, "meaning": each.meaning, "colour": each.colour}
            for cause, each in DESCRIPTIONS[(job.result or {}).get("mode", "offers")].items()
        }

    def get_searched(self, job: Explanation) -> bool:
        same = Explanation.objects.filter(job_number=job.job_number).filter(
            subject=job.subject_id, framework=job.framework, round=job.round, version=VERSION
        )
        ended_early = [Status.FAILED, Status.CANCELLED]
        return same.filter(topic=Topic.REMEDIES).exclude(status__in=ended_early).exists()


class ExplanationViewSet(
    JobActions, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Explanation]
):
    """A question about one round of a run, and its answer once a worker has repeated the run."""

    queryset = Explanation.objects.select_related("subject").defer("rows", "subject__summary")
    serializer_class = ExplanationSerializer
    lookup_value_regex = "[0-9]+"

    @extend_schema(
        parameters=[*LIST_PARAMETERS, OpenApiParameter("cause"), OpenApiParameter("agent")],
        responses=Typed(Page[AgentVerdict]),
    )
    @action(detail=True, filter_backends=[])
    def agents(self, request: Request, pk: str) -> HttpResponse:
        """Each agent's cause and verdict, closest misses first."""
        rows = self._rows(Topic.CAUSE)
        for column in request.query_params.keys() & {"cause", "agent"}:
            rows = [row for row in rows if row[column] == request.query_params[column]]
        return listed(request, rows, "agents-by-cause")

    @extend_schema(parameters=LIST_PARAMETERS, responses=Typed(Page[Turn]))
    @action(detail=True, filter_backends=[])
    def order(self, request: Request, pk: str) -> HttpResponse:
        """Every framework's turn at the agent, and what it was offered."""
        return listed(request, self._rows(Topic.ORDER), "offer-order")

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def leave(self, request: Request, pk: str) -> Response:
        """Stop waiting for the answer. Once all who asked have left, the job is cancelled."""
        row = Explanation.objects.filter(pk=self.get_object().pk)
        with transaction.atomic():
            row.update(askers=F("askers") - 1)
            cancel(row.filter(askers__lte=0))
        return Response(self.get_serializer(self.get_object()).data)

    def _rows(self, topic: Topic) -> list[dict[str, Any]]:
        job = self.get_object()
        if job.topic != topic or job.status != Status.DONE:
            raise Conflict(f"Only a finished explanation with the topic {topic} has this table.")
        job.subject.leave_web_process_if_large()
        return list(job.rows)


@extend_schema(
    request=InquirySerializer, responses=dict.fromkeys([200, 201], ExplanationSerializer)
)
@api_view(["POST"])
def inquire(request: Request, pk: int) -> Response:
    """Ask for a cause, remedies or an offer order. What was asked before is not run again."""
    run, asked = find_run(pk), validated(InquirySerializer, request.data)
    if asked["job_number"] and "framework" not in asked:
        raise InputError(Problem("Jobs are numbered by framework, so give one.", field="framework"))
    if asked["job_number"] and "round" not in asked:
        asked["round"] = round_of_arrival(run.recording, asked["framework"], asked["job_number"])
    asked["round"] = _round(run, asked)
    asked["framework"] = _framework(run, asked.get("framework"), asked["round"])
    if (asked["topic"] == Topic.ORDER) != bool(asked["agent"]):
        raise InputError(
            Problem("Give an agent with the topic order, and only then.", field="agent")
        )
    with transaction.atomic():
        job = run.explanations.defer("rows").filter(**asked, version=VERSION).first()
        if job is None:
            submit(job := Explanation(subject=run, **asked))
            return Response(ExplanationSerializer(job).data, status=201)
        # Whoever comes after everyone has left, or after Cancel, is alone.
        if job.status != Status.DONE:
            askers = F("askers") + 1 if job.active else 1
            Explanation.objects.filter(pk=job.pk).update(askers=askers)
        if retry(job):
            job.refresh_from_db()
    return Response(ExplanationSerializer(job).data)


@extend_schema(
    parameters=[*LIST_PARAMETERS, RoundSerializer], responses=Typed(Page[replies.WaitingRow])
)
@api_view()
def waiting(request: Request, pk: int) -> HttpResponse:
    """Each framework's pending tasks at the end of a round, most first."""
    run = find_run(pk)
    pending = _pending(run, _round(run, validated(RoundSerializer, request.query_params)))
    rows = [{"framework": name, "pending": count} for name, count in pending.most_common()]
    return listed(request, rows, "waiting")


@extend_schema(parameters=[CSV_PARAMETER], responses=Typed(replies.FindingList))
@api_view()
def findings(request: Request, pk: int) -> HttpResponse:
    """What matters in a finished run, most important first."""
    found = run_findings(find_run(pk))
    return csv_response(found, "findings") if wants_csv(request) else Response({"findings": found})


def _round(run: Run, asked: dict[str, Any]) -> int:
    rounds = run.recording.rounds
    if asked.get("round", rounds) > rounds:
        raise InputError(Problem(f"The run has {rounds:,} rounds.", field="round"))
    return int(asked.get("round", rounds))


def _pending(run: Run, round: int) -> Counter[str]:
    pending: Counter[str] = Counter()
    for state in run.recording.frameworks_at(round):
        pending[state.framework] += state.pending
    return pending


def _framework(run: Run, name: str | None, round: int) -> str:
    known = run.recording.frameworks
    if name and name not in known:
        message = f'The run has no framework "{name}".{did_you_mean(name, known)}'
        raise InputError(Problem(message, field="framework"))
    return name or _most_in_need(run, round)


def _most_in_need(run: Run, round: int) -> str:
    if not run.recording.frameworks:
        raise InputError(Problem("The run has no frameworks.", field="framework"))
    starved = [
        episode.subject
        for episode in run.recording.episodes()
        if episode.kind == "starved" and episode.first_round <= round <= episode.last_round
    ]
    waiting = [name for name, _ in _pending(run, round).most_common(1)]
    return [*starved, *waiting, *run.recording.frameworks][0]
