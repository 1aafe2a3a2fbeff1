"""The shapes of a run in the API."""

from typing import Any

from rest_framework import serializers

from explorer.api.schema import TypedField
from explorer.jobs.api import JobSerializer
from explorer.runs.models import Engine, Run
from explorer.runs.summary_types import RunSummary
from explorer.scenarios.serializers import WhichRevisionSerializer, field_changes


class RunSerializer(JobSerializer):
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    scenario = serializers.IntegerField()
    scenario_name = serializers.CharField()
    revision = serializers.IntegerField(source="revision_number")
    changes = field_changes()
    changes_in_words = serializers.CharField()
    outdated = serializers.BooleanField(help_text="Whether a rerun may give other offers.")

    class Meta(JobSerializer.Meta):
        model = Run
        fields = [
            *JobSerializer.Meta.fields,
            *("url", "scenario", "scenario_name", "revision", "changes", "seed", "engine"),
            *("profile", "background", "rounds", "offers", "outdated", "note", "kept_as"),
            "changes_in_words",
        ]


class RunDetailSerializer(RunSerializer):
    summary = TypedField(
        RunSummary, allow_null=True, required=False, help_text="As `run --json` prints it."
    )

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "summary"]


class RunOptionsSerializer(serializers.Serializer[Any]):
    seed = serializers.IntegerField(default=None, allow_null=True, min_value=0, max_value=2**63 - 1)
    engine = serializers.ChoiceField(Engine.choices, default=Engine.FAST.value)
    profile = serializers.BooleanField(default=False)


class WhichScenarioSerializer(WhichRevisionSerializer):
    scenario = serializers.IntegerField()


class NewRunSerializer(RunOptionsSerializer, WhichScenarioSerializer):
    changes = field_changes()
