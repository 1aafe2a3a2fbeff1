"""Carrying out a trace of calls, and answering it."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from allocator.engine.allocator import Allocator
from allocator.engine.calls import CALLS, VERSION, nearest, read_fields
from allocator.engine.config import Config
from allocator.engine.offers import Round
from allocator.errors import InputError, Problem
from allocator.resources import dump_resources, to_units


def replay(
    lines: Iterable[str], engine: str = "fast", estimate: bool = False
) -> Iterator[dict[str, Any]]:
    """The answer to each `allocate` and `report` in a trace, as a JSON-ready object."""
    allocator = None
    for number, line in enumerate(lines, start=1):
        if not line or line.isspace():
            continue
        call = result = None
        try:
            call, fields = _parse_line(line)
            arguments = read_arguments(call, fields)
            if (allocator is None) != (call == "configure"):
                raise InputError('a trace starts with "configure", and has only one')
            if allocator is None:
                allocator = Allocator(Config(**arguments), engine)
                if estimate:
                    allocator.start_estimating()
            else:
                result = getattr(allocator, call)(**arguments)
        except InputError as error:
            raise InputError(Problem(str(error), line=number, field=call)) from None
        if result is not None:
            yield _round_answer(result) if call == "allocate" else _report_answer(result)
    if allocator is None:
        raise InputError("the trace is empty")


def _parse_line(line: str) -> tuple[str, dict[str, Any]]:
    try:
        fields = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        cause = f"{error.msg}, at column {error.colno}"
        raise InputError(f"a trace has one JSON object on each line ({cause})") from None
    call = fields.pop("call", None) if isinstance(fields, dict) else None
    if not isinstance(call, str):
        raise InputError('each line must be an object with the name of a call under "call"')
    if call not in CALLS:
        raise InputError(f'"{call}" is not a call.{nearest(call, CALLS)}')
    return call, fields


def read_arguments(call: str, fields: dict[str, Any]) -> dict[str, Any]:
    """A call's fields as arguments for `Config`, or for the `Allocator` method of its name."""
    arguments = read_fields(fields, CALLS[call])
    if "min_allocatable" in arguments:
        by_role = call != "configure"
        if isinstance(arguments["min_allocatable"], dict) != by_role:
            shape = "an object with a list for each role" if by_role else "a list"
            raise InputError(f"min_allocatable: expected {shape}")
    if arguments.pop("version", VERSION) != VERSION:
        raise InputError(f"this Offerscope reads traces of version {VERSION} only")
    return arguments


def _round_answer(made: Round) -> dict[str, Any]:
    estimate = {}
    if by_cause := made.mesos_seconds:
        estimate = {"mesos_seconds": sum(by_cause.values()), "mesos_seconds_by_cause": by_cause}
    return {
        "offers": [
            {
                "framework": framework,
                "role": role,
                "agent": agent,
                "resources": dump_resources(what),
            }
            for framework, role, agent, what in made.offers
        ],
        "inverse_offers": [
            {"framework": framework, "agent": agent} for framework, agent in made.inverse_offers
        ],
        "seconds": made.seconds,
        **estimate,
    }


def _report_answer(roles: dict[str, dict[str, dict[str, int]]]) -> dict[str, Any]:
    return {
        "roles": {
            path: {name: to_units(ledger) for name, ledger in ledgers.items() if ledger}
            for path, ledgers in roles.items()
        }
    }
