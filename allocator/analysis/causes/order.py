"""What the round decides where nothing stood in the way: others went first, or it got a place."""

from collections.abc import Iterator

from allocator.analysis.causes import checks
from allocator.analysis.causes.description import Blame, describe, describe_direct, description_of
from allocator.analysis.causes.offers import avoided_for_maintenance
from allocator.analysis.judge import Cause, closest_first
from allocator.analysis.levers import behavior, capacity, quota, scheduling, tasks
from allocator.analysis.waiting import DirectWait, OfferWait
from allocator.scenario import phrases


def _outranked(wait: OfferWait, agents: list[str]) -> Iterator[Blame]:
    if left_out := [agent for agent in agents if agent in wait.passed_over]:
        text = f"An event started this round for other agents, and not {phrases.names(left_out)}"
        yield "master", "", text
        if len(left_out) == len(agents):
            return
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


def _idle_rivals(wait: OfferWait, idle: list[str]) -> Blame:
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
        tasks.gather_offers,
        behavior.suppress_idle_rivals,
        behavior.lengthen_rivals_refusals,
        quota.raise_weight,
        quota.guarantee_own_role,
        capacity.add_agents,
    ],
    rests_on={"behavior": checks.DECLINED, "filters": checks.DECLINED, "weights": checks.ROLES},
    culprits=_outranked,
)


def _went_first(wait: DirectWait, agents: list[str]) -> Iterator[Blame]:
    rivals = list(dict.fromkeys(name for agent in agents for name in wait.rivals[agent][:10]))
    if rivals:
        text = f"Jobs of {phrases.names(rivals)} came first in this round"
        for cause in closest_first(wait.behind)[:1]:
            text += f", and then {description_of(cause, wait).because.format(task='a task of it')}"
        yield "framework", rivals[0], text
    else:
        yield "framework", wait.framework.id, "There was room only after its turn in this round"


describe_direct(
    Cause.OUTRANKED,
    meaning="Jobs that came earlier in this round took the room.",
    because="other jobs take the free resources first",
    verdict="It had room, but jobs of {rivals} came first.",
    levers=scheduling.FOR_SPACE,
    culprits=_went_first,
)


describe(
    Cause.OFFERED,
    label="Offered",
    meaning="This round offers the framework enough there.",
    colour="series-3",
    verdict="The framework is offered {left}.",
    levers=[tasks.gather_offers, behavior.use_offers_fully, behavior.free_held_offers],
    rests_on={"behavior": checks.SUPPRESSED, "filters": checks.FILTERS},
    culprits=avoided_for_maintenance,
)


def _evicted(wait: DirectWait, agents: list[str]) -> Iterator[Blame]:
    own = set(wait.batch.agents)
    if victims := [each for each in wait.evicted if own.intersection(each.agents)]:
        names = phrases.names([f"job {v.number:,} of {v.workload.framework}" for v in victims])
        yield "framework", victims[0].workload.framework, f"The round evicts {names} there"


describe_direct(
    Cause.OFFERED,
    label="Can start",
    meaning="The job starts in this round, and this agent could take a task of it.",
    verdict="It can take a task of the job.",
    levers=[],
    culprits=_evicted,
)
