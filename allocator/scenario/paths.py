"""Field paths such as `frameworks.marathon.behavior.refuse`: reading and changing by them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from allocator.errors import InputError, Problem
from allocator.limits import MAX_NESTING
from allocator.resources import Bundle, format_quantities
from allocator.scenario.amounts import Stated, write_resources
from allocator.scenario.model import RoleSettings, Scenario
from allocator.scenario.phrases import did_you_mean
from allocator.scenario.roles import resolve_roles

Step = str | int
EVERY, APPEND = "*", "+"
STEP = re.compile(r'\.([^.\[\]"]+)|\.?\[(?:(\d{1,9})|("(?:[^"\\]|\\.)*")|([^\[\]"]+))\]')


def field_path(*steps: Step) -> str:
    """The path through these keys, names and list positions."""
    return "".join(map(format_step, steps)).removeprefix(".")


def format_step(step: Step) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    if re.fullmatch(r'[^.\[\]"\s]+', step) and step.isprintable():
        return f".{step}"
    return f"[{json.dumps(step, ensure_ascii=False)}]"


def parse_path(path: str) -> list[Step]:
    text = path.strip() if path.lstrip().startswith("[") else f".{path.strip()}"
    if text.startswith(".roles[*]"):
        raise InputError('[*] reaches lists only. Name one role; the default one is roles["*"].')
    steps: list[Step] = []
    position = 0
    while len(steps) < MAX_NESTING and (match := STEP.match(text, position)):
        try:
            steps.append(read_step(*match.groups()))
        except ValueError:
            break
        position = match.end()
    if position < len(text):
        raise InputError("this is not a field's path. Write one like roles.prod.weight.")
    return steps


def read_step(name: str, index: str, quoted: str, bracketed: str) -> Step:
    """From the groups of `STEP`, of which one has matched."""
    if quoted:
        return str(json.loads(quoted))
    return int(index) if index else name or bracketed


def value_at(scenario: Scenario, path: str) -> Any:
    """A field's value as a file would hold it, even where that is its default."""
    try:
        return read(scenario, parse_path(path))
    except InputError as error:
        raise InputError(Problem(str(error), field=path)) from None


def read(node: Any, steps: list[Step]) -> Any:
    step, *rest = steps
    if isinstance(node, list) and step == EVERY:
        # Each in a list of its own, because `opened` would copy the whole list for each.
        return [read([entry], [0, *rest]) for entry in node]
    entries = opened(node)
    key = key_for(node, entries, step)
    child = entries[key] if isinstance(entries, list) else entries.get(key)
    if rest:
        return read(blank(node, key, child), rest)
    if isinstance(node, BaseModel):
        return node.model_dump(mode="json", include={str(key)})[str(key)]
    if isinstance(child, BaseModel):
        return child.model_dump(mode="json")
    return format_quantities(child) if isinstance(child, Stated) else child


def with_changes(scenario: Scenario, changes: Mapping[str, Any]) -> Any:
    """A document to validate, which shares every part of `scenario` that no path goes through."""
    document = Opened(scenario)
    problems = []
    given: set[tuple[Step, ...]] = set()
    for path, value in changes.items():
        try:
            steps = parse_path(path)
            # An earlier change may have given "cpus:4" whole, which has parts only once it is read.
            if any(tuple(steps[:length]) in given for length in range(len(steps))):
                with suppress(ValidationError):
                    document = Opened(Scenario.model_validate(document))
            given.add(tuple(steps))
            document = changed(with_generated_quota(scenario, document, steps), steps, value)
        except InputError as error:
            problems.append(Problem(str(error), field=path))
    if problems:
        raise InputError(*problems)
    return document


def chain_changes(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Changes that do what `first` and then `second` do."""
    every = [*first.items(), *second.items()]
    if not any(value is None or parse_path(path)[-1] == APPEND for path, value in every):
        return {path: value for path, value in first.items() if path not in second} | dict(second)
    # Adding or removing an entry moves the others, so a repeated path has to be applied twice.
    # A space after it makes it another key, and means nothing in a path.
    chained: dict[str, Any] = {}
    for path, value in every:
        while path in chained:
            path += " "
        chained[path] = value
    return chained


def with_generated_quota(scenario: Scenario, document: Any, steps: list[Step]) -> Any:
    """Before one amount of a generated role's quota changes, write out the rest, to keep them."""
    match steps:
        case ["roles", str(role), "guarantees" | "limits" as side, _] if scenario.role_trees:
            generated = resolve_roles(scenario, scenario.seed).get(role)
            written = opened(document.get("roles", {})).get(role) or RoleSettings()
            if generated and opened(written).get(side) is None:
                return changed(document, steps[:3], Stated(getattr(generated, side)))
    return document


class Opened(dict[str, Any]):
    """A section's fields while they are being changed."""

    def __init__(self, section: "BaseModel | Opened") -> None:
        super().__init__(section)
        self.model: type[BaseModel] = (
            section.model if isinstance(section, Opened) else type(section)
        )


def changed(node: Any, steps: list[Step], value: Any) -> Any:
    step, *rest = steps
    entries = opened(node)
    if isinstance(entries, list) and step == APPEND and not rest:
        return [*entries, value]
    if isinstance(entries, list) and step == EVERY:
        every = [changed(entry, rest, value) if rest else value for entry in entries]
        return [entry for entry in every if entry is not None]
    key = key_for(node, entries, step)
    if rest:
        child = entries[key] if isinstance(entries, list) else entries.get(key)
        entries[key] = changed(blank(node, key, child), rest, value)
    elif value is not None:
        entries[key] = value
    elif isinstance(entries, list) or key in entries:
        del entries[key]
    return entries


def opened(node: Any) -> Any:
    """A shallow copy of what is directly inside `node`."""
    if isinstance(node, BaseModel | Opened):
        return Opened(node)
    if isinstance(node, Stated):
        return {name: amount / 1000 for name, amount in node.items()}
    if isinstance(node, Bundle):
        if not isinstance(text := write_resources(node), str):
            raise InputError("these resources are a list of parts. Replace them whole.")
        terms = (term.partition(":") for term in text.split(";") if term)
        return {name: amount if amount[0] in "[{" else float(amount) for name, _, amount in terms}
    if isinstance(node, dict | list):
        return node.copy()
    raise InputError("the path goes on past a single value.")


def blank(parent: Any, key: Step, child: Any) -> Any:
    """What a path finds where nothing is set yet: a role's settings, or an empty map."""
    if child is not None:
        return child
    return {} if isinstance(parent, BaseModel | Opened) else RoleSettings()


def key_for(node: Any, entries: Any, step: Step) -> Any:
    if isinstance(entries, list):
        return position_in(entries, step)
    if isinstance(entries, Opened) and step not in (fields := entries.model.model_fields):
        hint = did_you_mean(str(step), fields) or f" Choose from {', '.join(fields)}."
        raise InputError(f'there is no field "{step}".{hint}')
    return str(step)


def position_in(entries: list[Any], step: Step) -> int:
    if isinstance(step, str):
        names = [name_of(entry) for entry in entries]
        if step in names:
            return names.index(step)
        if not re.fullmatch(r"[0-9]{1,9}", step):
            hint = did_you_mean(step, (str(name) for name in names if name))
            raise InputError(f'no entry is named "{step}".{hint}')
    if int(step) >= len(entries):
        raise InputError(f"there is no entry {step}: there are {len(entries)}, counted from 0.")
    return int(step)


def name_of(entry: Any) -> Any:
    return entry.get("name") if isinstance(entry, dict) else getattr(entry, "name", None)
