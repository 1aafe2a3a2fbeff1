"""Changes to a scenario as they are typed on a command line: `roles.prod.weight=3`."""

from collections.abc import Iterable
from typing import Any

from allocator.errors import InputError, Problem
from allocator.scenario.paths import chain_changes
from allocator.scenario.yaml_text import Document


def read_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Values by field path, for `edit_scenario`. They take effect in the order given."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        path, _, text = map(str.strip, assignment.partition("="))
        if not (path and text):
            raise InputError(f'Write PATH=VALUE, as in roles.prod.weight=3, not "{assignment}".')
        try:
            changes = chain_changes(changes, {path: _value(text)})
        except InputError as error:
            raise InputError(*(Problem(p.message, field=path) for p in error.problems)) from None
    return changes


def _value(text: str) -> Any:
    """Only lists, maps and quotes are read as YAML, in which `*` or `a: b` would not be text."""
    if text.lower() in ("null", "default"):
        return None
    return Document(text).root if text[0] in "[{\"'" else text
