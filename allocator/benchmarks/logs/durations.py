"""Durations, in the units that Mesos prints and the spellings that people retype them in."""

import re
from decimal import Decimal

from allocator.scenario.times import UNITS

# As in a scenario, but a lone m, d or w after a number in prose is too seldom a time.
_SECONDS_IN = {unit.casefold(): size for unit, size in UNITS.items() if unit not in ("m", "d", "w")}
_SECONDS_IN |= dict.fromkeys(["nsec", "nsecs", "nanosecond", "nanoseconds"], UNITS["ns"])
_SECONDS_IN |= dict.fromkeys(["usec", "usecs", "microsecond", "microseconds"], UNITS["us"])
_SECONDS_IN["millis"] = UNITS["ms"]
_NUMBER = r"(?:\d{1,18}(?:[.,]\d{1,30}){0,6}|\.\d{1,30})(?:e[-+]?\d{1,2})?"
_UNIT = "|".join(sorted(_SECONDS_IN, key=len, reverse=True))
# Text copied out of a web page can lose its line breaks with no space in their place.
_END = r"(?:(?![^\W_])|(?=(?-i:[A-Z][a-z]|round|allocate)))"

# The hours and minutes of `1m3.5s` or `2 min 5 s`.
_LARGER = r"(\d{1,4}) ?(hours?|hrs?|h|minutes?|mins?|m) ?"

DURATION = re.compile(
    rf"(?=[\d.])(?<![\w.])(?<!\d,)(?P<larger>(?:{_LARGER}){{0,2}})"
    rf"(?P<number>(?>{_NUMBER})) ?(?=[a-zµμ])(?P<unit>{_UNIT}){_END}",
    re.IGNORECASE,
)


def seconds_of(duration: re.Match[str]) -> float:
    """Raises ValueError, with the reason, when the number can be read in two ways."""
    unit = _SECONDS_IN.get(duration["unit"].casefold())
    if unit is None:
        raise ValueError(f'"{duration["unit"]}" is not a unit of time.')
    parts = re.findall(_LARGER, duration["larger"], re.IGNORECASE)
    larger = sum(int(count) * (3600 if name[0] in "hH" else 60) for count, name in parts)
    return float(larger + _number(duration["number"]) * unit)


def _number(text: str) -> Decimal:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        whole, fraction = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f'"{text}" could mean {whole} or {fraction}. Write one of those.')
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        return Decimal(text.replace(",", ""))
    if text.count(",") + text.count(".") > 1:
        raise ValueError(f'"{text}" is not a number. Write it like 1234.5.')
    return Decimal(text.replace(",", "."))
