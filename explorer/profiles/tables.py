"""The function table and the table of changes: searched, sorted and paged on the server."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.errors import InputError, Problem
from allocator.profiling import CostChange, FunctionCost
from allocator.profiling.names import name_matches
from explorer.api.paging import Pages
from explorer.api.tables import csv_response, wants_csv
from explorer.profiles.open_profiles import OpenProfile
from explorer.profiles.replies import NAME_LENGTH, PACKAGE_LENGTH, clip, naming

Columns = Mapping[str, Callable[[Any], Any]]
NAME_CHARACTERS_A_PAGE = 60_000


def cost_columns(profile: OpenProfile) -> Columns:
    return {
        "name": lambda cost: cost.name,
        "package": lambda cost: clip(profile.package(cost.name), PACKAGE_LENGTH),
        "self": lambda cost: cost.own,
        "total": lambda cost: cost.total,
        "calls": lambda cost: (calls := profile.counted(cost.name)) and calls.count,
    }


CHANGE_COLUMNS: Columns = {
    "name": lambda change: change.name,
    "self_before": lambda change: change.own_before,
    "self_after": lambda change: change.own_after,
    "self_change": lambda change: change.own_change,
    "total_before": lambda change: change.total_before,
    "total_after": lambda change: change.total_after,
    "total_change": lambda change: change.total_change,
}


def function_table(
    request: Request,
    query: Mapping[str, Any],
    rows: Sequence[FunctionCost | CostChange],
    columns: Columns,
    located: str | None,
) -> HttpResponse:
    """Only the rows of one page are turned into their columns."""
    wanted = query["search"].strip().lower()
    found = [row for row in rows if name_matches(row.name, wanted)] if wanted else list(rows)
    _sort(found, columns, query["ordering"])
    if query["locate"]:
        places = (index for index, row in enumerate(found) if row.name == located)
        return Response({"position": next(places, None)})
    if wants_csv(request):
        return csv_response((_cells(row, columns) for row in found), "functions")
    pages = Pages()
    page: list[Any] = pages.paginate_queryset(found, request) or []
    length = min(NAME_LENGTH, NAME_CHARACTERS_A_PAGE // (len(page) or 1))
    shown = [_cells(row, columns) | naming(row.name, length) for row in page]
    return pages.get_paginated_response(shown)


def _cells(row: FunctionCost | CostChange, columns: Columns) -> dict[str, Any]:
    return {title: get(row) for title, get in columns.items()}


def _sort(rows: list[Any], columns: Columns, ordering: str) -> None:
    if not ordering:
        return
    column = ordering.removeprefix("-")
    if column not in columns:
        raise InputError(Problem(f"Choose one of {', '.join(columns)}.", field="ordering"))
    get = columns[column]
    empty = "" if column in ("name", "package") else 0
    rows.sort(key=lambda row: get(row) or empty, reverse=ordering.startswith("-"))
