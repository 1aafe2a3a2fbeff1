"""The fields that a sweep varies, and how their values are typed: `1, 2, 4` or `5s..60s by 5s`."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

from allocator.errors import InputError, Problem
from allocator.limits import MAX_SWEEP_POINTS
from allocator.scenario import parse_time
from allocator.scenario.amounts import MEGABYTES

NUMBER = r"[-+]?(?:\d{1,18}(?:\.\d{1,18})?|\.\d{1,18})"
AMOUNT = re.compile(rf"({NUMBER})\s*([a-z]*)", re.IGNORECASE)
RANGE = re.compile(r"(\S+?)\s?\.{2,3}\s?(\S+?)(?: (?:by|step) ([x×*]?) ?(\S+))?", re.IGNORECASE)
# Commas that group a number's digits: "1,000", or "8,192" in a list that is spaced elsewhere.
GROUPED = re.compile(r"\d,0\d\d(?!\d)")
MAYBE_GROUPED = re.compile(r"(?<![\d.])\d{1,3},\d{3}(?!\d)")
TIME_UNITS = {"ms", "s", "m", "h", "d"}
WORDS = {"true": True, "false": False, "null": None, "default": None}
LONGEST_RANGE = 200
LONGEST_TEXT = 200_000


class Axis(NamedTuple):
    """A field of the scenario, such as `roles.prod.weight`, and the values to try in it."""

    field: str
    values: tuple[Any, ...]

    @classmethod
    def of(cls, field: str, given: str | Iterable[Any]) -> "Axis":
        """From values, or a text of values and ranges. A value given twice counts once."""
        field = field.strip()
        values: dict[str, Any] = {}
        try:
            if isinstance(given, str):
                given = chain.from_iterable(map(_expand, _split(given)))
            for count, value in enumerate(given):
                if count == MAX_SWEEP_POINTS:
                    raise InputError(f"A sweep may have at most {MAX_SWEEP_POINTS:,} points.")
                values.setdefault(repr(value), value)
            if not values:
                raise InputError("Give the values to try, such as 1, 2, 4 or 1..8.")
        except InputError as error:
            raise InputError(*(Problem(p.message, field=field) for p in error.problems)) from None
        return cls(field, tuple(values.values()))


def value_text(value: object) -> str:
    """As it is typed. Rounding would make 0.0075 and 0.008 the same."""
    if value is None:
        return "default"
    return str(value).lower() if isinstance(value, bool) else str(value)


def magnitude(value: object) -> float | None:
    """What orders a number, a size such as 8GB or a time such as 5m. None for anything else."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    if size := re.fullmatch(rf"({NUMBER})\s*([kmgtp])i?b", str(value), re.IGNORECASE):
        return float(size[1]) * MEGABYTES[size[2].lower()]
    try:
        return parse_time(value) if isinstance(value, str) else value
    except InputError:
        return None


def _split(text: str) -> Iterator[str]:
    """Split at commas and line ends, but not inside brackets: `ports:[1-2,5-6]` is one value."""
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The values may be at most {LONGEST_TEXT:,} characters long.")
    if "[" not in text and (GROUPED.search(text) or (", " in text and MAYBE_GROUPED.search(text))):
        raise InputError("Commas separate the values, so write a number as 1000, not as 1,000.")
    depth, start = 0, 0
    for mark in re.finditer(r"[][{}(),\n]", text + "\n"):
        if mark[0] in "[{(":
            depth += 1
        elif mark[0] in "]})":
            depth -= 1
        elif depth == 0:
            if item := " ".join(text[start : mark.start()].split()):
                yield item
            start = mark.end()
    if depth:
        raise InputError("The brackets do not pair up.")


def _expand(item: str) -> Iterator[Any]:
    if ".." not in item:
        yield _value(item)
    elif len(item) <= LONGEST_RANGE and (match := RANGE.fullmatch(item)):
        yield from _range(*match.groups())
    else:
        raise InputError(f'"{item[:40]}" is not a range such as 1..8, 0..1 by 0.25 or 1..64 by x2.')


def _value(item: str) -> Any:
    if re.fullmatch(NUMBER, item):
        return _with_unit(Decimal(item), "")
    return WORDS.get(item.lower(), item)


def _range(first: str, last: str, times: str | None, step: str | None) -> Iterator[Any]:
    added = [step] if step and not times else []
    (value, end, *steps), unit = _in_one_unit([first, last, *added])
    increment = steps[0] if steps else Decimal(0 if times else 1)
    factor = _amount(step)[0] if times and step else Decimal(1)
    if end < value:
        raise InputError(f"The range {first}..{last} must go upwards.")
    if factor < 1 or value * factor + increment <= value:
        raise InputError(f"Steps of {times}{step} from {first} never reach {last}.")
    if end.adjusted() - (increment or value).adjusted() > 20:
        raise InputError(f"The steps are too small for a range that ends at {last}.")
    while value <= end:
        yield _with_unit(value, unit)
        value = value * factor + increment


def _in_one_unit(texts: list[str]) -> tuple[list[Decimal], str]:
    amounts = [_amount(text) for text in texts]
    units = {unit for _, unit in amounts if unit}
    if len({unit.lower() for unit in units}) <= 1:
        return [number for number, _ in amounts], min(units, default="")
    if all(unit.lower() in TIME_UNITS for _, unit in amounts):
        return [Decimal(str(parse_time(text))) for text in texts], "s"
    raise InputError(f"Give the whole range in one unit, not in {' and '.join(sorted(units))}.")


def _amount(text: str) -> tuple[Decimal, str]:
    match = AMOUNT.fullmatch(text)
    if not match:
        raise InputError(f'A range runs between numbers, and "{text}" is not one.')
    return Decimal(match[1]), match[2]


def _with_unit(number: Decimal, unit: str) -> int | float | str:
    plain = int(number) if number == int(number) else float(number)
    return f"{plain}{unit}" if unit else plain
