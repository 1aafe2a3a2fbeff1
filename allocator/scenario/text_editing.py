"""Writing a scenario's changed fields into its text, so that comments and `32GB` stay as typed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import orjson
from ruamel.yaml.error import YAMLError

from allocator.errors import InputError
from allocator.scenario.loading import to_document
from allocator.scenario.model import Scenario
from allocator.scenario.paths import field_path, value_at
from allocator.scenario.yaml_editing import TextEdit, rewrite_entries, rewrite_json, round_trip
from allocator.scenario.yaml_text import Document, Location, write_yaml

LARGE_TEXT = 2**18  # characters
BY_HAND = re.compile(r"#|\d ?([KMGT]i?|(?i:[kmgt]i?b))\b")  # a comment, or a unit of size


def rewrite_scenario(text: str, before: Scenario, after: Scenario) -> str:
    """A text of `after` that is as like `text`, which reads as `before`, as it can be."""
    if before == after:
        return text
    new = to_document(after)
    anew, lines = write_yaml(new), text.removesuffix("\n").split("\n")
    # A large import is not worth reading again, unless a line that would go was edited by hand.
    if len(text) > LARGE_TEXT and not any(map(BY_HAND.search, {*lines} - {*anew.split("\n")})):
        return anew
    old = to_document(before)
    if len(text) <= LARGE_TEXT and text == write_yaml(old):
        return anew
    edits = list(edits_between(old, new, (), after))
    sections = [TextEdit((key,), old.get(key), new.get(key)) for key in old | new]
    attempts = [
        (rewrite_json, edits),
        (rewrite_entries, edits),
        (round_trip, edits),  # an alias ties entries together, so they cannot be read apart
        (rewrite_entries, [edit for edit in sections if edit.old != edit.new]),
    ]
    for rewrite, wanted in attempts:
        with suppress(YAMLError, ValueError, LookupError, TypeError, AttributeError):
            rewritten = "".join(f"{line}\n" for line in rewrite(lines, wanted))
            document = Document(rewritten)
            if not document.problems and Scenario.model_validate(document.root) == after:
                return rewritten
    return anew


def edits_between(old: Any, new: Any, place: Location, after: Scenario) -> Iterator[TextEdit]:
    """Compares two documents, which leave defaults out. A list's edits come last entry first."""
    if old == new:
        return
    if old is not None and new is None:
        new = default_at(place, after)
    is_whole = place[-1:] == ("resources",)  # its parts are not written in the order typed
    if isinstance(new, dict) and isinstance(old, dict | None) and (old or new):
        old = old or {}
        for key in old | new:
            yield from edits_between(old.get(key), new.get(key), (*place, key), after)
    elif isinstance(old, list) and isinstance(new, list) and old and new and not is_whole:
        yield from list_edits(old, new, place, after)
    else:
        yield TextEdit(place, old, new)


def default_at(place: Location, scenario: Scenario) -> Any:
    """What to write where a value went back to its default, so that its comment has a line."""
    with suppress(InputError):
        default = value_at(scenario, field_path(*place))
        if isinstance(default, dict):
            return {} if default else None
        return default if default != "" else None
    return None


def list_edits(
    old: list[Any], new: list[Any], place: Location, after: Scenario
) -> Iterator[TextEdit]:
    first, second = ([orjson.dumps(entry) for entry in side] for side in (old, new))
    spans = [("replace", 0, len(old), 0, len(new))]
    if len(old) != len(new):
        spans = list(SequenceMatcher(None, first, second).get_opcodes())
    for _, start, end, new_start, new_end in reversed(spans):
        paired = min(end - start, new_end - new_start)
        for entry in reversed(new[new_start + paired : new_end]):
            yield TextEdit((*place, end), None, entry)
        for position in reversed(range(start + paired, end)):
            yield TextEdit((*place, position), old[position], None)
        for offset in range(paired):
            now = new_start + offset
            for edit in edits_between(old[start + offset], new[now], (*place, now), after):
                inside = edit.place[len(place) + 1 :]
                yield edit._replace(place=(*place, start + offset, *inside))
