"""The shapes of a profile, and of the queries that look into one."""

from typing import Any, get_args

from rest_framework import serializers

from allocator.profiling.flame import View
from explorer.jobs.api import JobSerializer
from explorer.profiles.models import Profile


class ProfileSerializer(serializers.ModelSerializer[Profile]):
    page = serializers.CharField(source="get_absolute_url", read_only=True)
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Profile
        fields = [
            *("id", "name", "created", "page", "run", "first", "last", "format", "event"),
            *("unit", "total", "samples", "stacks", "depth", "counted", "notes"),
        ]
        read_only_fields = [name for name in fields if name != "name"]


class ProfilePair(serializers.Serializer[Any]):
    before = ProfileSerializer()
    after = ProfileSerializer()
    mismatch = serializers.CharField(allow_null=True)


class ProfileUpload(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="One or more profiles, each as a part named `file`.")


class UploadedProfiles(serializers.Serializer[Any]):
    id = serializers.IntegerField(help_text="Of the main profile of the first file.")
    url = serializers.CharField()
    profiles = ProfileSerializer(many=True)
    difference = serializers.CharField(
        allow_null=True, help_text="Of two files, the page that compares them."
    )


class RoundRange(serializers.Serializer[Any]):
    first = serializers.IntegerField(min_value=1, allow_null=True, default=None)
    last = serializers.IntegerField(
        min_value=1, allow_null=True, default=None, help_text="Leave both out for the whole run."
    )


class RunProfileState(serializers.Serializer[Any]):
    profile = ProfileSerializer(allow_null=True)
    job = JobSerializer(allow_null=True, help_text="The job that is making it.")


class DiffQuery(serializers.Serializer[Any]):
    before = serializers.IntegerField(
        min_value=1, max_value=2**63 - 1, default=None, help_text="A profile to compare with."
    )
    normalise = serializers.BooleanField(default=False, help_text="Compare shares, in percent.")


class Fraction(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not 0 <= value <= 1:  # unlike a pair of limits, this refuses NaN
            raise serializers.ValidationError("Give a number from 0 to 1.")
        return value


class ViewQuery(DiffQuery):
    view = serializers.ChoiceField(get_args(View), default="top-down")
    function = serializers.CharField(default="", help_text="Key of whose callers or callees.")
    width = serializers.ChoiceField(["both", "before", "after"], default="both")


class FlameQuery(ViewQuery):
    left = Fraction(default=0.0)
    right = Fraction(default=1.0)
    top = serializers.IntegerField(min_value=0, default=0)
    bottom = serializers.IntegerField(min_value=0, default=120)


class SearchQuery(DiffQuery):
    search = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)


class MatchesQuery(SearchQuery, ViewQuery):
    places = serializers.BooleanField(default=False, help_text="Also give the widest matches.")


class TableQuery(SearchQuery):
    ordering = serializers.CharField(default="", help_text="A column; - before it descends.")
    locate = serializers.CharField(default="", help_text="Key: give only its row's position.")


class GraphQuery(serializers.Serializer[Any]):
    threshold = Fraction(default=0.02, help_text="Leave out functions below this share.")
    focus = serializers.CharField(default="", help_text="Key: only its callers and callees.")
    keep = serializers.CharField(default="", help_text="Key: there whatever it costs.")
    times = serializers.ChoiceField(
        ["sampled", "cprofile"], default="sampled", help_text="Those of the stacks, or cProfile's."
    )
