"""Causes that lie in how offers are asked for, ordered and answered."""

from collections.abc import Iterator

from allocator.analysis.causes import checks
from allocator.analysis.causes.description import Blame, describe, largest_holders
from allocator.analysis.judge import Cause
from allocator.analysis.levers import behavior, capacity, quota
from allocator.analysis.waiting import Wait
from allocator.scenario import phrases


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


describe(
    Cause.SUPPRESSED,
    label="Suppressed",
    meaning="The framework has asked for no offers, or is inactive.",
    colour="series-8 dark",
    because="it is not asking for offers",
    verdict="It has room, but the framework is getting no offers.",
    levers=[behavior.activate, behavior.revive],
    rests_on={"behavior": checks.SUPPRESSED},
    culprits=_suppressed,
)


def _held_in_offers(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    holders, simulation = wait.holders[Cause.HELD_IN_OFFERS], wait.simulation
    for name, amounts in largest_holders(holders, wait.short_of(Cause.HELD_IN_OFFERS), "framework"):
        text = f"Unanswered offers to {name} hold {amounts}"
        if name in holders and (holder := simulation.schedulers[name]).held:
            age = wait.time - holder.holding_since
            text += f", the oldest for {phrases.duration(age)}" if age else ""
        yield "framework", name, text


describe(
    Cause.HELD_IN_OFFERS,
    label="Held in offers",
    meaning="It is out in offers that nobody has answered.",
    colour="series-8",
    because="what it needs is out in offers that nobody has answered",
    verdict="Unanswered offers leave it {lacking} short.",
    levers=[behavior.free_held_offers],
    rests_on={"behavior": checks.OFFERS},
    culprits=_held_in_offers,
)


def _below_minimum(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    minimum = " or ".join(map(phrases.amounts, wait.subscription.minimum))
    offer = phrases.resources(wait.obstacles[agents[0]].left)
    text = f"min_allocatable is {minimum}, and the offer on {agents[0]} would be {offer}"
    if wait.role in wait.framework.min_allocatable:
        yield "framework", wait.framework.id, f"{phrases.possessive(wait.framework.id)} own {text}"
    else:
        yield "master", "", f"The master's {text}"


describe(
    Cause.BELOW_MINIMUM,
    label="Below minimum",
    meaning="The offer would be smaller than min_allocatable.",
    colour="series-2 pale",
    because="any offer would be under the minimum size",
    verdict="An offer of {left} is under the minimum.",
    levers=[behavior.lower_minimum],
    rests_on={"flags": checks.FLAGS},
    culprits=_below_minimum,
)


def _filtered(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    yield from _avoided(wait, agents)
    name, ends = wait.framework.id, set(wait.refusal_ends.values())
    period = phrases.duration(min(ends)) + (" or more" if len(ends) > 1 else "")
    text = f"{name} declined {phrases.names(agents)}, and its refusal holds for another {period}"
    yield "framework", name, text


def _avoided(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    among = set(agents)
    if avoided := [agent for agent in wait.avoided if agent in among]:
        name, where = wait.framework.id, phrases.names(avoided)
        yield (
            "framework",
            name,
            f"{name} accepts inverse offers, so maintenance keeps it off {where}",
        )


describe(
    Cause.FILTERED,
    label="Filtered",
    meaning="The framework declined this before, and its refusal still holds.",
    colour="series-2",
    because="it has refused the agents with room",
    verdict="The framework's refusal holds for another {refusal}.",
    levers=[behavior.use_offers_fully, behavior.revive, behavior.refuse_for_less],
    rests_on={"behavior": checks.FILTERS, "filters": checks.FILTERS},
    culprits=_filtered,
)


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


describe(
    Cause.OUTRANKED,
    label="Outranked",
    meaning="It was offered to a framework earlier in the offer order.",
    colour="series-6",
    because="others are offered the free resources first",
    verdict="It had room, but {rivals} came first.",
    levers=[
        behavior.suppress_idle_rivals,
        behavior.lengthen_rivals_refusals,
        quota.raise_weight,
        quota.guarantee_own_role,
        capacity.add_agents,
    ],
    rests_on={"behavior": checks.DECLINED, "filters": checks.DECLINED, "weights": checks.ROLES},
    culprits=_outranked,
)


describe(
    Cause.OFFERED,
    label="Offered",
    meaning="This round offers the framework enough there.",
    colour="series-3",
    verdict="The framework is offered {left}.",
    levers=[behavior.use_offers_fully, behavior.free_held_offers],
    rests_on={"behavior": checks.SUPPRESSED, "filters": checks.FILTERS},
    culprits=_avoided,
)
