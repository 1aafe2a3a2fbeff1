"""What the readers of files with several events share."""

import re

from allocator.errors import InputError
from allocator.limits import MAX_PROFILES_PER_FILE

_MODIFIERS = re.compile(r"(?<=.)[:/]([ukhIGHpPSDWe]{1,8})$")


def perf_event(name: str) -> str:
    """Without the precision modifiers, which say how an event was sampled and not what it is."""
    found = _MODIFIERS.search(name)
    if not found or name[found.start()] == "/":
        return name
    kept = re.sub("[pPH]", "", found[1])
    return name[: found.start()] + (f":{kept}" if kept else "")


def perf_unit(event: str) -> tuple[str, float]:
    """The unit that an event's periods add up to, and how many of it one period is."""
    name = _MODIFIERS.sub("", event)
    if name in ("cpu-clock", "task-clock"):
        return "seconds", 1e-9
    return name or "events", 1.0


def check_profile_count(count: int) -> None:
    if count > MAX_PROFILES_PER_FILE:
        raise InputError(f"A file may hold at most {MAX_PROFILES_PER_FILE:,} events or threads.")
