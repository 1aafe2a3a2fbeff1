"""The roles tab: the tree, the icicle and a role's frameworks, at one round."""

import math

from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.resources import to_units
from allocator.resources.lineage import ROOT
from allocator.scenario.quota_checks import no_quota_for
from explorer.api.listing import listed
from explorer.api.paging import Pages
from explorer.api.parameters import validated
from explorer.api.tables import CSV_PARAMETER, csv_response, wants_csv
from explorer.pages.api import replies
from explorer.pages.api.asking import RoleQuery, data_route, table_route
from explorer.pages.display import resources_in_order
from explorer.pages.icicle import icicle
from explorer.pages.results import find_results
from explorer.pages.role_tree import ORDERINGS, RoleRows


class TreeQuery(RoleQuery):
    toggled = serializers.CharField(
        default="", help_text="Roles to open or close, space-separated."
    )
    search = serializers.CharField(default="", allow_blank=True)
    ordering = serializers.ChoiceField(ORDERINGS, default="role", help_text="Among siblings.")
    page = serializers.IntegerField(required=False, min_value=1, help_text="By default, `role`'s.")
    page_size = serializers.IntegerField(default=50, min_value=1, max_value=Pages.max_page_size)
    within = serializers.CharField(default=ROOT, help_text="The role that the icicle divides.")


@data_route(replies.RolesReply, TreeQuery, CSV_PARAMETER)
def roles(request: Request, pk: int) -> HttpResponse:
    """A page of the role tree's open rows, who leads, and the icicle. CSV has every role."""
    results = find_results(pk)
    asked = validated(TreeQuery, request.query_params)
    round = results.asked_round(asked.get("round"))
    tree = RoleRows(results, round)
    if wants_csv(request):
        return csv_response(map(tree.row, sorted(tree.states)), f"run-{pk}-roles-round-{round}")

    among = tree.matching(asked["search"]) if asked["search"] else tree.states.keys()
    toggled = set(asked["toggled"].split())
    by_default = tree.open_by_default or bool(asked["search"])
    opened = tree.open_roles(by_default, toggled, asked["role"])
    paths = list(tree.walk(opened, among, asked["ordering"]))
    size = asked["page_size"]
    page = page_to_show(paths, size, asked.get("page"), asked["role"])
    shown = paths[(page - 1) * size : page * size]

    hierarchical = results.recording.quota_model == "hierarchical"
    resources = resources_in_order(results.recording.resources) or ["cpus"]
    resource = asked["resource"] if asked["resource"] in resources else resources[0]
    within = asked["within"] if asked["within"] in tree.states else ROOT
    return Response(
        {
            "round": round,
            "total": to_units(tree.total),
            "standing": tree.standing(),
            "busiest_round": results.busiest_round,
            "icicle": icicle(tree, resource, within),
            "open_by_default": by_default,
            "count": len(paths),
            "page": page,
            "results": [
                tree.row(path)
                | {"open": path in opened, "quota_refusal": no_quota_for(path, hierarchical)}
                for path in shown
            ],
        }
    )


def page_to_show(paths: list[str], size: int, asked: int | None, selected: str) -> int:
    if asked:
        return min(asked, math.ceil(len(paths) / size) or 1)
    return paths.index(selected) // size + 1 if selected in paths else 1


@table_route(replies.FrameworkStateRow, RoleQuery)
def role_frameworks(request: Request, pk: int) -> HttpResponse:
    """The frameworks of a role and its subroles at one round; with no role, all of them."""
    results = find_results(pk)
    asked = validated(RoleQuery, request.query_params)
    round = results.asked_round(asked.get("round"))
    rows = [
        state._asdict()
        | {"allocated": to_units(state.allocated), "offered": to_units(state.offered)}
        for state in results.recording.frameworks_at(round, asked["role"])
    ]
    return listed(request, rows, f"run-{pk}-frameworks-round-{round}")
