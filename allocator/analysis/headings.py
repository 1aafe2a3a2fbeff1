"""A heading for a comparison, made from what differs between its two scenarios."""

from collections.abc import Sequence
from typing import Any

from allocator.scenario import phrases
from allocator.scenario.difference import brief
from allocator.scenario.paths import parse_path

LABELS = ("name", "description")
NAMED_IN_FULL = 2
MODE_HEADINGS = {
    "direct": "Schedule directly, in place of offers",
    "offers": "Make offers, in place of direct scheduling",
}


def heading_for(differences: Sequence[tuple[str, Any, Any]]) -> str:
    """From each field's path, old value and new value. Empty if the scenarios are the same."""
    for path, _, mode in differences:
        if path == "allocator.mode":  # What else differs follows from that.
            return MODE_HEADINGS[mode]
    telling = [one for one in differences if one[0] not in LABELS] or differences
    if len(telling) > NAMED_IN_FULL:
        return f"Change {phrases.names([_field(path) for path, _, _ in telling])}"
    text = "; and ".join(_in_words(*one) for one in telling)
    return text[:1].upper() + text[1:]


def _in_words(path: str, before: Any, after: Any) -> str:
    if after is None:
        return f"remove {_field(path)}"
    if before is None and isinstance(after, dict):
        return f"add {_field(path)}"
    if before is None:
        return f"set {_field(path)} to {brief(after)}"
    return f"change {_field(path)} from {brief(before)} to {brief(after)}"


def _field(path: str) -> str:
    match parse_path(path):
        case ["roles" | "frameworks" | "agents", str(owner), *steps] if steps:
            setting = ".".join(map(str, steps))
            return f"{phrases.possessive(owner)} {setting}"
    return path
