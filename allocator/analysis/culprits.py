"""Who or what is behind each cause, by name and amount."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from allocator.analysis.causes import Cause
from allocator.analysis.waiting import Wait
from allocator.engine.frameworks import CAPABILITY_FOR_TRAIT
from allocator.resources import Bundle, Quantities
from allocator.resources.quantities import plus, room_under, total
from allocator.scenario import phrases

NAMED_FOR_EACH_CAUSE = 3

CulpritKind = Literal["agent", "framework", "role", "master"]
Blame = tuple[CulpritKind, str, str]


@dataclass(frozen=True)
class Culprit:
    """`name` is the foremost agent, framework or role of those that `text` names."""

    cause: Cause
    kind: CulpritKind
    name: str
    text: str


def find_culprits(wait: Wait) -> tuple[Culprit, ...]:
    """For each cause that some agent has, closest miss first."""
    return tuple(
        Culprit(cause, kind, name, f"{text}.")
        for cause, agents in wait.agents.items()
        for kind, name, text in _BLAMERS[cause](wait, agents)
    )


def _never_fits(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    wanted = wait.demand.resources.sizes()
    sizes = {wait.obstacles[agent].left: agent for agent in reversed(agents)}
    nearest = min(sizes.values(), key=lambda agent: _weight(wait.lacking(agent).sizes(), wanted))
    text = f"Even empty, {nearest} lacks {phrases.resources(wait.lacking(nearest))}"
    if len(agents) > 1:
        text += f", and it comes nearest of the {len(agents):,} that are too small"
    yield "agent", nearest, text


def _agent_full(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    if wait.scattered:
        yield _scattered(wait, agents)
    where = f"on {agents[0]}" if len(agents) == 1 else f"on these {len(agents):,} agents"
    holders = wait.holders.get(Cause.AGENT_FULL, {})
    for name, amounts in _largest(holders, wait.short_of(Cause.AGENT_FULL), "framework"):
        yield "framework", name, f"Tasks of {name} hold {amounts} {where}"
        where = "there"


def _scattered(wait: Wait, agents: list[str]) -> Blame:
    wanted = wait.demand.resources.sizes()
    nearest = min(agents, key=lambda agent: _weight(wait.lacking(agent).sizes(), wanted))
    free, lacks = phrases.amounts(wait.scattered), phrases.resources(wait.lacking(nearest))
    text = f"{len(agents):,} agents have {free} free between them, and the nearest, {nearest},"
    return "agent", nearest, f"{text} is {lacks} short"


def _withheld(reason: str) -> Callable[[Wait, list[str]], Iterator[Blame]]:
    def blame(wait: Wait, agents: list[str]) -> Iterator[Blame]:
        free = total(wait.obstacles[agent].left.quantities for agent in agents)
        amounts = phrases.amounts({name: free[name] for name in wait.demand.quantities})
        text = reason.format(framework=wait.framework.id, agents=phrases.names(agents))
        yield "agent", agents[0], f"{text}, with {amounts} free"

    return blame


def _reserved(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    by_role: dict[str, Quantities] = defaultdict(dict)
    by_capability: dict[str, Quantities] = defaultdict(dict)
    for hidden in wait.hidden.values():
        for kind, amount in hidden.items():
            if kind.role and not kind.usable_by(wait.role):
                by_role[kind.role] = plus(by_role[kind.role], Bundle({kind: amount}).sizes())
        for trait, capability in CAPABILITY_FOR_TRAIT.items():
            if stripped := hidden.usable_by(wait.role).only(
                trait & wait.subscription.framework.stripped
            ):
                by_capability[capability] = plus(by_capability[capability], stripped.sizes())
    short, framework = wait.short_of(Cause.RESERVED), wait.framework.id
    for name, amounts in _largest(by_role, short, "role"):
        yield "role", name, f"Reservations for {name} leave {amounts} unused"
    for capability, amounts in _largest(by_capability, short, "capability"):
        yield "framework", framework, f"Without {capability}, {framework} cannot see {amounts}"


def _suppressed(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    framework = wait.framework
    if not wait.subscription.framework.active:
        state = "is inactive"
    elif framework.behavior.suppress_when_idle and not framework.behavior.revive_on_demand:
        state = "suppressed its offers when idle, and does not revive when tasks arrive"
    else:
        state = f"has suppressed offers for the role {wait.role}, and has not revived since"
    room = f"{phrases.plural(len(agents), 'agent')} could take the task"
    yield "framework", framework.id, f"{framework.id} {state}; {room}"


def _held_in_offers(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    holders, simulation = wait.holders[Cause.HELD_IN_OFFERS], wait.simulation
    for name, amounts in _largest(holders, wait.short_of(Cause.HELD_IN_OFFERS), "framework"):
        text = f"Unanswered offers to {name} hold {amounts}"
        if name in holders and (held := simulation.schedulers[name].held):
            age = (simulation.round - max(held[0][0], 1)) * wait.scenario.allocator.interval
            text += f", the oldest for {phrases.duration(age)}" if age else ""
        yield "framework", name, text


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
        for subrole, amounts in _largest(cap.subroles, tightest, "subrole")[:1]:
            text += f", of which {subrole} has {amounts}"
        if tightest & cap.promised.keys():
            text += f"; {_of(cap.promised, tightest)} more is promised to its subroles"
        yield "role", cap.role, text


def _headroom(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    missing = {promise.role: promise.missing for promise in wait.quota.promises}
    for name, amounts in _largest(missing, wait.short_of(Cause.HEADROOM), "role"):
        whose = (
            f"{phrases.possessive(name)} unused guarantee keeps"
            if name in missing
            else f"{name} keep"
        )
        text = f"{whose} back {amounts}"
        if wait.role.startswith(f"{name}/"):
            text += f", which Mesos does not give to its subrole {wait.role}"
        yield "role", name, text


def _below_minimum(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    minimum = " or ".join(map(phrases.amounts, wait.subscription.minimum))
    offer = phrases.resources(wait.obstacles[agents[0]].left)
    text = f"min_allocatable is {minimum}, and the offer on {agents[0]} would be {offer}"
    if wait.role in wait.framework.min_allocatable:
        yield "framework", wait.framework.id, f"{phrases.possessive(wait.framework.id)} own {text}"
    else:
        yield "master", "", f"The master's {text}"


def _avoided(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    among = set(agents)
    if avoided := [agent for agent in wait.avoided if agent in among]:
        name, where = wait.framework.id, phrases.names(avoided)
        yield (
            "framework",
            name,
            f"{name} accepts inverse offers, so maintenance keeps it off {where}",
        )


def _filtered(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    yield from _avoided(wait, agents)
    name, ends = wait.framework.id, set(wait.refusal_ends.values())
    period = phrases.duration(min(ends)) + (" or more" if len(ends) > 1 else "")
    text = f"{name} declined {phrases.names(agents)}, and its refusal holds for another {period}"
    yield "framework", name, text


def _outranked(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    own = wait.framework.id
    winners = dict.fromkeys(name for agent in agents for name in wait.rivals[agent][:10])
    ahead = {*winners, *(subscription.path for subscription in wait.ahead)}
    idle = [name for name in wait.simulation.schedulers if name in ahead and name in wait.idle]
    busy = [name for name in winners if name not in wait.idle and name != own]
    blames = [_idle_rivals(wait, idle)] if idle else []
    if busy:
        text = f"{phrases.names(busy)}, with tasks waiting too, came first in the offer order"
        blames.append(("framework", busy[0], text))
    # The idle lead only if one of them got what it wanted.
    yield from blames if winners.keys() & wait.idle else reversed(blames)
    if own in winners:
        yield "framework", own, f"{own} was offered it in another of its roles"


def _idle_rivals(wait: Wait, idle: list[str]) -> Blame:
    refusal = min(wait.simulation.schedulers[name].spec.behavior.refuse for name in idle)
    period = f"for only {phrases.duration(refusal)}" if refusal else "nothing"
    if len(idle) == 1:
        text = f"{idle[0]} has nothing to run, yet is ahead of it, and refuses {period}"
    else:
        text = f"These {len(idle):,} idle frameworks are ahead of it, and refuse {period}"
        text += f": {phrases.names(idle)}"
    return "framework", idle[0], text


def _of(quantities: Quantities, names: set[str]) -> str:
    return phrases.amounts({name: quantities.get(name, 0) for name in names})


def _weight(part: Quantities, whole: Quantities) -> float:
    return sum(amount / whole[name] for name, amount in part.items())


def _largest(held: dict[str, Quantities], names: set[str], noun: str) -> list[tuple[str, str]]:
    """The few who have most of these resources, with their amounts; then all the rest as one."""
    parts = {who: {name: has[name] for name in names & has.keys()} for who, has in held.items()}
    whole = total(parts.values())
    ranked = sorted(filter(parts.get, parts), key=lambda who: -_weight(parts[who], whole))
    named = NAMED_FOR_EACH_CAUSE + (len(ranked) == NAMED_FOR_EACH_CAUSE + 1)
    largest = [(who, phrases.amounts(parts[who])) for who in ranked[:named]]
    if rest := ranked[named:]:
        others = phrases.plural(len(rest), f"other {noun}")
        largest.append((others, phrases.amounts(total(parts[who] for who in rest))))
    return largest


_BLAMERS: dict[Cause, Callable[[Wait, list[str]], Iterator[Blame]]] = {
    Cause.NEVER_FITS: _never_fits,
    Cause.AGENT_FULL: _agent_full,
    Cause.AGENT_UNAVAILABLE: _withheld("Nobody is offered the deactivated {agents}"),
    Cause.CONSTRAINTS: _withheld("The constraints of {framework} rule out {agents}"),
    Cause.GPU_AGENT: _withheld("Without GPU_RESOURCES, {framework} is never offered {agents}"),
    Cause.REMOTE_REGION: _withheld("Without REGION_AWARE, {framework} is never offered {agents}"),
    Cause.RESERVED: _reserved,
    Cause.SUPPRESSED: _suppressed,
    Cause.HELD_IN_OFFERS: _held_in_offers,
    Cause.QUOTA_LIMIT: _quota_limit,
    Cause.HEADROOM: _headroom,
    Cause.BELOW_MINIMUM: _below_minimum,
    Cause.FILTERED: _filtered,
    Cause.OUTRANKED: _outranked,
    Cause.OFFERED: _avoided,
}
