"""Starting comparisons and reading them back."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.analysis.changes import DEFAULT_SEEDS, OUTCOME_FIGURES, Change, Scope, worth_showing
from allocator.analysis.effects import find_effects
from allocator.errors import InputError, Problem
from allocator.limits import MAX_COMPARISON_SEEDS
from allocator.scenario.difference import brief
from explorer.analyses.api import replies
from explorer.analyses.models import Comparison, Explanation, Topic
from explorer.analyses.what_ifs import run_in_other_mode, run_of, run_with, run_with_roles
from explorer.api.deletion import DeletionMixin
from explorer.api.errors import Conflict
from explorer.api.listing import LIST_PARAMETERS, listed
from explorer.api.parameters import validated
from explorer.api.schema import Page, Typed, TypedField
from explorer.api.tables import TABLE_PARAMETERS, TableListMixin, table_response, wants_csv
from explorer.jobs.api import JobActions, JobSerializer
from explorer.jobs.models import Status
from explorer.jobs.queue import submit
from explorer.runs.models import Run
from explorer.scenarios.api import author, find_revision
from explorer.scenarios.models import Revision, Scenario
from explorer.scenarios.serializers import field_changes

SIDES = ("before", "after")
COMPARISONS = Comparison.objects.select_related(
    *(f"{side}__revision__scenario" for side in SIDES)
).defer(
    "tables",
    *(f"{side}__summary" for side in SIDES),
    *(f"{side}__revision__{field}" for side in SIDES for field in (*Revision.HEAVY, "warnings")),
)
EFFECTS = {"better": "gains", "worse": "loses"}
BRIEF = OpenApiParameter("brief", bool, description="Leaves out figures that say nothing here.")
SCOPE = OpenApiParameter("scope", enum=["cluster", "role", "framework"])


class ComparedRunSerializer(serializers.ModelSerializer[Run]):
    scenario = serializers.IntegerField(source="revision.scenario_id")
    scenario_name = serializers.CharField(source="revision.scenario.name")
    revision = serializers.IntegerField(source="revision.number")
    changes = field_changes()
    changes_in_words = serializers.CharField()

    class Meta:
        model = Run
        fields = [
            *("id", "scenario", "scenario_name", "revision", "seed", "engine", "rounds"),
            *("changes", "note", "changes_in_words", "kept_as"),
        ]


class ComparisonSerializer(JobSerializer):
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    before = ComparedRunSerializer()
    after = ComparedRunSerializer()
    heading = serializers.CharField(help_text="What differs, in words.")
    outdated = serializers.BooleanField(
        help_text="Whether an earlier version made it, with another rule for who loses."
    )
    result = TypedField(replies.ComparisonResult, allow_null=True)

    class Meta(JobSerializer.Meta):
        model = Comparison
        fields = [*JobSerializer.Meta.fields, "url", *SIDES, "seeds", "sentence", "result"]
        fields += ["heading", "outdated"]


class RoleChangeSerializer(serializers.Serializer[Any]):
    role = serializers.CharField()
    weight = serializers.FloatField(required=False)
    guarantees = serializers.CharField(required=False, allow_blank=True)
    limits = serializers.CharField(required=False, allow_blank=True)


def _one_of(rows: QuerySet[Any]) -> Any:
    return serializers.PrimaryKeyRelatedField(queryset=rows, required=False)


class NewComparisonSerializer(serializers.Serializer[Any]):
    """Give before_run and after_run; or scenario, before and after (numbers of revisions); or run
    and either changes or other_mode; or explanation and remedy (its place, from 0).
    The last three make a new run."""

    before_run = _one_of(Run.objects.defer("summary"))
    after_run = _one_of(Run.objects.defer("summary"))
    scenario = _one_of(Scenario.objects.all())
    before = serializers.IntegerField(required=False, min_value=1)
    after = serializers.IntegerField(required=False, min_value=1)
    run = _one_of(Run.objects.defer("summary"))
    changes = RoleChangeSerializer(many=True, required=False, allow_empty=False)
    explanation = _one_of(Explanation.objects.filter(topic=Topic.REMEDIES, result__isnull=False))
    remedy = serializers.IntegerField(required=False, min_value=0)
    other_mode = serializers.BooleanField(
        default=False, help_text="With `run`: compare offers with direct scheduling."
    )
    change = serializers.CharField(
        required=False, trim_whitespace=False, help_text="In place of `remedy`: its `change`."
    )
    round = serializers.IntegerField(
        default=None, min_value=1, help_text="Whose settings `changes` replace; or the last."
    )
    keep = serializers.BooleanField(
        default=True,
        help_text="Whether a what-if or a remedy is saved as a revision. If false, it is only "
        "the new run's `changes`, until runs/ID/keep/.",
    )
    seeds = serializers.IntegerField(
        default=DEFAULT_SEEDS, min_value=2, max_value=MAX_COMPARISON_SEEDS
    )


def _chosen_remedy(asked: dict[str, Any]) -> dict[str, Any]:
    """Places shift while the search goes on, so until it ends a remedy goes by its words."""
    explanation = asked["explanation"]
    remedies: list[dict[str, Any]] = explanation.result["remedies"]
    if "change" in asked:
        named = [remedy for remedy in remedies if remedy["change"] == asked["change"]]
        if not named:
            raise InputError(Problem("It has no such remedy.", field="change"))
        return named[0]
    if explanation.status != Status.DONE:
        raise InputError(Problem("It has not finished. Give `change`.", field="explanation"))
    if asked["remedy"] >= len(remedies):
        raise InputError(Problem(f"It has {len(remedies)} remedies.", field="remedy"))
    return remedies[int(asked["remedy"])]


def _runs_to_compare(asked: dict[str, Any], who: str) -> tuple[Run, Run]:
    match asked:
        case {"before_run": before, "after_run": after}:
            return before, after
        case {"scenario": scenario, "before": before, "after": after}:
            old, new = find_revision(scenario, before), find_revision(scenario, after)
            return run_of(old), run_of(new)
        case {"run": run, "other_mode": True}:
            return run, run_in_other_mode(run, who, asked["keep"])
        case {"run": run, "changes": changes}:
            return run, run_with_roles(run, changes, asked["round"], who, asked["keep"])
        case {"explanation": explanation} if asked.keys() & {"remedy", "change"}:
            run, remedy = explanation.subject, _chosen_remedy(asked)
            return run, run_with(run, remedy["edits"], remedy["change"], who, asked["keep"])
    raise InputError(
        "Give before_run and after_run; or scenario, before and after; or run and changes; "
        "or explanation and remedy."
    )


class ComparisonViewSet(
    JobActions,
    TableListMixin,
    DeletionMixin,
    mixins.RetrieveModelMixin,
    viewsets.GenericViewSet[Comparison],
):
    """The scenarios of two runs, run again on paired seeds."""

    queryset = COMPARISONS
    serializer_class = ComparisonSerializer
    lookup_value_regex = "[0-9]+"
    filterset_fields = ["status", *SIDES]
    search_fields = ["sentence", *(f"{side}__revision__scenario__name" for side in SIDES)]
    ordering_fields = ["id", "created", "status"]

    @extend_schema(request=NewComparisonSerializer, responses={201: ComparisonSerializer})
    def create(self, request: Request) -> Response:
        asked = validated(NewComparisonSerializer, request.data)
        before, after = _runs_to_compare(asked, author(request))
        submit(job := Comparison(before=before, after=after, seeds=asked["seeds"]))
        return Response(ComparisonSerializer(COMPARISONS.get(pk=job.pk)).data, status=201)

    @extend_schema(parameters=LIST_PARAMETERS, responses=Typed(Page[replies.DifferenceRow]))
    @action(detail=True, filter_backends=[])
    def differences(self, request: Request, pk: str) -> HttpResponse:
        """The fields in which the two scenarios differ. Long values are whole only in CSV."""
        rows = self._table("differences")
        if not wants_csv(request):
            rows = [{k: None if v is None else brief(v) for k, v in row.items()} for row in rows]
        return listed(request, rows, "differences")

    @extend_schema(parameters=[*LIST_PARAMETERS, SCOPE, BRIEF], responses=Typed(Page[Change]))
    @action(detail=True, filter_backends=[])
    def changes(self, request: Request, pk: str) -> HttpResponse:
        """One row for each figure, with its interval and verdict."""
        rows = self._changes(request.query_params.get("scope"))
        if request.query_params.get("brief") == "true" and not wants_csv(request):
            rows = [asdict(change) for change in worth_showing([Change(**row) for row in rows])]
        return listed(request, rows, "changes")

    @extend_schema(
        parameters=[*LIST_PARAMETERS, SCOPE], responses=Typed(Page[replies.OutcomeChangeRow])
    )
    @action(detail=True, filter_backends=[])
    def outcomes(self, request: Request, pk: str) -> HttpResponse:
        """One row for each framework, or each role, with those that gain or lose most first."""
        scope: Scope = "role" if request.query_params.get("scope") == "role" else "framework"
        return listed(request, _side_by_side(self._changes(scope), scope), f"{scope}-changes")

    @extend_schema(parameters=TABLE_PARAMETERS, responses=Typed(Page[replies.RequestRow]))
    @action(detail=True, filter_backends=[])
    def requests(self, request: Request, pk: str) -> HttpResponse:
        """What to send to a Mesos master, in order, for the changed quota and weights."""
        return table_response(request, self._table("requests"), "requests")

    def _table(self, name: str) -> list[dict[str, Any]]:
        job = self.get_object()
        if job.status != Status.DONE:
            raise Conflict(f"Comparison {job.pk} is {job.status}, so it has no results.")
        job.after.leave_web_process_if_large()
        job.before.leave_web_process_if_large()
        return list(job.tables[name])

    def _changes(self, scope: str | None) -> list[dict[str, Any]]:
        return [row for row in self._table("changes") if scope in (None, row["scope"])]


def _side_by_side(changes: list[dict[str, Any]], scope: Scope) -> list[dict[str, Any]]:
    effects = find_effects((Change(**change) for change in changes), scope)
    by_name: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict, {one: {} for one in effects})
    for change in changes:
        by_name[change["name"]][change["figure"]] = change
    return [
        {"name": name}
        | {
            f"{figure}_{part}": figures.get(figure, {}).get(part)
            for figure in OUTCOME_FIGURES
            for part in replies.OUTCOME_PARTS
        }
        | {"effect": EFFECTS[effects[name].verdict] if name in effects else None}
        for name, figures in by_name.items()
    ]
