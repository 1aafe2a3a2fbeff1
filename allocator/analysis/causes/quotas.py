"""Causes that lie in a limit of the role's own, or in the guarantees of others."""

import math
from collections.abc import Iterator

from allocator.analysis.causes import checks
from allocator.analysis.causes.description import Blame, describe, describe_direct, largest_holders
from allocator.analysis.judge import Cause
from allocator.analysis.levers import behavior, capacity, quota, scheduling
from allocator.analysis.waiting import Wait
from allocator.resources import Quantities
from allocator.resources.quantities import plus, room_under
from allocator.scenario import phrases


def _quota_limit(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    short, caps = wait.short_of(Cause.QUOTA_LIMIT), wait.quota.caps
    rooms = [room_under(cap.limits, plus(cap.charged, cap.promised)) for cap in caps]
    least = {name: min(room.get(name, math.inf) for room in rooms) for name in short}
    for cap, room in zip(caps, rooms, strict=True):
        tightest = {name for name in short if room.get(name) == least[name]}
        if not tightest:
            continue
        limit, charged = _of(cap.limits, tightest), _of(cap.charged, tightest)
        text = (
            f"{phrases.possessive(cap.role)} limit is {limit}, and it is already charged {charged}"
        )
        if tightest & cap.reserved.keys():
            text += f" (counting its reservations of {_of(cap.reserved, tightest)}, used or not)"
        for subrole, amounts in largest_holders(cap.subroles, tightest, "subrole")[:1]:
            text += f", of which {subrole} has {amounts}"
        if tightest & cap.promised.keys():
            text += f"; {_of(cap.promised, tightest)} more is promised to its subroles"
        yield "role", cap.role, text


def _of(quantities: Quantities, names: set[str]) -> str:
    return phrases.amounts({name: quantities.get(name, 0) for name in names})


describe(
    Cause.QUOTA_LIMIT,
    label="Quota limit",
    meaning="The role's limit cuts the offer too small for the task.",
    colour="series-1 dark",
    because="a limit on its role cuts every offer too small",
    verdict="The limit cuts the offer {lacking} short.",
    # Offers count against limits and headroom, on whichever agent they are out.
    levers=[quota.raise_limit, quota.move_quota, behavior.free_held_offers],
    rests_on={"roles": checks.ROLES},
    culprits=_quota_limit,
)
describe_direct(
    Cause.QUOTA_LIMIT,
    meaning="The job would take its role, or an ancestor, past its limit.",
    because="it would take its role past a limit",
    verdict="It has room, but the job would pass the limit by {lacking}.",
    levers=[quota.raise_limit],
)


def _headroom(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    missing = {promise.role: promise.missing for promise in wait.quota.promises}
    for name, amounts in largest_holders(missing, wait.short_of(Cause.HEADROOM), "role"):
        whose = (
            f"{phrases.possessive(name)} unused guarantee keeps"
            if name in missing
            else f"{name} keep"
        )
        text = f"{whose} back {amounts}"
        if wait.role.startswith(f"{name}/"):
            text += f", which Mesos does not give to its subrole {wait.role}"
        yield "role", name, text


describe(
    Cause.HEADROOM,
    label="Headroom",
    meaning="It is kept back for other roles' guarantees, used or not.",
    colour="series-1",
    because="the free resources are kept back for other roles' guarantees",
    verdict="With guarantees kept back, the offer is {lacking} short.",
    levers=[
        quota.lower_guarantees,
        quota.guarantee_own_role,
        behavior.free_held_offers,
        capacity.add_agents,
    ],
    rests_on={"roles": checks.ROLES},
    culprits=_headroom,
)
describe_direct(
    Cause.HEADROOM,
    verdict="It has room, but the job would take {lacking} that is kept for guarantees.",
    levers=[scheduling.lend, quota.lower_guarantees, quota.guarantee_own_role, capacity.add_agents],
)
