"""The shapes of a sweep in the API."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from allocator.analysis.sweeps.plan import usual_points
from explorer.api.schema import TypedField
from explorer.jobs.models import ACTIVE, Status, Worker
from explorer.runs.models import Engine
from explorer.runs.serializers import WhichScenarioSerializer
from explorer.sweeps.models import Sweep
from explorer.sweeps.replies import SweptAxis

MOST_FIELDS = 8


class AxisSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(max_length=2000, help_text="Such as roles.prod.weight.")
    values = serializers.JSONField(help_text='A list, or text such as "1, 2, 4" or "5s..1m by 5s".')

    def validate_values(self, values: object) -> object:
        if not isinstance(values, str | list):
            raise serializers.ValidationError("Give a list of values, or text such as 1..8.")
        return values


class GridSerializer(serializers.Serializer[Any]):
    axes = serializers.ListField(child=AxisSerializer(), min_length=1, max_length=MOST_FIELDS)
    seeds = serializers.IntegerField(default=3, min_value=1, help_text="Runs of each setting.")
    target = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="Such as p95_wait<=10m, to search for the first varied field's least value.",
    )


class NewSweepSerializer(WhichScenarioSerializer, GridSerializer):
    engine = serializers.ChoiceField(Engine.choices, default=Engine.FAST.value)


class SizeQuerySerializer(GridSerializer):
    scenario = serializers.IntegerField(required=False, help_text="To get `warnings` too.")
    revision = serializers.IntegerField(required=False, help_text="By default, the latest.")


class SizeSerializer(serializers.Serializer[Any]):
    points = serializers.IntegerField(allow_null=True)
    problem = serializers.CharField(allow_null=True, help_text="Why they make none.")
    searched = serializers.IntegerField(required=False, help_text="About how many a search runs.")
    warnings = serializers.ListField(child=serializers.CharField())


class FigureSerializer(serializers.Serializer[Any]):
    figure = serializers.CharField(
        default=None,
        max_length=2000,
        help_text="Such as launched or roles.prod.p95_wait. By default the target's, or p95_wait.",
    )


class SweepSerializer(serializers.ModelSerializer[Sweep]):
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    scenario = serializers.IntegerField()
    scenario_name = serializers.CharField()
    revision = serializers.IntegerField(source="revision_number")
    varies = serializers.SerializerMethodField()
    status = serializers.SerializerMethodField()
    points = serializers.IntegerField(source="size")
    counts = serializers.SerializerMethodField(help_text="Points by status.")
    reused = serializers.IntegerField(help_text="Points for which a finished run was found.")

    class Meta:
        model = Sweep
        fields = [
            *("id", "url", "scenario", "scenario_name", "revision", "varies", "engine"),
            *("created", "status", "points", "counts", "reused", "target"),
        ]

    def get_varies(self, sweep: Sweep) -> list[str]:
        return [field for field, _ in sweep.axes]

    def get_counts(self, sweep: Any) -> dict[str, int]:
        counts = {status: getattr(sweep, status) for status in Status.values}
        return counts | {"deleted": sweep.size - sum(counts.values())}

    def get_status(self, sweep: Any) -> str:
        if sweep.running or sweep.queued or sweep.step in ACTIVE:
            started = sweep.running or sweep.failed or sweep.done > sweep.reused
            return Status.RUNNING if started else Status.QUEUED
        if sweep.cancelled:
            return Status.CANCELLED
        if sweep.step in (Status.CANCELLED, Status.FAILED):
            return str(sweep.step)
        return Status.FAILED if sweep.failed and not sweep.done else Status.DONE


class SweepDetailSerializer(SweepSerializer):
    axes = serializers.SerializerMethodField()
    seeds = serializers.ListField(child=serializers.IntegerField())
    warnings = serializers.SerializerMethodField()
    expected = serializers.SerializerMethodField(help_text="About how many points it will have.")
    workers = serializers.SerializerMethodField(help_text="How many workers are alive.")

    class Meta(SweepSerializer.Meta):
        fields = [*SweepSerializer.Meta.fields, "axes", "seeds", "warnings", "expected", "workers"]

    @extend_schema_field(TypedField(list[SweptAxis]))
    def get_axes(self, sweep: Sweep) -> list[SweptAxis]:
        return [SweptAxis(field=field, values=values) for field, values in sweep.axes]

    def get_warnings(self, sweep: Sweep) -> list[str]:
        return list(sweep.facts.get("warnings", ()))

    def get_expected(self, sweep: Any) -> int:
        return int(max(sweep.size, usual_points(sweep.grid) if sweep.target else 0))

    def get_workers(self, sweep: Sweep) -> int:
        return Worker.objects.alive().count()
