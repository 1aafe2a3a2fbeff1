"""Amounts by resource name, in thousandths so that they add up exactly."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import TypeAlias

from allocator.errors import InputError

Quantities: TypeAlias = dict[str, int]
"""An absent name is zero, and no name maps to zero. Never changed once shared."""

Limits: TypeAlias = dict[str, int]
"""An absent name is unlimited, and zero forbids."""

UsualAmounts: TypeAlias = tuple[int, int, int, int]
"""Of cpus, mem, disk and gpus."""

LARGEST_SCALAR = 1e15
"""Mesos keeps thousandths in 64 bits, which holds a little more than this."""

USUAL_RESOURCES = {"cpus": 0, "mem": 1, "gpus": 2, "disk": 3}


def to_thousandths(value: float) -> int:
    if not 0 <= value <= LARGEST_SCALAR:
        raise InputError(f"{value} is not an amount: use a number from 0 to {LARGEST_SCALAR:g}")
    return int(value * 1000 + 0.5)


def to_units(quantities: Mapping[str, int]) -> dict[str, float]:
    return {name: amount / 1000 for name, amount in sorted(quantities.items())}


def in_units(thousandths: float | None) -> float | None:
    return None if thousandths is None else thousandths / 1000


def resources_in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (USUAL_RESOURCES.get(name, len(USUAL_RESOURCES)), name))


def split_usual(quantities: Mapping[str, int]) -> tuple[UsualAmounts, Quantities]:
    """The amounts of the usual resources, and the quantities of all others."""
    others = dict(quantities)
    pop = others.pop
    return (pop("cpus", 0), pop("mem", 0), pop("disk", 0), pop("gpus", 0)), others


def format_scalar(amount: int) -> str:
    whole, fraction = divmod(amount, 1000)
    return f"{whole}.{fraction:03}".rstrip("0") if fraction else str(whole)


def plus(quantities: Mapping[str, int], more: Mapping[str, int]) -> Quantities:
    result = dict(quantities)
    for name, amount in more.items():
        result[name] = result.get(name, 0) + amount
    return result


def total(parts: Iterable[Mapping[str, int]]) -> Quantities:
    return reduce(plus, parts, {})


def times(each: Mapping[str, int], count: int) -> Quantities:
    return {name: amount * count for name, amount in each.items()}


def minus(quantities: Mapping[str, int], less: Mapping[str, int]) -> Quantities:
    """The difference, stopping at zero for each name."""
    # Loops, here and below: a comprehension is a call of its own, and rounds make many.
    result = {}
    for name, amount in quantities.items():
        if name in less:
            amount -= less[name]
        if amount > 0:
            result[name] = amount
    return result


def room_under(limits: Limits, used: Mapping[str, int]) -> Limits:
    """The limits that remain. A used-up name stays, as zero."""
    room = limits
    for name, left in limits.items():
        if left and name in used:
            if room is limits:
                room = dict(limits)
            room[name] = left - used[name] if left > used[name] else 0
    return room


def covers(quantities: Mapping[str, int], wanted: Mapping[str, int]) -> bool:
    for name, amount in wanted.items():  # noqa: SIM110
        if quantities.get(name, 0) < amount:
            return False
    return True


def nonzero(amounts: Mapping[str, int]) -> Quantities:
    return {name: amount for name, amount in amounts.items() if amount}
