"""Amounts, times, lists of names and spelling hints, as they read in a sentence."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from allocator.durations import duration as duration
from allocator.resources import Bundle

NAMES_SHOWN = 3
LONGEST_RANGES = 80  # In characters. A fragmented set of ports is counted instead.
MEASURED_IN_MEGABYTES = ("mem", "disk")
DIGITS = re.compile(r"[0-9]+")


def amount(name: str, thousandths: int, exact: bool = False) -> str:
    """12 cpus; 31.5 GB mem. An amount that will be typed into a cluster must be `exact`."""
    value = thousandths / 1000
    if name in MEASURED_IN_MEGABYTES:
        for unit, size in (("TB", 1024**2), ("GB", 1024)):
            rounded = round(value / size, 2 if value < 10 * size else 1)
            if value >= size and (rounded * size == value or not exact):
                return f"{number(rounded)} {unit} {name}"
        return f"{number(value)} MB {name}"
    if value == 1 and name in ("cpus", "gpus", "ports"):
        return f"1 {name[:-1]}"
    return f"{number(value)} {name}"


def amounts(quantities: Mapping[str, int], exact: bool = False) -> str:
    return series([amount(*entry, exact) for entry in sorted(quantities.items())]) or "nothing"


def resources(bundle: Bundle, exact: bool = False) -> str:
    """As `amounts`, with ranges and sets too."""
    parts = [amount(*entry, exact) for entry in sorted(bundle.quantities.items())]
    if others := bundle.filter(lambda kind: not kind.scalar):
        text = str(others)
        parts.append(text if len(text) <= LONGEST_RANGES else amounts(others.sizes()))
    return series(parts) or "nothing"


def work(resource_seconds: Mapping[str, float]) -> str:
    """120 gpu-hours; 40 cpu-seconds; 31.5 GB-hours of mem."""
    parts = []
    for name, value in sorted(resource_seconds.items()):
        if name in MEASURED_IN_MEGABYTES:
            value, noun, of = value / 1024, "GB", f" of {name}"
        else:
            noun, of = name[:-1] if name in ("cpus", "gpus") else name, ""
        value, unit = (value / 3600, "hours") if value >= 7200 else (value, "seconds")
        parts.append(f"{number(round(value, 0 if value >= 100 else 1))} {noun}-{unit}{of}")
    return series(parts) or "nothing"


def possessive(name: str) -> str:
    return f"{name}'" if name.endswith("s") else f"{name}'s"


def number(value: float) -> str:
    return f"{value:,.3f}".rstrip("0").rstrip(".")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def series(parts: Sequence[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def names(all_names: Sequence[str]) -> str:
    """a, b, c and 7 more."""
    if len(all_names) <= NAMES_SHOWN + 1:
        return series(all_names)
    return series([*all_names[:NAMES_SHOWN], f"{len(all_names) - NAMES_SHOWN:,} more"])


def did_you_mean(word: str, choices: Iterable[str], likeness: float = 0.65) -> str:
    """A sentence naming the nearest choice, or nothing if none is near."""
    # Comparing is slow, so among very many choices only those that start alike are tried.
    known = {choice.lower(): choice for choice in choices}
    candidates = list(known)
    if len(candidates) > 200:
        candidates = [choice for choice in candidates if choice[:3] == word[:3].lower()][:200]
    nearest = get_close_matches(word.lower()[:100], candidates, n=1, cutoff=likeness)
    return f' Did you mean "{known[nearest[0]]}"?' if nearest else ""


def natural(value: Any) -> Any:
    """A key by which node-2 comes before node-10."""
    if not isinstance(value, str):
        return value
    return DIGITS.sub(lambda digits: digits[0].zfill(12), value.casefold())
