"""Uploading, listing and looking into profiles."""

from typing import Any

from django.http import HttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.baselines import baseline_first
from allocator.errors import InputError, Problem
from allocator.profiling.costs import matched_share, mismatch, scales
from allocator.profiling.flame import Flame, FlameSide, View, Viewport
from allocator.profiling.names import name_matches
from explorer.api.deletion import DeletionMixin
from explorer.api.parameters import validated
from explorer.api.schema import Page, Typed
from explorer.api.tables import TABLE_PARAMETERS, TableListMixin
from explorer.api.uploads import uploaded_files
from explorer.profiles import replies, serializers, tables
from explorer.profiles import reply_types as types
from explorer.profiles.models import LIGHT_PROFILES, Profile
from explorer.profiles.open_profiles import OpenProfile, changes, frames_in, open_profile, opened
from explorer.profiles.store import main_profiles, save_uploads

BREADTHS = {"both": (1, 1), "before": (1, 0), "after": (0, 1)}
MOST_MATCHES = 500


class ProfileFilter(filters.FilterSet):  # type: ignore[misc]
    run = filters.NumberFilter()
    of_rounds = filters.BooleanFilter("first", "isnull", exclude=True)


class ProfileViewSet(
    DeletionMixin,
    TableListMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    viewsets.GenericViewSet[Profile],
):
    """Profiles of runs and benchmarks, and uploaded ones. Each holds one event."""

    queryset = LIGHT_PROFILES
    serializer_class = serializers.ProfileSerializer
    filterset_class = ProfileFilter
    search_fields = ["name", "event", "format"]
    ordering_fields = ["id", "name", "created", "format", "event", "samples", "stacks"]

    def filter_queryset(self, queryset: Any) -> Any:
        # Within one profile, `search` and `ordering` are about its functions.
        return queryset if self.detail else super().filter_queryset(queryset)

    @extend_schema(
        request={"multipart/form-data": serializers.ProfileUpload},
        responses={201: serializers.UploadedProfiles},
    )
    def create(self, request: Request) -> Response:
        """Upload folded stacks, `perf script`, `perf report --stdio` or speedscope JSON."""
        saved = save_uploads(uploaded_files(request))
        reply = {"id": saved[0].pk, "url": saved[0].get_absolute_url(), "profiles": saved[:200]}
        reply["difference"] = difference_url(main_profiles(saved))
        return Response(serializers.UploadedProfiles(reply).data, status=201)

    def sides(self, query: dict[str, Any]) -> list[OpenProfile]:
        """This profile, after the one that it is compared with, if any."""
        earlier = [open_profile(query["before"])] if query["before"] else []
        return [*earlier, opened(self.get_object())]

    @extend_schema(parameters=[serializers.FlameQuery], responses=Typed(types.FlameReply))
    @action(detail=True)
    def flame(self, request: Request, pk: str) -> Response:
        """The widest frames in a window of the flamegraph, or of a differential one."""
        query = validated(serializers.FlameQuery, request.query_params)
        profiles = self.sides(query)
        window = Viewport(query["left"], query["right"], query["top"], query["bottom"])
        visible = frames_in(*flame_of(query, profiles), window, replies.MAX_FRAMES)
        return Response(replies.flame_reply(visible, profiles))

    @extend_schema(parameters=[serializers.MatchesQuery], responses=Typed(types.FrameMatches))
    @action(detail=True)
    def matches(self, request: Request, pk: str) -> Response:
        """How many functions have `search` in their name, and the share of stacks with one."""
        query = validated(serializers.MatchesQuery, request.query_params)
        profiles, wanted = self.sides(query), query["search"].lower()
        stacks = [profile.stacks for profile in profiles]
        found = {name for each in stacks for name in each.names[1:] if name_matches(name, wanted)}
        shares = [matched_share(each, found.__contains__) for each in stacks]
        places = []
        if query["places"]:
            flame = Flame(*flame_of(query, profiles))
            whole = flame.root.width or 1
            places = [
                {"row": frame.depth, "start": frame.start / whole, "width": frame.width / whole}
                for frame in flame.find(found, MOST_MATCHES)
            ]
        return Response({"functions": len(found), "shares": shares, "places": places})

    @extend_schema(
        parameters=[serializers.TableQuery, *TABLE_PARAMETERS],
        responses=Typed(Page[types.FunctionRow | types.FunctionChangeRow] | types.RowPosition),
        operation_id="profiles_functions_list",
    )
    @action(detail=True)
    def functions(self, request: Request, pk: str) -> HttpResponse:
        """Each function's self and total cost. With `before`, the largest changes first."""
        query = validated(serializers.TableQuery, request.query_params)
        profiles = self.sides(query)
        located = name_of(query["locate"], profiles)
        if len(profiles) == 2:
            rows = changes(*profiles, query["normalise"])
            return tables.function_table(request, query, rows, tables.CHANGE_COLUMNS, located)
        costs, columns = list(profiles[0].costs.values()), tables.cost_columns(profiles[0])
        return tables.function_table(request, query, costs, columns, located)

    @extend_schema(responses=Typed(types.FunctionReply))
    @action(detail=True, url_path=r"functions/(?P<key>[\w-]+)")
    def function(self, request: Request, pk: str, key: str) -> Response:
        """One function's costs, callers, callees and, if it is ours, source. Null if absent."""
        profile = opened(self.get_object())
        name = profile.names.get(key)
        return Response({"function": name and replies.function_reply(profile, name)})

    @extend_schema(parameters=[serializers.GraphQuery], responses=Typed(types.GraphReply))
    @action(detail=True)
    def graph(self, request: Request, pk: str) -> Response:
        """The call graph, pruned and laid out: the stacks' costs, with cProfile's counts if any."""
        query = validated(serializers.GraphQuery, request.query_params)
        profile = opened(self.get_object())
        focus, keep = (profile.names.get(query[name]) for name in ("focus", "keep"))
        own_times = query["times"] == "cprofile" and profile.profile.counted
        whole = profile.counted_graph if own_times else profile.graph
        pruned = whole.pruned(query["threshold"], focus, keep)
        return Response(replies.graph_reply(profile, whole, pruned))

    @extend_schema(parameters=[serializers.DiffQuery], responses=serializers.ProfilePair)
    @action(detail=True)
    def comparison(self, request: Request, pk: str) -> Response:
        """This profile and `before`, and why their amounts cannot be compared, if they cannot."""
        profiles = self.sides(validated(serializers.DiffQuery, request.query_params))
        if len(profiles) < 2:
            raise InputError(Problem("Give the id of a profile to compare with.", field="before"))
        before, after = profiles
        reason = mismatch(before.stacks, after.stacks)
        pair = {"before": before.profile, "after": after.profile, "mismatch": reason}
        return Response(serializers.ProfilePair(pair).data)


def difference_url(profiles: list[Profile]) -> str | None:
    if len(profiles) != 2:
        return None
    before, after = baseline_first(profiles, key=str)
    return f"/profiles/diff/?before={before.pk}&after={after.pk}"


def flame_of(
    query: dict[str, Any], profiles: list[OpenProfile]
) -> tuple[list[FlameSide], View, str]:
    """The arguments of the `Flame` that a query asks for."""
    stacks = [profile.stacks for profile in profiles]
    if len(stacks) == 1:
        sides = [FlameSide(stacks[0], stacks[0].scale)]
    else:
        worth = scales(stacks[0], stacks[1], query["normalise"])
        sides = list(map(FlameSide, stacks, worth, BREADTHS[query["width"]]))
    focus = name_of(query["function"], profiles) if query["view"].startswith("call") else ""
    return sides, query["view"], focus or ""


def name_of(key: str, profiles: list[OpenProfile]) -> str | None:
    return next((each.names[key] for each in profiles if key and key in each.names), None)
