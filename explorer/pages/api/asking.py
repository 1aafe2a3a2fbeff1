"""What the data routes have in common."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view

from explorer.api.listing import LIST_PARAMETERS
from explorer.api.schema import Page, Typed


class RoundQuery(serializers.Serializer[Any]):
    round = serializers.IntegerField(required=False, help_text="By default, the last.")


class RoleQuery(RoundQuery):
    role = serializers.CharField(default="", allow_blank=True)
    resource = serializers.CharField(default="", allow_blank=True)


def data_route(reply: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """A GET route with a type of reply. A parameter is a serializer or an OpenApiParameter."""
    describe = extend_schema(parameters=list(parameters), responses=Typed(reply))
    return lambda view: describe(api_view()(view))


def table_route(row: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """A route that answers with `listed`."""
    return data_route(Page[row], *parameters, *LIST_PARAMETERS)
