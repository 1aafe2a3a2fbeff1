"""Searching and sorting a table that is computed rather than stored."""

from collections.abc import Callable, Sequence
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.errors import InputError, Problem
from allocator.scenario.phrases import natural
from explorer.api.tables import TABLE_PARAMETERS, Row, table_response

LIST_PARAMETERS = [
    *TABLE_PARAMETERS,
    OpenApiParameter("search", description="Keeps the rows with this in any text column."),
    OpenApiParameter("ordering", description="A column; with - before it, largest first."),
]
LONG_COLUMNS = {"resources", "attributes", "roles", "reserved_to", "before", "after"}
MOST_CHARACTERS = 400


def listed(request: Request, rows: Sequence[Row], name: str) -> HttpResponse:
    """A page of `rows`, or all of them as CSV, as the query string asks."""
    if wanted := request.query_params.get("search", "").strip().casefold():
        rows = [row for row in rows if mentions(row, wanted)]
    if rows and (ordering := request.query_params.get("ordering")):
        column = ordering.removeprefix("-")
        if isinstance(rows[0].get(column, []), dict | list):
            raise InputError(Problem(f"The rows cannot be sorted by {column}.", field="ordering"))
        rows = ordered(rows, lambda row: row[column], descending=ordering.startswith("-"))
    response = table_response(request, rows, name)
    if isinstance(response, Response):
        response.data["results"] = [abridged(row) for row in response.data["results"]]
    return response


def abridged(row: Row) -> Row:
    """An agent's resources can run to thousands of port ranges, which only a download needs."""
    return {
        column: shortened(cell) if column in LONG_COLUMNS and isinstance(cell, str) else cell
        for column, cell in row.items()
    }


def shortened(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"


def mentions(row: Row, wanted: str) -> bool:
    return any(isinstance(cell, str) and wanted in cell.casefold() for cell in row.values())


def ordered(items: Sequence[Any], value: Callable[[Any], Any], descending: bool) -> list[Any]:
    """Missing values come last either way, and node-2 comes before node-10."""
    present = [item for item in items if value(item) is not None]
    present.sort(key=lambda item: natural(value(item)), reverse=descending)
    return present + [item for item in items if value(item) is None]
