"""What the owner of a job could change about it, and a framework about how it places jobs."""

from collections.abc import Iterator
from typing import Any

from allocator.analysis.judge import Cause
from allocator.analysis.levers.behavior import behave, groups_having, periods, shorter_than
from allocator.analysis.levers.capacity import add_agents
from allocator.analysis.levers.lever import Edit, Lever, counts_up_to, dial, switch
from allocator.analysis.waiting import OfferWait, Wait
from allocator.scenario import field_path, format_time, phrases


def change_entry(wait: Wait, text: str, price: str = "", **values: Any) -> Edit:
    """Of the scenario's entry that holds the waiting job. `text` has {} where that is named."""
    group, job = wait.scenario.frameworks[wait.framework.group], wait.job
    assert job.entry is not None
    what = f"the tasks of {group.name}"
    if len(group.tasks) > 1:
        first = 1 + sum(entry.jobs for entry in group.tasks[: job.entry])
        last = first + job.spec.jobs - 1
        jobs = f"job {first:,}" if first == last else f"jobs {first:,} to {last:,}"
        what = f"{jobs} of {group.name}"
    place = "frameworks", wait.framework.group, "tasks", job.entry
    fields = {field_path(*place, name): value for name, value in values.items()}
    return Edit(text.replace("{}", what, 1), fields, price)


def drop_constraints(wait: Wait) -> Iterator[Lever]:
    yield switch(change_entry(wait, "Drop the constraints of {}", constraints=None))


def allow_more_per_value(wait: Wait) -> Iterator[Lever]:
    caps, price = wait.job.spec.max_per, "More of them then fail together."

    def allow(more: int | None) -> Edit:
        if more is None:
            return change_entry(wait, "Remove max_per from {}", price, max_per=None)
        raised = {attribute: cap + more for attribute, cap in caps.items()}
        each = phrases.series([f"{cap:,} for each {name}" for name, cap in raised.items()])
        return change_entry(wait, f"Raise the max_per of {{}} to {each}", price, max_per=raised)

    yield dial([*counts_up_to(wait.count), None] if caps else [], allow)


def accept_any_kind(wait: Wait) -> Iterator[Lever]:
    if wait.job.spec.accepts != "any":
        yield switch(change_entry(wait, "Let {} use resources, reserved or not", accepts="any"))
    if wait.job.spec.disk != "any":
        yield switch(change_entry(wait, "Let {} use any kind of disk", disk="any"))


def gather_offers(wait: OfferWait) -> Iterator[Lever]:
    """A gang needs its offers together, and declining them one by one keeps them apart."""

    def gather(period: float) -> Edit:
        text = f"Have {{}} keep offers for a gang for {phrases.duration(period)}"
        edit = behave(wait, [wait.framework.group], text, gather=format_time(period))
        return edit._replace(price="What it keeps meanwhile is idle.")

    if wait.job.spec.gang > 1:
        present = wait.framework.behavior.gather
        yield dial([period for period in periods(wait) if period > present], gather, timed=True)


def gather_for_less(wait: OfferWait) -> Iterator[Lever]:
    """Frameworks that each keep a part of what they need can wait for one another for ever."""
    if not (groups := _gatherers(wait)):
        return
    longest = max(wait.scenario.frameworks[group].behavior.gather for group in groups)

    def gather(period: float) -> Edit:
        text = f"Have {{}} keep offers for a gang for only {phrases.duration(period)}"
        return behave(wait, groups, text, gather=format_time(period))

    yield dial(shorter_than(wait, longest), gather, timed=True)


def add_agents_for_gatherers(wait: OfferWait) -> Iterator[Lever]:
    """One that hoards offers would hoard new agents too, but one that gathers stops at enough."""
    yield from add_agents(wait) if _gatherers(wait) else ()


def _gatherers(wait: OfferWait) -> list[int]:
    return groups_having(wait.simulation.plan.frameworks, lambda behavior: behavior.gather)


def pass_blocked_jobs(wait: OfferWait) -> Iterator[Lever]:
    if wait.framework.behavior.blocked == "wait":
        text = "Have {} launch past a job that it cannot place"
        edit = behave(wait, [wait.framework.group], text, blocked="skip")
        yield switch(edit._replace(price="That job may then wait longer."))


def pack_tasks(wait: OfferWait) -> Iterator[Lever]:
    if not (wait.cause == Cause.AGENT_FULL and wait.scattered):
        return
    holders = wait.holders.get(Cause.AGENT_FULL, {})
    # Tasks that ran before the start stay where they are.
    placers = (one for one in wait.simulation.plan.frameworks if one.id in holders and one.jobs)
    if groups := groups_having(placers, lambda behavior: behavior.placement != "pack"):
        yield switch(behave(wait, groups, "Have {} pack tasks onto few agents", placement="pack"))
