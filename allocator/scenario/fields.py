"""The simple field types of a scenario, each with the forms it accepts and the one it writes."""

import ast
import inspect
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
)

from allocator.limits import MAX_NAME_LENGTH
from allocator.resources.role_names import check_role
from allocator.scenario.times import FOREVER, format_time, parse_time

T = TypeVar("T")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Any:
        """Fields are described only here: `use_attribute_docstrings` would slow every start."""
        schema = handler(core)
        described = attribute_docstrings(cls)
        for name, field in handler.resolve_ref_schema(schema).get("properties", {}).items():
            if name in described:
                field["description"] = described[name]
        return schema


def attribute_docstrings(section: type[Section]) -> dict[str, str]:
    """The text below each field, by the name that the field has in a file."""
    found = {}
    for base in reversed(section.__mro__):
        if issubclass(base, Section) and inspect.get_annotations(base):
            for field, below in pairwise(ast.parse(inspect.getsource(base)).body[0].body):  # type: ignore[attr-defined]
                match field, below:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[section.model_fields[name].alias or name] = inspect.cleandoc(text)
    return found


def not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"must be a number, not {str(value).lower()}.")
    return value


def read_round_time(value: Any) -> float | Literal["mesos"]:
    if isinstance(value, str) and value.strip().lower() == "mesos":
        return "mesos"
    return finite(parse_time(value))


def finite(seconds: float) -> float:
    if seconds == FOREVER:
        raise ValueError("cannot be forever. Give a time, such as 10m.")
    return seconds


def positive(seconds: float) -> float:
    if not seconds:
        raise ValueError("must be more than zero.")
    return seconds


def as_list(value: object) -> object:
    """`roles: prod` means a list of one, and `tasks:` with nothing under it an empty list."""
    if value is None:
        return []
    return [value] if isinstance(value, str) else value


def as_map(value: object) -> object:
    return {} if value is None else value


def in_case(change: Callable[[str], str]) -> BeforeValidator:
    return BeforeValidator(lambda value: change(value) if isinstance(value, str) else value)


def read_attributes(value: object) -> dict[str, str]:
    """From a map, or from Mesos text such as `rack:r1;level:3`."""
    if isinstance(value, str):
        pairs = [part.partition(":")[::2] for part in value.split(";") if part.strip()]
    elif isinstance(value, Mapping):
        pairs = [(str(name), mesos_value(item)) for name, item in value.items()]
    else:
        raise ValueError('must be a map such as {rack: r1}, or text such as "rack:r1".')
    for name, text in pairs:
        if not name.strip() or not text.strip() or ":" in name or ";" in name + text:
            raise ValueError(
                f'"{name[:40]}" needs a name without ":" or ";" and a value without ";", '
                "as in {rack: r1}."
            )
    attributes = {name.strip(): text.strip() for name, text in pairs}
    if len(attributes) < len(pairs):
        raise ValueError("names an attribute twice.")
    return attributes


def mesos_value(value: Any) -> str:
    """Mesos's ranges `[1-5]` and sets `{a,b}` reach us as YAML's lists and maps, unless quoted."""
    if isinstance(value, list):
        if any(isinstance(item, list | Mapping) for item in value):
            raise ValueError("has a list or map inside a range, such as [1-5, 8-9].")
        return f"[{','.join(map(str, value))}]"
    if isinstance(value, Mapping):
        if any(item is not None for item in value.values()):
            raise ValueError("has a map where a number, text, range or set belongs.")
        return f"{{{','.join(map(str, value))}}}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def whole_if_possible(number: float) -> int | float:
    return int(number) if number == int(number) else number


Name = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_NAME_LENGTH, pattern=r"^[^\x00-\x1f\x7f]*$")
]
RolePath = Annotated[Name, AfterValidator(check_role)]
Count = Annotated[int, Field(ge=0, le=10**12), BeforeValidator(not_boolean)]
PositiveCount = Annotated[int, Field(ge=1, le=10**12), BeforeValidator(not_boolean)]
Priority = Annotated[int, Field(ge=-(2**31), le=2**31), BeforeValidator(not_boolean)]
Seed = Annotated[int, Field(ge=0, lt=2**63), BeforeValidator(not_boolean)]
Number = Annotated[
    float, Field(ge=0, le=1e12), BeforeValidator(not_boolean), PlainSerializer(whole_if_possible)
]
Factor = Annotated[
    float,
    Field(gt=0, ge=1e-9, le=1e12),
    BeforeValidator(not_boolean),
    PlainSerializer(whole_if_possible),
]
Time = Annotated[
    float,
    PlainValidator(parse_time, json_schema_input_type=Annotated[float, Field(ge=0)] | str),
    PlainSerializer(format_time),
]
FiniteTime = Annotated[Time, AfterValidator(finite)]
RoundTime = Annotated[
    float | Literal["mesos"],
    PlainValidator(read_round_time, json_schema_input_type=Annotated[float, Field(ge=0)] | str),
    PlainSerializer(lambda time: time if time == "mesos" else format_time(time)),
]
Period = Annotated[Time, AfterValidator(positive)]
FinitePeriod = Annotated[Period, AfterValidator(finite)]
Attributes = Annotated[
    dict[str, str], PlainValidator(read_attributes, json_schema_input_type=dict[str, Any] | str)
]
Many = Annotated[list[T], BeforeValidator(as_list)]
Defaulted = Annotated[T, BeforeValidator(as_map)]
AnyCase = Annotated[T, in_case(str.lower)]
