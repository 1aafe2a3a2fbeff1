"""The OpenAPI schema: replies described by Python types, and the one shape of every error."""

from typing import Any, Generic, TypeVar

from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import OpenApiResponse
from pydantic import TypeAdapter
from rest_framework import serializers
from typing_extensions import TypedDict

RowType = TypeVar("RowType")

LARGE_REQUEST = {
    "description": (
        "The request is large, and said `Prefer: respond-async`. "
        "Once this job is done, `jobs/{id}/reply/` has the reply."
    ),
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Job"}}},
}


class Typed(OpenApiResponse):
    """A reply of a Python type, as in `extend_schema(responses=Typed(Page[Change]))`.

    Any type that pydantic knows will do, such as a dataclass or a `typing_extensions.TypedDict`.
    """

    def __init__(self, hint: Any) -> None:
        super().__init__()
        self.hint = hint


class TypedField(serializers.JSONField):
    """A serializer's field that holds JSON of a Python type."""

    def __init__(self, hint: Any, **options: Any) -> None:
        super().__init__(**options)
        self.hint = hint


class Page(TypedDict, Generic[RowType]):
    """One page of a table."""

    count: int
    next: str | None
    previous: str | None
    results: list[RowType]


class ProblemSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()
    file = serializers.CharField(allow_null=True)
    line = serializers.IntegerField(allow_null=True)
    field = serializers.CharField(allow_null=True)


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    problems = ProblemSerializer(many=True)


class FailureSerializer(serializers.Serializer[Any]):
    error = ErrorSerializer()


class TypedFieldSchema(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = TypedField

    def map_serializer_field(self, auto_schema: Any, direction: object) -> dict[str, Any]:
        return {"allOf": [auto_schema.describe(self.target.hint)]}


class Operations(AutoSchema):
    def describe(self, hint: Any) -> dict[str, Any]:
        """A type's schema. Its classes become components, named apart from serializers'."""
        template = "#/components/schemas/{model}Data"
        schema = TypeAdapter(hint).json_schema(ref_template=template, mode="serialization")
        for name, part in schema.pop("$defs", {}).items():
            component = ResolvedComponent(  # type: ignore[no-untyped-call]
                f"{name}Data", ResolvedComponent.SCHEMA, part, name
            )
            self.registry.register_on_missing(component)
        return schema

    def _get_response_for_code(self, serializer: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(serializer, Typed):
            serializer = self.describe(serializer.hint)
        return super()._get_response_for_code(serializer, *args, **kwargs)  # type: ignore[no-untyped-call]

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            failure = self.resolve_serializer(FailureSerializer(), "response")
            operation["responses"].setdefault("202", LARGE_REQUEST)
            operation["responses"]["default"] = {
                "description": "Any failure.",
                "content": {"application/json": {"schema": failure.ref}},
            }
        return operation
