"""Causes that lie in how offers are asked for and answered."""

from collections.abc import Iterator

from allocator.analysis.causes import checks
from allocator.analysis.causes.description import Blame, describe, describe_direct, largest_holders
from allocator.analysis.judge import Cause
from allocator.analysis.levers import behavior, tasks
from allocator.analysis.waiting import OfferWait, Wait
from allocator.scenario import phrases


def _suppressed(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    framework = wait.framework
    if not wait.is_active:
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
describe_direct(
    Cause.SUPPRESSED,
    label="Inactive",
    meaning="The framework is inactive, so none of its jobs starts.",
    because="it is inactive",
    verdict="It has room, but the framework is inactive.",
    levers=[behavior.activate],
)


def _held_in_offers(wait: OfferWait, agents: list[str]) -> Iterator[Blame]:
    holders, simulation = wait.holders[Cause.HELD_IN_OFFERS], wait.simulation
    for name, amounts in largest_holders(holders, wait.short_of(Cause.HELD_IN_OFFERS), "framework"):
        text = f"Unanswered offers to {name} hold {amounts}"
        if name in holders and (holder := simulation.schedulers[name]).held:
            age = wait.time - holder.holding_since
            text += f", the oldest for {phrases.duration(age)}" if age else ""
            text += ", kept for a gang" if holder.spec.behavior.gather else ""
        yield "framework", name, text


describe(
    Cause.HELD_IN_OFFERS,
    label="Held in offers",
    meaning="It is out in offers that nobody has answered.",
    colour="series-8",
    because="what it needs is out in offers that nobody has answered",
    verdict="Unanswered offers leave it {lacking} short.",
    levers=[behavior.free_held_offers, tasks.gather_for_less, tasks.add_agents_for_gatherers],
    rests_on={"behavior": checks.OFFERS},
    culprits=_held_in_offers,
)


def _below_minimum(wait: OfferWait, agents: list[str]) -> Iterator[Blame]:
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


def _filtered(wait: OfferWait, agents: list[str]) -> Iterator[Blame]:
    yield from avoided_for_maintenance(wait, agents)
    name, ends = wait.framework.id, set(wait.refusal_ends.values())
    period = phrases.duration(min(ends)) + (" or more" if len(ends) > 1 else "")
    text = f"{name} declined {phrases.names(agents)}, and its refusal holds for another {period}"
    yield "framework", name, text


def avoided_for_maintenance(wait: OfferWait, agents: list[str]) -> Iterator[Blame]:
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
    levers=[
        tasks.gather_offers,
        behavior.use_offers_fully,
        behavior.revive,
        behavior.refuse_for_less,
    ],
    rests_on={"behavior": checks.FILTERS, "filters": checks.FILTERS},
    culprits=_filtered,
)
