"""The scenario page: one revision's totals, tables and changes."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.scenario import diff_scenarios
from allocator.scenario.difference import in_full
from explorer.api.listing import listed
from explorer.pages.api.asking import data_route, table_route
from explorer.pages.contents import contents_of
from explorer.pages.scenario_replies import (
    AgentEntry,
    ChangedField,
    FrameworkEntry,
    RoleEntry,
    ScenarioOutline,
)
from explorer.scenarios.api import find_revision
from explorer.scenarios.models import Revision, Scenario

TABLES = ["roles", "frameworks", "agents", "changes"]
MOST_WARNINGS = 100


def revision_of(pk: int, number: int) -> Revision:
    return find_revision(get_object_or_404(Scenario, pk=pk), number)


@data_route(ScenarioOutline)
def contents(request: Request, pk: int, number: int) -> Response:
    """A revision's totals, first warnings, and assumptions with their fields' values."""
    revision = revision_of(pk, number)
    outline: ScenarioOutline = {
        **contents_of(revision, revision.digest).totals,
        "warnings": revision.warnings[:MOST_WARNINGS],
        "warning_count": len(revision.warnings),
    }
    return Response(outline)


@table_route(
    RoleEntry | FrameworkEntry | AgentEntry | ChangedField,
    OpenApiParameter("name", location="path", enum=TABLES),
)
def table(request: Request, pk: int, number: int, name: str) -> HttpResponse:
    """A revision's roles, frameworks or agents, or its changes from the revision before."""
    if name not in TABLES:
        raise Http404(f"The tables are {', '.join(TABLES)}.")
    revision = revision_of(pk, number)
    if name == "changes":
        changes = diff_scenarios(revision_of(pk, max(1, number - 1)).load(), revision.load())
        rows = [
            {"field": path, "before": in_full(old), "after": in_full(new)}
            for path, old, new in changes
        ]
    else:
        rows = getattr(contents_of(revision, revision.digest), name)
    return listed(request, rows, f"scenario-{pk}-{name}")
