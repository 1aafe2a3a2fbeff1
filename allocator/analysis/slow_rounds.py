"""Changes that would shorten a real master's rounds, each proven by reruns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Any

from pydantic import JsonValue

from allocator.analysis.round_cost import rough, split_by_cause, with_estimate
from allocator.errors import InputError
from allocator.scenario import Scenario, edit_scenario, field_path, phrases
from allocator.scenario.frameworks import Behavior
from allocator.scenario.randomness import depends_on_seed
from allocator.scenario.times import FOREVER
from allocator.simulation import Result, simulate

SEEDS = 3
LEAST_SAVING = 0.1
LONG_REFUSAL = 3600


@dataclass(frozen=True)
class RoundRemedy:
    """A change that saves a tenth or more of the mean round on every seed tried."""

    change: str
    before: float
    after: float
    seeds: int
    gain: str
    cost: str
    is_costly: bool
    edits: dict[str, JsonValue]


@dataclass(frozen=True)
class RoundRemedies:
    remedies: list[RoundRemedy]
    tried: list[str]
    """Changes that saved too little."""


def find_round_remedies(
    scenario: Scenario, seed: int | None = None, progress: Callable[[int, int], None] | None = None
) -> RoundRemedies:
    """Those that cost no framework anything come first, and then those that save most."""
    first = scenario.seed if seed is None else seed
    seeds = range(first, first + (SEEDS if depends_on_seed(scenario) else 1))
    baseline = cache(lambda seed: simulate(with_estimate(scenario), seed))
    parts = split_by_cause(baseline(first).round_costs.mean_by_cause())
    causes = {part.cause for part in parts if part.fraction >= LEAST_SAVING}
    levers = [(change, edits) for change, edits in _levers(scenario, causes) if edits]
    remedies, tried = [], []
    for number, (change, edits) in enumerate(levers):
        try:
            changed = with_estimate(edit_scenario(scenario, edits))
        except InputError:
            continue
        pairs = []
        for step, each in enumerate(seeds, start=number * len(seeds)):
            if progress:
                progress(step, len(levers) * len(seeds))
            before, after = baseline(each), simulate(changed, each)
            if after.round_costs.mean() > (1 - LEAST_SAVING) * before.round_costs.mean():
                tried.append(change)
                break
            pairs.append((before, after))
        else:
            remedies.append(_remedy(change, edits, pairs))
    return RoundRemedies(sorted(remedies, key=lambda each: (each.is_costly, each.after)), tried)


def _levers(scenario: Scenario, causes: set[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    def behave(
        who: Callable[[Behavior], bool], how: str, **fields: Any
    ) -> tuple[str, dict[str, Any]]:
        groups = [group for group in scenario.frameworks if who(group.behavior)]
        count = sum(group.count for group in groups)
        named = groups[0].name if count == 1 else phrases.plural(count, "framework")
        return f"Have {named} {how}", {
            field_path("frameworks", group.name, "behavior", name): value
            for group in groups
            for name, value in fields.items()
        }

    yield behave(
        lambda behavior: not behavior.suppress_when_idle,
        "suppress offers while idle",
        suppress_when_idle=True,
        revive_on_demand=True,
    )
    yield behave(lambda b: b.revive_every != FOREVER, "stop reviving on a timer", revive_every=None)
    if causes & {"offers", "reservations", "ports"}:
        yield behave(
            lambda behavior: behavior.refuse < LONG_REFUSAL,
            "refuse for an hour, and revive for new tasks",
            refuse="1h",
            revive_on_demand=True,
        )
    if causes & {"refusals", "quota", "offers"} and (smallest := _smallest_task(scenario)):
        text = ";".join(f"{name}:{amount / 1000:g}" for name, amount in smallest.items())
        change = f"Offer no less than {phrases.amounts(smallest)}, which every task needs"
        yield change, {"allocator.min_allocatable": [text]}
    if "quota" in causes:
        for side in ("limits", "guarantees"):
            roles = [role for role, settings in scenario.roles.items() if getattr(settings, side)]
            if roles:
                edits = {field_path("roles", role, side): None for role in roles}
                yield f"Remove the {side} of {phrases.names(roles)}", edits


def _smallest_task(scenario: Scenario) -> dict[str, int]:
    entries = [tasks for group in scenario.frameworks for tasks in group.tasks]
    if not entries or any(tasks.size != 1 for tasks in entries):
        return {}
    sizes = [tasks.resources.quantities for tasks in entries]
    least = {name: min(size.get(name, 0) for size in sizes) for name in ("cpus", "mem")}
    return {name: amount for name, amount in least.items() if amount}


def _remedy(change: str, edits: dict[str, Any], pairs: list[tuple[Result, Result]]) -> RoundRemedy:
    before, after = (fmean(pair[side].round_costs.mean() for pair in pairs) for side in (0, 1))
    losers = [
        name
        for name in pairs[0][0].frameworks
        if sum(new.frameworks[name].launched - old.frameworks[name].launched for old, new in pairs)
        < 0
    ]
    waits = [fmean(pair[side].cluster.mean_wait or 0 for pair in pairs) for side in (0, 1)]
    costs = [f"Fewer tasks launch for {phrases.names(losers)}."] if losers else []
    if waits[1] > waits[0] * (1 + LEAST_SAVING):
        shorter, longer = map(phrases.duration, waits)
        costs.append(f"The mean wait grows from {shorter} to {longer}.")
    if any(path.startswith("roles") for path in edits):
        costs.append("The quota no longer holds.")
    slower, quicker = (phrases.duration(rough(time)) for time in (before, after))
    return RoundRemedy(
        change,
        before,
        after,
        len(pairs),
        gain=f"A round takes about {quicker} instead of {slower}.",
        cost=" ".join(costs) or "No framework launches fewer tasks.",
        is_costly=bool(costs),
        edits=edits,
    )
