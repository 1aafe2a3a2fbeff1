"""What a framework's author could change, and the master's flags that stand in for it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from allocator.analysis.levers.lever import (
    Edit,
    Lever,
    all_copies,
    change_tasks,
    counts_up_to,
    dial,
    switch,
)
from allocator.analysis.waiting import OfferWait, Wait
from allocator.engine.frameworks import CAPABILITY_FOR_TRAIT
from allocator.resources import format_quantities
from allocator.scenario import Behavior, PlannedFramework, field_path, format_time, phrases

ROLES_TRIED = 3


def _own(wait: Wait, *steps: str) -> str:
    return field_path("frameworks", wait.framework.group, *steps)


def _name(wait: Wait, groups: Iterable[int] = ()) -> str:
    """Copies of a framework share their settings, so a change to one is a change to all."""
    chosen = [wait.scenario.frameworks[group] for group in groups or [wait.framework.group]]
    return phrases.names([all_copies(one.name, one.count, "framework") for one in chosen])


def behave(wait: Wait, groups: list[int], text: str, **behavior: Any) -> Edit:
    fields = {
        field_path("frameworks", group, "behavior", name): value
        for group in groups
        for name, value in behavior.items()
    }
    return Edit(text.replace("{}", _name(wait, groups), 1), fields)


def _behave_itself(wait: Wait, text: str, **behavior: Any) -> Lever:
    return switch(behave(wait, [wait.framework.group], text, **behavior))


def groups_having(
    frameworks: Iterable[PlannedFramework], having: Callable[[Behavior], object]
) -> list[int]:
    return sorted({framework.group for framework in frameworks if having(framework.behavior)})


def periods(wait: Wait) -> list[float]:
    """Whole numbers of intervals up to the length of the run, shortest first."""
    interval = wait.scenario.allocator.interval
    return [round(count * interval, 9) for count in counts_up_to(wait.scenario.rounds)]


def shorter_than(wait: Wait, present: float) -> list[float]:
    return [period for period in reversed(periods(wait)) if period < present]


def add_capability(wait: Wait, capability: str) -> Lever:
    fields = {_own(wait, "capabilities"): [*wait.framework.capabilities, capability]}
    return switch(Edit(f"Give {_name(wait)} the {capability} capability", fields))


def see_gpu_agents(wait: Wait) -> Iterator[Lever]:
    yield add_capability(wait, "GPU_RESOURCES")
    text = "Start the master with --no-filter_gpu_resources"
    price = "Any framework may then fill the agents that GPU tasks need."
    yield switch(Edit(text, {"allocator.filter_gpu_resources": False}, price))


def see_remote_agents(wait: Wait) -> Iterator[Lever]:
    yield add_capability(wait, "REGION_AWARE")


def see_stripped(wait: OfferWait) -> Iterator[Lever]:
    traits = 0
    for hidden in wait.hidden.values():
        traits |= hidden.usable_by(wait.role).traits
    for trait, capability in CAPABILITY_FOR_TRAIT.items():
        if trait & traits & wait.subscription.framework.stripped:
            yield add_capability(wait, capability)


def join_role(wait: Wait) -> Iterator[Lever]:
    """Launch the waiting tasks in a role that has idle reservations, trying the largest few."""
    group = wait.scenario.frameworks[wait.framework.group]
    wanted = wait.demand.resources.sizes()
    owners = Counter(
        kind.role
        for hidden in wait.hidden.values()
        for kind, _ in hidden.items()
        if kind.role and kind.name in wanted and not kind.volume and not kind.usable_by(wait.role)
    )
    for role, _ in owners.most_common(0 if group.role_tree else ROLES_TRIED):
        fields: dict[str, Any] = {_own(wait, "roles"): list(dict.fromkeys([*group.roles, role]))}
        fields |= change_tasks(wait, "role", role)
        text, price = f"Give {_name(wait)} the role {role}", f"It uses what is reserved for {role}."
        if role in group.roles:
            text = f"Have {_name(wait)} launch these tasks in its role {role}"
        elif "MULTI_ROLE" not in group.capabilities and not wait.scenario.is_direct:
            price += " To keep its present role too, it needs MULTI_ROLE."
        yield switch(Edit(text, fields, price))


def drop_constraints(wait: Wait) -> Iterator[Lever]:
    constraints = wait.scenario.frameworks[wait.framework.group].constraints
    steps = ["constraints", wait.role] if wait.role in constraints else ["constraints"]
    yield switch(Edit(f"Drop the constraints of {_name(wait)}", {_own(wait, *steps): None}))


def activate(wait: Wait) -> Iterator[Lever]:
    if wait.is_active:
        return
    names = wait.framework.id, wait.scenario.frameworks[wait.framework.group].name
    fields: dict[str, Any] = {
        field_path("events", position): None
        for position, event in reversed(list(enumerate(wait.scenario.events)))
        if event.deactivate_framework in names
    }
    fields[_own(wait, "active")] = True
    yield switch(Edit(f"Keep {_name(wait)} connected and active", fields))


def decline_inverse_offers(wait: Wait) -> Iterator[Lever]:
    text = "Have {} decline inverse offers"
    edit = behave(wait, [wait.framework.group], text, inverse_offers="decline")
    yield switch(edit._replace(price="Its tasks there are lost when the maintenance starts."))


def revive(wait: Wait) -> Iterator[Lever]:
    """Reviving ends both suppression and refusals."""
    behavior, group = wait.framework.behavior, wait.framework.group
    if not behavior.revive_on_demand:
        yield _behave_itself(wait, "Have {} revive when tasks arrive", revive_on_demand=True)

    def every(period: float) -> Edit:
        text = f"Have {{}} revive every {phrases.duration(period)}"
        return behave(wait, [group], text, revive_every=format_time(period))

    yield dial(shorter_than(wait, behavior.revive_every), every, timed=True)


def refuse_for_less(wait: Wait) -> Iterator[Lever]:
    def refuse(period: float) -> Edit:
        text = f"Have {{}} refuse for only {phrases.duration(period)}"
        return behave(wait, [wait.framework.group], text, refuse=format_time(period))

    yield dial(shorter_than(wait, wait.framework.behavior.refuse), refuse, timed=True)


def use_offers_fully(wait: Wait) -> Iterator[Lever]:
    if wait.framework.behavior.max_tasks_per_offer is not None:
        text = "Have {} launch all the tasks that fit in an offer"
        yield _behave_itself(wait, text, max_tasks_per_offer=None)


def free_held_offers(wait: OfferWait) -> Iterator[Lever]:
    frameworks = wait.simulation.plan.frameworks
    holders = groups_having(frameworks, lambda behavior: behavior.hold_offers)
    if not holders:
        return

    def timeout(period: float) -> Edit:
        text = f"Set the master's offer timeout to {phrases.duration(period)}"
        return Edit(text, {"allocator.offer_timeout": format_time(period)})

    yield dial(shorter_than(wait, wait.scenario.allocator.offer_timeout), timeout, timed=True)
    yield switch(behave(wait, holders, "Have {} answer offers at once", hold_offers=0))
    idle = [one for one in frameworks if one.id in wait.idle and one.group in holders]
    if awake := groups_having(idle, lambda behavior: not behavior.suppress_when_idle):
        yield switch(_suppress_when_idle(wait, awake))


def _suppress_when_idle(wait: Wait, groups: list[int]) -> Edit:
    # Without reviving, a framework that suppresses would never launch anything again.
    text = "Have {} suppress offers when idle"
    return behave(wait, groups, text, suppress_when_idle=True, revive_on_demand=True)


def _rivals(wait: OfferWait) -> list[PlannedFramework]:
    ahead = {subscription.path for subscription in wait.ahead} - {wait.framework.id}
    return [wait.simulation.schedulers[name].spec for name in ahead.union(*wait.rivals.values())]


def suppress_idle_rivals(wait: OfferWait) -> Iterator[Lever]:
    """Those ahead of it; failing that all, since one that is behind may be ahead next round."""
    circles = []
    for frameworks in (_rivals(wait), wait.simulation.plan.frameworks):
        idle = (one for one in frameworks if one.id in wait.idle)
        groups = groups_having(idle, lambda behavior: not behavior.suppress_when_idle)
        if groups and groups not in circles:
            circles.append(groups)
    yield dial(circles, partial(_suppress_when_idle, wait))


def lengthen_rivals_refusals(wait: OfferWait) -> Iterator[Lever]:
    rivals = _rivals(wait)

    def refuse(period: float) -> Edit:
        groups = groups_having(rivals, lambda behavior: behavior.refuse < period)
        text = f"Have {{}} refuse for {phrases.duration(period)}"
        return behave(wait, groups, text, refuse=format_time(period))

    shortest = min((rival.behavior.refuse for rival in rivals), default=float("inf"))
    yield dial([period for period in periods(wait) if period > shortest], refuse)


def lower_minimum(wait: OfferWait) -> Iterator[Lever]:
    """Adding an alternative the size of the task lets through the least that is of use to it."""
    size, framework = format_quantities(wait.demand.quantities), wait.framework
    minimums = {
        role: list(map(format_quantities, alternatives))
        for role, alternatives in framework.min_allocatable.items()
    }
    lowered = [*map(format_quantities, wait.subscription.minimum), size]
    words = f"offers as small as {phrases.amounts(wait.demand.quantities, exact=True)}"
    if wait.role not in minimums:
        text = f"Lower the master's min_allocatable to allow {words}"
        yield switch(Edit(text, {"allocator.min_allocatable": lowered}))
    setting = lowered if len(framework.roles) == 1 else minimums | {wait.role: lowered}
    text = f"Have {_name(wait)} set its own min_allocatable to allow {words}"
    yield switch(Edit(text, {_own(wait, "min_allocatable"): setting}))
