"""What each function costs in a profile, and how that changed between two."""

from collections.abc import Callable
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from allocator.durations import duration
from allocator.errors import InputError
from allocator.profiling.stacks import ROOT, Stacks


class FunctionCost(NamedTuple):
    """`own` is spent in the function itself; `total` adds its callees, counting recursion once."""

    name: str
    own: float
    total: float


class CostChange(NamedTuple):
    name: str
    own_before: float
    own_after: float
    total_before: float
    total_after: float

    @property
    def own_change(self) -> float:
        return self.own_after - self.own_before

    @property
    def total_change(self) -> float:
        return self.total_after - self.total_before


def format_cost(value: float, unit: str) -> str:
    if unit == "percent":
        return f"{value:.2f}%"
    if unit == "seconds":
        return duration(value)
    unit = unit.removesuffix("s") if value == 1 else unit
    return f"{value:,.0f} {unit}" if abs(value) >= 1000 else f"{value:.4g} {unit}"


def function_costs(stacks: Stacks, scale: float | None = None) -> list[FunctionCost]:
    """Every function, costliest own cost first: in the profile's unit, unless given a `scale`."""
    scale = stacks.scale if scale is None else scale
    weighed = zip(stacks.names, *stacks.function_weights, strict=True)
    costs = [FunctionCost(name, own * scale, total * scale) for name, own, total in weighed][1:]
    # The last sort decides first. Three plain keys take half the time of one tuple.
    costs.sort(key=attrgetter("name"))
    costs.sort(key=attrgetter("total"), reverse=True)
    costs.sort(key=attrgetter("own"), reverse=True)
    return costs


def mismatch(before: Stacks, after: Stacks) -> str | None:
    """Why the amounts of two profiles cannot be compared, or None if they can."""
    if before.unit != after.unit:
        return f"One profile counts {before.unit} and the other {after.unit}"
    from_perf = before.format.startswith("perf") and after.format.startswith("perf")
    if from_perf and before.event != after.event:
        return f"One profile measures {before.event or 'an unnamed event'} and the other does not"
    return None


def scales(before: Stacks, after: Stacks, normalise: bool) -> tuple[float, float]:
    """What a weight of each is worth in a comparison: their unit, or percent if normalised."""
    if normalise:
        return 100 / (before.subtotals[ROOT] or 1), 100 / (after.subtotals[ROOT] or 1)
    if reason := mismatch(before, after):
        raise InputError(f"{reason}, so only their shares can be compared: normalise them.")
    return before.scale, after.scale


def largest_changes(before: Stacks, after: Stacks, normalise: bool = False) -> list[CostChange]:
    """Every function of either profile, the largest change of own cost first."""
    scale_before, scale_after = scales(before, after, normalise)
    old = {cost.name: cost for cost in function_costs(before, scale_before)}
    new = {cost.name: cost for cost in function_costs(after, scale_after)}
    absent = FunctionCost("", 0.0, 0.0)
    changes = []
    for name in old | new:
        was, now = old.get(name, absent), new.get(name, absent)
        changes.append(CostChange(name, was.own, now.own, was.total, now.total))
    return sorted(changes, key=lambda c: (-abs(c.own_change), -abs(c.total_change), c.name))


def matched_share(stacks: Stacks, matches: Callable[[str], bool]) -> float:
    """The share of the whole that has a matching frame on its stack, each stack counted once."""
    wanted = [False, *map(matches, stacks.names[1:])]
    inside = bytearray(1)
    for parent, function in zip(stacks.parents[1:], stacks.functions[1:], strict=True):
        inside.append(inside[parent] or wanted[function])
    return sum(compress(stacks.weights, inside)) / (stacks.subtotals[ROOT] or 1)
