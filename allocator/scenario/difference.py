"""What differs between two scenarios, field by field."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple

import orjson
from pydantic import BaseModel

from allocator.scenario.model import RoleSettings, Scenario
from allocator.scenario.paths import Step, field_path


class FieldChange(NamedTuple):
    """Values are as a file would hold them, and None where there is none."""

    path: str
    before: Any
    after: Any

    def __str__(self) -> str:
        if self.before is None:
            return f"{self.path}: added {brief(self.after)}"
        if self.after is None:
            return f"{self.path}: removed {brief(self.before)}"
        return f"{self.path}: {brief(self.before)} → {brief(self.after)}"


def in_full(value: object) -> str | None:
    """A field's whole value as text: JSON, unless it is text already."""
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()


def brief(value: Any) -> str:
    text = (value or "none") if isinstance(value, str) else orjson.dumps(value).decode()
    return text if len(text) <= 160 else f"{text[:159]}…"


def changes_in_words(changes: Mapping[str, Any]) -> str:
    """Of new values by field path."""
    return "; ".join(
        f"{path.strip()} removed" if value is None else f"{path.strip()} = {brief(value)}"
        for path, value in changes.items()
    )


def diff_scenarios(before: Scenario, after: Scenario) -> list[FieldChange]:
    """Every field that differs, in file order. Agents and frameworks are matched by name."""
    return list(diff_sections(before, after, ()))


def diff_sections(
    before: BaseModel, after: BaseModel, path: tuple[Step, ...]
) -> Iterator[FieldChange]:
    for key, old in before:
        new = getattr(after, key)
        if old is new or old == new:
            continue
        if isinstance(old, BaseModel) and type(old) is type(new):
            yield from diff_sections(old, new, (*path, key))
        elif path == () and key == "roles":
            for role in old | new:
                first, second = (side.get(role) or RoleSettings() for side in (old, new))
                yield from diff_sections(first, second, (key, role))
                if first == second and (role in old) != (role in new):
                    listed = (written(side.get(role)) for side in (old, new))
                    yield FieldChange(field_path(key, role), *listed)
        elif isinstance(old, list) and isinstance((old or new)[0], BaseModel):
            yield from diff_entries(old, new, (*path, key))
        else:
            values = (side.model_dump(mode="json", include={key})[key] for side in (before, after))
            yield FieldChange(field_path(*path, key), *values)


def diff_entries(
    before: list[Any], after: list[Any], path: tuple[Step, ...]
) -> Iterator[FieldChange]:
    for step, old, new in pair_by_name(before, after) or pair_by_content(before, after):
        if old is None or new is None:
            yield FieldChange(field_path(*path, step), written(old), written(new))
        elif old is not new and old != new:
            yield from diff_sections(old, new, (*path, step))


def written(entry: BaseModel | None) -> Any:
    return None if entry is None else entry.model_dump(mode="json", exclude_defaults=True)


def pair_by_name(before: list[Any], after: list[Any]) -> list[tuple[Step, Any, Any]]:
    """Nothing unless every entry has a name of its own."""
    old, new = ({e.name: e for e in side if hasattr(e, "name")} for side in (before, after))
    if len(old) < len(before) or len(new) < len(after):
        return []
    return [(name, old.get(name), new.get(name)) for name in old | new]


def pair_by_content(before: list[Any], after: list[Any]) -> Iterator[tuple[Step, Any, Any]]:
    """Lines equal entries up first, so that one inserted task is one change."""
    first, second = ([entry.model_dump_json() for entry in side] for side in (before, after))
    steps = SequenceMatcher(None, first, second).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in steps:
        if tag != "equal":
            old, new = before[old_start:old_end], after[new_start:new_end]
            for offset, (was, now) in enumerate(zip_longest(old, new)):
                yield (old_start if now is None else new_start) + offset, was, now
