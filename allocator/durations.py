"""Lengths of time in words. `seconds` in static/js/ui/format.js gives the same, by a test."""

from decimal import ROUND_HALF_UP, Decimal

# The least time that is written in each unit, the unit in seconds, and its name.
_UNITS = (
    (172800, 86400, "days"),
    (7200, 3600, "h"),
    (120, 60, "min"),
    (0.9995, 1, "s"),
    (0.9995e-3, 1e-3, "ms"),
    (0.9995e-6, 1e-6, "µs"),
    (0, 1e-9, "ns"),
)


def duration(seconds: float | None) -> str:
    """About three significant digits, in the unit that suits: "65.2 µs", "90 s", "2.19 min"."""
    if seconds is None:
        return "-"
    size, name = next(unit[1:] for unit in _UNITS if abs(seconds or 1) >= unit[0])
    value = abs(seconds / size)
    decimals = 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3
    rounded = (Decimal(repr(value)) * 10**decimals).to_integral_value(ROUND_HALF_UP) / 10**decimals
    return f"{'-' if seconds < 0 else ''}{rounded.normalize():,f} {name}"
