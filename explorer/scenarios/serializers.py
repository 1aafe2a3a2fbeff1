"""The shapes of the scenario routes."""

from dataclasses import dataclass
from typing import Any, NotRequired

from drf_spectacular.utils import extend_schema_field
from pydantic import ConfigDict, JsonValue, with_config
from rest_framework import serializers
from typing_extensions import TypedDict

from allocator.importers.master.summary import MasterFrameworkRow, MasterSummary
from allocator.importers.options import CHOICES, TIME_OPTIONS
from explorer.api.schema import ProblemSerializer, TypedField
from explorer.masters.models import MasterReport
from explorer.scenarios.models import Revision, Scenario


def scenario_text(**options: Any) -> serializers.CharField:
    field = serializers.CharField(trim_whitespace=False, allow_blank=True, **options)
    field.validators = []  # the scenario's reader reports a bad character with its line
    return field


@extend_schema_field(TypedField(dict[str, JsonValue]))
class FieldChanges(serializers.DictField):
    """New values of any type, by field path."""


def field_changes() -> FieldChanges:
    return FieldChanges(
        required=False, help_text='New values by field path, as in {"roles.prod.weight": 3}.'
    )


class RevisionSerializer(serializers.ModelSerializer[Revision]):
    counts = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = Revision
        fields = ["id", "scenario", "number", "note", "author", "created", "counts"]


class RevisionDetailSerializer(RevisionSerializer):
    warnings = ProblemSerializer(many=True)

    class Meta(RevisionSerializer.Meta):
        fields = [*RevisionSerializer.Meta.fields, "warnings"]


class SavedRevisionSerializer(RevisionDetailSerializer):
    merged = serializers.BooleanField(help_text="Whether it holds others' edits too.")

    class Meta(RevisionDetailSerializer.Meta):
        fields = [*RevisionDetailSerializer.Meta.fields, "merged"]


class ScenarioSerializer(serializers.ModelSerializer[Scenario]):
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    revision = serializers.IntegerField(help_text="The number of the latest revision.")
    counts = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = Scenario
        fields = [
            *("id", "url", "name", "description", "example", "forked_from"),
            *("created", "updated", "revision", "counts"),
        ]


class ScenarioDetailSerializer(ScenarioSerializer):
    warnings = ProblemSerializer(many=True, source="latest.warnings")

    class Meta(ScenarioSerializer.Meta):
        fields = [*ScenarioSerializer.Meta.fields, "warnings"]


@dataclass(frozen=True)
class MasterFigures(MasterSummary):
    frameworks: list[MasterFrameworkRow]


@with_config(ConfigDict(extra="allow"))
class ImportReport(TypedDict):
    """What `offerscope import --json` prints. Each kind of file adds figures of its own."""

    files: list[dict[str, str]]
    name: str
    agents: int
    frameworks: int
    tasks: int
    jobs: int
    mode: str
    rounds: int
    total: dict[str, float]
    allocated: dict[str, float]
    master: NotRequired[MasterFigures]
    assumptions: list[str]
    warnings: list[str]


def master_report_id() -> serializers.IntegerField:
    return serializers.IntegerField(required=False, help_text="With a master's log or metrics.")


class CreatedScenarioSerializer(ScenarioDetailSerializer):
    report = TypedField(ImportReport, required=False, help_text="Only of an import.")
    master_report = master_report_id()

    class Meta(ScenarioDetailSerializer.Meta):
        fields = [*ScenarioDetailSerializer.Meta.fields, "report", "master_report"]


class AppliedRevisionSerializer(RevisionDetailSerializer):
    report = TypedField(ImportReport)
    master_report = master_report_id()

    class Meta(RevisionDetailSerializer.Meta):
        fields = [*RevisionDetailSerializer.Meta.fields, "report", "master_report"]


class FilesSerializer(serializers.Serializer[Any]):
    file = serializers.ListField(child=serializers.FileField())


class ImportOptionsSerializer(serializers.Serializer[Any]):
    """How to import the files. A time is a number of seconds, or text such as 5m."""

    def get_fields(self) -> dict[str, Any]:
        times = {name: serializers.CharField(required=False) for name in TIME_OPTIONS}
        choices = {
            name: serializers.CharField(required=False, help_text=" or ".join(values))
            for name, values in CHOICES.items()
        }
        master = serializers.PrimaryKeyRelatedField(
            queryset=MasterReport.objects.all(),
            pk_field=serializers.IntegerField(min_value=1, max_value=2**63 - 1),
            required=False,
            help_text="A stored master report, whose measurements replace assumptions.",
        )
        return super().get_fields() | times | choices | {"master": master}


class UploadSerializer(ImportOptionsSerializer, FilesSerializer):
    """Any importable files of one cluster, and how to import a workload trace among them."""


class TextSerializer(serializers.Serializer[Any]):
    text = scenario_text()


class ReviewSerializer(serializers.Serializer[Any]):
    problems = ProblemSerializer(many=True)
    warnings = ProblemSerializer(many=True)


class ReadSerializer(serializers.Serializer[Any]):
    file = serializers.CharField(allow_null=True)
    text = scenario_text(allow_null=True)


class EditedTextSerializer(TextSerializer):
    base = serializers.IntegerField(help_text="The revision that was edited.")


class MergeSerializer(TextSerializer):
    latest = serializers.IntegerField(help_text="The revision that it was merged with.")
    conflicts = serializers.IntegerField(help_text="How many places hold both, between markers.")


class SavingSerializer(serializers.Serializer[Any]):
    base = serializers.IntegerField(required=False, help_text="The revision that was edited.")
    merge = serializers.BooleanField(
        default=True, help_text="If false, revisions after `base` are left out of the new one."
    )
    latest = serializers.IntegerField(
        required=False, help_text="Without `merge`: answer 409 unless this revision is the latest."
    )


class ApplySerializer(SavingSerializer, UploadSerializer):
    """A master's roles, quota or weights, and the revision to apply them to."""


class EditSerializer(SavingSerializer):
    text = scenario_text(required=False)
    changes = field_changes()
    note = serializers.CharField(default="", allow_blank=True, max_length=1000)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("text" in attrs) == bool(attrs.get("changes")):
            raise serializers.ValidationError("Give either text or changes.")
        if "text" in attrs and "base" not in attrs:
            raise serializers.ValidationError(
                {"base": "Say which revision you edited, so that nobody's edit is overwritten."}
            )
        return attrs


class WhichRevisionSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(required=False, help_text="By default, the latest.")


class ForkSerializer(WhichRevisionSerializer):
    text = scenario_text(required=False)
    name = serializers.CharField(default="", allow_blank=True, max_length=200)
