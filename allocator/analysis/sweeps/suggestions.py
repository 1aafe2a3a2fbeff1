"""Fields worth varying in a scenario, each with values worth trying."""

import math
import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import JsonValue
from typing_extensions import TypedDict

from allocator.engine.placements import PLACEMENTS
from allocator.engine.sorters import SORTERS
from allocator.scenario import Scenario, field_path, sweepable_fields
from allocator.scenario.capacity import cluster_total
from allocator.scenario.contention import trace_slack
from allocator.scenario.model import AllocatorSettings
from allocator.scenario.paths import parse_path

USUAL_VALUES = {
    "weight": "0.5, 1, 2, 4, 8",
    "refuse": "1s, 5s, 30s, 2m, 10m",
    "offer_timeout": "5s, 30s, 2m, forever",
    "half_life": "1h, 1d, 7d, 30d",
    "preempt": "false, true",
}
STEPS_TO_SEARCH = 64


class SuggestedField(TypedDict):
    """`values` are a few to compare, and `range` many to search, or empty if they have no order.

    `around` is a likelier value than the present one, where the scenario suggests any.
    """

    field: str
    value: JsonValue
    around: float | None
    values: str
    range: str


def suggest_fields(scenario: Scenario) -> list[SuggestedField]:
    slack = trace_slack(scenario)
    known = sweepable_fields(scenario)
    around = {"scale.cluster": slack.scale} if slack else {}
    unset = dict(_unset_guarantees(scenario, known))
    return [
        _suggest(scenario, field, value, (around | unset).get(field))
        for field, value in [*known, *((field, 0) for field in unset)]
    ]


def _unset_guarantees(
    scenario: Scenario, known: list[tuple[str, Any]]
) -> Iterator[tuple[str, int]]:
    """For each role, of the resource that is most often scarce, around a quarter of the cluster."""
    total, paths = cluster_total(scenario), dict(known)
    name = "gpus" if total.get("gpus") else "cpus"
    for path in paths if total.get(name) else ():
        match parse_path(path):
            case ["roles", str(role), "weight"]:
                may_have = "/" not in role or scenario.allocator.has_hierarchical_quota
                if (
                    may_have
                    and (field := field_path("roles", role, "guarantees", name)) not in paths
                ):
                    yield field, math.ceil(total[name] / 4000)


def _suggest(scenario: Scenario, field: str, value: Any, around: float | None) -> SuggestedField:
    key = str(parse_path(field)[-1])
    values, searched = USUAL_VALUES.get(key) or ", ".join(_choices(scenario, key)), ""
    likely = re.fullmatch(r"([0-9.]+)([a-z]*)", str(around or value), re.IGNORECASE)
    if likely and (size := float(likely[1])):
        unit, whole = likely[2], key == "count" or key in ("cpus", "gpus")
        sizes = [size * factor for factor in (0.5, 1, 1.5, 2)]
        tidy = [math.ceil(each) if whole else float(f"{each:.6g}") for each in sizes]
        values = values or ", ".join(dict.fromkeys(f"{_plain(each)}{unit}" for each in tidy))
        step = float(f"{4 * size / STEPS_TO_SEARCH:.1g}")
        step = 1 if key == "count" and size <= 250 else max(step, 1) if whole else step
        first, last = _plain(step), _plain(round(4 * size / step) * step)
        searched = f"{first}{unit}..{last}{unit}" + (f" by {first}{unit}" if step != 1 else "")
    return SuggestedField(field=field, value=value, around=around, values=values, range=searched)


def _plain(number: float) -> str:
    return f"{number:.9f}".rstrip("0").rstrip(".")


def _choices(scenario: Scenario, key: str) -> list[str]:
    """The names that a setting may have, those of loaded plug-ins included."""
    if key == "sorter":
        return [name for name, each in SORTERS.items() if scenario.is_direct or not each.needs_jobs]
    if key == "placement":
        return list(PLACEMENTS)
    setting = AllocatorSettings.model_fields.get(key)
    return [word for word in get_args(setting and setting.annotation) if isinstance(word, str)]
