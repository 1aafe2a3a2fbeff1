"""Times as people write them (`500ms`, `5m`, `forever`), held as seconds."""

import math
import re
from decimal import Decimal
from functools import lru_cache

from allocator.errors import InputError

FOREVER = math.inf
LONGEST = 1e10  # seconds, about 300 years
SPELLINGS = {
    "1e-9": "ns",
    "1e-6": "us µs",
    "1e-3": "ms msec msecs millisecond milliseconds",
    "1": "s sec secs second seconds",
    "60": "m min mins minute minutes",
    "3600": "h hr hrs hour hours",
    "86400": "d day days",
    "604800": "w week weeks",
}
UNITS = {unit: Decimal(size) for size, units in SPELLINGS.items() for unit in units.split()}
NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?"
TERM = re.compile(rf"({NUMBER})\s*([a-zµ]*)\s*", re.ASCII)
WHOLE_UNITS = {unit: float(UNITS[unit]) for unit in "smhd"}


def parse_time(value: object) -> float:
    """Seconds, from a number of them or from text such as `90s`, `1h30m` or `forever`."""
    if isinstance(value, str):
        return whole_seconds_in(value) or seconds_in(value.strip())
    if value == FOREVER:
        return FOREVER
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError("must be a time, such as 30s, 5m or forever.")
    return seconds_in(str(value))


def whole_seconds_in(text: str) -> float | None:
    """A short cut for a time such as `90s`, of which a trace has too many to cache."""
    digits = text[:-1]
    if digits.isdigit() and digits.isascii() and len(digits) <= 10 and text[-1] in WHOLE_UNITS:
        seconds = int(digits) * WHOLE_UNITS[text[-1]]
        return seconds if seconds <= LONGEST else None
    return None


@lru_cache(maxsize=4096)
def seconds_in(text: str) -> float:
    lower = text.lower()
    if lower in ("forever", "never"):
        return FOREVER
    if lower.startswith("-"):
        raise InputError(f"a time cannot be negative, and this is {text[:40]}.")
    terms = TERM.findall(lower[:60])
    bare_number = len(terms) == 1 and not terms[0][1]
    understood = terms and len(text) <= 60 and not TERM.sub("", lower)
    if not understood or not (bare_number or all(unit in UNITS for _, unit in terms)):
        raise InputError(
            f'"{text[:40]}" is not a time. Write seconds, or 500ms, 30s, 5m, 2h, 7d or forever.'
        )
    seconds = float(sum(Decimal(number) * UNITS[unit or "s"] for number, unit in terms))
    if seconds > LONGEST:
        raise InputError(f"{text} is more than 300 years. Write forever for a time without end.")
    return round(seconds, 9)


def format_time(seconds: float) -> str:
    """The shortest usual spelling that reads back as exactly `seconds`."""
    if seconds == FOREVER:
        return "forever"
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60), ("s", 1)):
        if seconds and seconds % size == 0:
            return f"{int(seconds // size)}{unit}"
    if 0 < seconds < 1 and round(seconds, 3) == seconds:
        return f"{round(seconds * 1000)}ms"
    return f"{Decimal(repr(seconds)).normalize():f}s"


def count_rounds(duration: float, interval: float) -> int:
    """In whole nanoseconds, as the engine's clock is: in doubles, 2.1 / 0.3 is more than 7."""
    return -(-round(duration * 1e9) // round(interval * 1e9))
