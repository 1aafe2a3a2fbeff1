"""What an operator could change about roles: limits, guarantees and weights."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from allocator.analysis.exports import export_changes
from allocator.analysis.exports.master import why_no_quota
from allocator.analysis.levers.lever import Edit, Lever, counts_up_to, dial, together
from allocator.analysis.quota_facts import Promise
from allocator.analysis.waiting import Wait
from allocator.analysis.what_if import setting_path
from allocator.engine.roles import Role
from allocator.resources import Limits, Quantities, format_quantities
from allocator.resources.quantities import minus, plus, total
from allocator.scenario import Scenario, edit_scenario, field_path, phrases
from allocator.scenario.modes import why_ignored
from allocator.scenario.quota_checks import no_quota_for

WEIGHT_FACTORS = (1.25, 1.5, 2, 3, 4, 5, 10, 20, 50, 100)


def _path(wait: Wait, role: str, field: str) -> str:
    return setting_path(wait.scenario, role, field, wait.time)


def _set_quota(
    wait: Wait, text: str, side: str, amounts: dict[str, Quantities], price: str = ""
) -> Edit:
    """Sets `side`, the guarantees or the limits, of these roles, as far as the master could."""
    sides = [side]
    if wait.scenario.source.has_old_quota and not wait.scenario.is_direct:
        sides = ["guarantees", "limits"]
        price = f"{price} Before Mesos 1.9 a guarantee is also a limit, so both change.".lstrip()
    fields = {
        _path(wait, role, each): format_quantities(quota)
        for role, quota in amounts.items()
        for each in sides
    }
    return Edit(text, fields, price)


def _task_counts(wait: Wait) -> list[int | None]:
    """How many tasks to make room for. None, the last, stands for any number."""
    return [*counts_up_to(wait.count), None]


def raise_limit(wait: Wait) -> Iterator[Lever]:
    def room_for(tasks: int | None) -> Edit:
        return _raised_limits(wait, tasks) if tasks else _lifted_limits(wait)

    yield dial(_task_counts(wait) if wait.quota.caps else [], room_for)


def move_quota(wait: Wait) -> Iterator[Lever]:
    """Before Mesos 1.9 limits must fit in the cluster, so a raise may have to come from others."""
    if not (wait.scenario.source.has_old_quota and wait.quota.caps):
        return

    def move(tasks: int) -> Edit:
        raised = total(_limits_for(wait, tasks).values())
        lowered = _release(wait.quota.promises, minus(raised, wait.quota.caps[0].limits))
        return together([_raised_limits(wait, tasks), _lowered_guarantees(wait, lowered)])

    if why_refused(wait.scenario, _raised_limits(wait, wait.count)):
        yield dial(counts_up_to(wait.count) if wait.quota.promises else [], move)


def why_refused(scenario: Scenario, edit: Edit) -> str:
    """Why the master would not take this change. Other quota models have no master to ask."""
    if scenario.allocator.has_hierarchical_quota:
        return ""
    export = export_changes(scenario, edit_scenario(scenario, edit.fields))
    return export.withheld[0].reason if export.withheld and not export.requests else ""


def _limits_for(wait: Wait, tasks: int) -> dict[str, Limits]:
    """The new limits of the roles whose present ones leave no room for so many tasks."""
    needs = wait.needs(tasks)
    raised: dict[str, Limits] = {}
    for cap in wait.quota.caps:
        wanted = total([cap.charged, cap.promised, needs])
        limited = [name for name in needs if name in cap.limits]
        if over := {name: wanted[name] for name in limited if wanted[name] > cap.limits[name]}:
            raised[cap.role] = cap.limits | over
    return raised


def _raised_limits(wait: Wait, tasks: int) -> Edit:
    raised = _limits_for(wait, tasks)
    each = [
        f"{phrases.possessive(role)} limit to {phrases.amounts(limits, exact=True)}"
        for role, limits in raised.items()
    ]
    return _set_quota(wait, f"Raise {phrases.series(each)}", "limits", raised)


def _lifted_limits(wait: Wait) -> Edit:
    needs = wait.needs(wait.count)
    caps = [cap for cap in wait.quota.caps if cap.limits.keys() & needs]
    kept = {
        cap.role: {name: limit for name, limit in cap.limits.items() if name not in needs}
        for cap in caps
    }
    whose = phrases.series([f"{phrases.possessive(role)} limit" for role in kept])
    names = phrases.series(sorted({name for cap in caps for name in cap.limits.keys() & needs}))
    return _set_quota(wait, f"Lift {whose} on {names}", "limits", kept)


def lower_guarantees(wait: Wait) -> Iterator[Lever]:
    quota = wait.quota
    promises = [one for one in quota.promises if one.missing.keys() & wait.demand.quantities.keys()]

    def room_for(tasks: int | None) -> Edit:
        if tasks:
            needs = minus(wait.needs(tasks), quota.claim)
            kept = {name: quota.required.get(name, 0) for name in needs}
            lowered = _release(promises, minus(plus(kept, needs), quota.headroom))
        else:
            lowered = {promise.role: {} for promise in promises}
        return _lowered_guarantees(wait, lowered)

    yield dial(_task_counts(wait) if promises else [], room_for)


def _lowered_guarantees(wait: Wait, lowered: dict[str, Quantities]) -> Edit:
    price = f"Less is kept ready for {phrases.names(list(lowered))}."
    return _set_quota(wait, _lowering(lowered), "guarantees", lowered, price)


def _lowering(lowered: dict[str, Quantities]) -> str:
    if any(lowered.values()):
        each = [
            f"{phrases.possessive(role)} guarantee to {phrases.amounts(left, exact=True)}"
            for role, left in lowered.items()
        ]
        return f"Lower {phrases.names(each)}"
    names = phrases.names(list(lowered))
    if len(lowered) == 1:
        return f"Remove {phrases.possessive(names)} guarantee"
    return f"Remove the guarantees of {names}"


def _release(promises: list[Promise], wanted: Quantities) -> dict[str, Quantities]:
    """Lower guarantees until `wanted` is no longer kept back, taking the most unused first.

    Under hierarchical quota a parent and its children keep back the same resources, so each level
    of the tree gives up the whole amount.
    """
    lowered: dict[str, Quantities] = {}
    by_depth = sorted(promises, key=lambda promise: promise.role.count("/"))
    for _, group in groupby(by_depth, lambda promise: promise.role.count("/")):
        level = list(group)
        for name, left in wanted.items():
            for promise in sorted(level, key=lambda promise: -promise.missing.get(name, 0)):
                if taken := min(left, promise.missing.get(name, 0)):
                    before = lowered.get(promise.role, promise.guarantees)
                    lowered[promise.role] = minus(before, {name: taken})
                    left -= taken
    return lowered


def guarantee_own_role(wait: Wait) -> Iterator[Lever]:
    role = wait.simulation.allocator.cluster.roles[wait.role]
    if no_quota_for(role.path, wait.scenario.allocator.quota_model == "hierarchical"):
        return
    if not wait.scenario.is_direct and why_no_quota(wait.scenario.source.release, role.top.path):
        return
    consumed, guarantees, limits = role.consumed, role.guarantees, role.limits

    def enough_for(tasks: int) -> Quantities:
        needs = wait.needs(tasks)
        wanted = {name: consumed.get(name, 0) + amount for name, amount in needs.items()}
        allowed = {name: min(amount, limits.get(name, amount)) for name, amount in wanted.items()}
        return plus(guarantees, minus(allowed, guarantees))

    def guarantee(amounts: Quantities) -> Edit:
        text = f"Guarantee {role.path} {phrases.amounts(amounts, exact=True)}"
        price = "A guarantee is kept back from others even when unused."
        if wait.scenario.is_direct and wait.scenario.allocator.unused_guarantees != "keep":
            price = ""
        return _set_quota(wait, text, "guarantees", {role.path: amounts}, price)

    amounts = [enough_for(tasks) for tasks in counts_up_to(wait.count)]
    yield dial([each for each in amounts if each != guarantees], guarantee)


def raise_weight(wait: Wait) -> Iterator[Lever]:
    def weigh(role: Role, weight: float) -> Edit:
        text = f"Raise the weight of {role.path} to {phrases.number(weight)}"
        return Edit(text, {_path(wait, role.path, "weight"): weight})

    if why_ignored(wait.scenario, field_path("roles", wait.role, "weight")):
        return
    for role in wait.simulation.allocator.cluster.roles[wait.role].lineage:
        if role.parent and len(role.parent.children) + bool(role.parent.stand_in) > 1:
            weights = [float(f"{role.weight * factor:.3g}") for factor in WEIGHT_FACTORS]
            yield dial(weights, partial(weigh, role))
