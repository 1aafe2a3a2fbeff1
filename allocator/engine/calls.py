"""The trace format: the fields of each call, and how each field is read and written."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from allocator.engine.allocator import Usage
from allocator.engine.constraints import Constraint
from allocator.errors import InputError
from allocator.resources import (
    Bundle,
    dump_resources,
    format_quantities,
    parse_limits,
    parse_quantities,
    parse_resources,
)


class Fields(NamedTuple):
    required: frozenset[str]
    allowed: frozenset[str]


def _fields(required: str = "", optional: str = "") -> Fields:
    return Fields(frozenset(required.split()), frozenset(f"{required} {optional}".split()))


_SUBSCRIPTION = _fields("framework roles", "suppressed capabilities min_allocatable constraints")
_USAGE = _fields("framework role resources", "offered")
_CONSTRAINT = _fields("attribute test", "value")

CALLS = {
    "configure": _fields(
        optional="allocation_interval agent_order seed min_allocatable fairness_exclude "
        "filter_gpu_resources region sorter quota_model half_life round_cost_factor version"
    ),
    "add_framework": _SUBSCRIPTION,
    "update_framework": _SUBSCRIPTION,
    "remove_framework": _fields("framework"),
    "activate_framework": _fields("framework"),
    "deactivate_framework": _fields("framework"),
    "suppress": _fields("framework", "roles"),
    "revive": _fields("framework", "roles"),
    "add_agent": _fields("agent resources", "hostname attributes region zone used"),
    "update_agent": _fields("agent", "resources attributes"),
    "remove_agent": _fields("agent"),
    "activate_agent": _fields("agent"),
    "deactivate_agent": _fields("agent"),
    "set_whitelist": _fields("hostnames"),
    "limit_round": _fields("agents"),
    "set_quota": _fields("role", "guarantees limits"),
    "set_weight": _fields("role weight"),
    "accept": _fields("framework role agent resources"),
    "decline": _fields("framework role agent resources", "refuse_seconds"),
    "decline_all": _fields(optional="refuse_seconds"),
    "release": _fields("framework role agent resources"),
    "convert": _fields("framework role agent consumed converted"),
    "set_maintenance": _fields("agent start"),
    "answer_inverse_offer": _fields("framework agent accept", "refuse_seconds"),
    "advance": _fields("seconds"),
    "allocate": _fields(),
    "report": _fields(),
}

VERSION = 1
"""Of the trace format. A `configure` that names none means 1."""


def read_fields(given: object, fields: Fields) -> dict[str, Any]:
    """The arguments for a call. An optional field that is null counts as absent."""
    if not isinstance(given, dict):
        raise InputError("expected an object")
    if not fields.required <= given.keys() <= fields.allowed:
        raise InputError(_wrong_keys(given, fields))
    arguments = {}
    for name, value in given.items():
        if value is not None or name in fields.required:
            try:
                arguments[name] = FIELDS[name].read(value)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
    return arguments


def nearest(word: str, choices: Collection[str]) -> str:
    """A sentence that suggests what was meant, or nothing."""
    from difflib import get_close_matches  # Only errors need it, and start-up time counts.

    return "".join(f' Did you mean "{x}"?' for x in get_close_matches(word.lower(), choices, n=1))


def _wrong_keys(given: Mapping[str, Any], fields: Fields) -> str:
    for name in given.keys() - fields.allowed:
        return f'"{name}" is not one of its fields.{nearest(name, fields.allowed)}'
    return f"it needs {' and '.join(sorted(fields.required - given.keys()))}"


class Field(NamedTuple):
    read: Callable[[Any], Any]
    write: Callable[[Any], Any] = lambda value: value


def _typed(description: str, *types: type) -> Field:
    def read(value: object) -> object:
        if type(value) not in types:
            raise InputError(f"expected {description}")
        return value

    return Field(read)


def _list_of(item: Field) -> Field:
    return Field(
        lambda values: [item.read(value) for value in _LIST.read(values)],
        lambda values: [item.write(value) for value in values],
    )


def _by_role(item: Field) -> Field:
    return Field(
        lambda values: {role: item.read(value) for role, value in _OBJECT.read(values).items()},
        lambda values: {role: item.write(value) for role, value in values.items()},
    )


def _nullable(field: Field) -> Field:
    return Field(
        lambda value: None if value is None else field.read(value),
        lambda value: None if value is None else field.write(value),
    )


def _record(kind: Any, fields: Fields) -> Field:
    return Field(
        lambda given: kind(**read_fields(given, fields)),
        lambda record: {
            name: FIELDS[name].write(value)
            for name, value in record._asdict().items()
            if name in fields.required or value != kind._field_defaults[name]
        },
    )


_parse_text = lru_cache(maxsize=4096)(parse_resources)


def _read_resources(value: Any) -> Bundle:
    return _parse_text(value) if isinstance(value, str) else parse_resources(value)


_TEXT = _typed("text", str)
_NUMBER = _typed("a number", int, float)
_FLAG = _typed("true or false", bool)
_LIST = _typed("a list", list)
_OBJECT = _typed("an object", dict)
_NAMES = _list_of(_TEXT)
_RESOURCES = Field(_read_resources, dump_resources)
_QUANTITIES = Field(lambda text: parse_quantities(_TEXT.read(text)), format_quantities)
_MINIMUM = _list_of(_QUANTITIES)
_MINIMUMS = _by_role(_MINIMUM)

FIELDS: dict[str, Field] = {
    **dict.fromkeys(["framework", "role", "agent", "hostname", "region", "zone"], _TEXT),
    **dict.fromkeys(["attributes", "attribute", "test", "value"], _TEXT),
    **dict.fromkeys(["agent_order", "sorter", "quota_model"], _TEXT),
    **dict.fromkeys(["roles", "suppressed", "capabilities", "fairness_exclude", "agents"], _NAMES),
    **dict.fromkeys(["allocation_interval", "weight", "seconds", "refuse_seconds"], _NUMBER),
    **dict.fromkeys(["half_life", "round_cost_factor"], _NUMBER),
    **dict.fromkeys(["filter_gpu_resources", "accept", "offered"], _FLAG),
    **dict.fromkeys(["resources", "consumed", "converted"], _RESOURCES),
    **dict.fromkeys(["seed", "version"], _typed("a whole number", int)),
    "start": _nullable(_NUMBER),
    "hostnames": _nullable(_NAMES),
    "guarantees": _QUANTITIES,
    "limits": Field(lambda text: parse_limits(_TEXT.read(text)), format_quantities),
    "used": _list_of(_record(Usage, _USAGE)),
    "constraints": _by_role(_list_of(_list_of(_record(Constraint, _CONSTRAINT)))),
    # A list for the whole cluster in `configure`, and a list for each role for a framework.
    "min_allocatable": Field(
        lambda value: (_MINIMUMS if isinstance(value, dict) else _MINIMUM).read(value),
        lambda value: (_MINIMUMS if isinstance(value, Mapping) else _MINIMUM).write(value),
    ),
}
