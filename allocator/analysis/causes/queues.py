"""Causes that lie in a job as a whole, and in the jobs around it in the queue."""

from collections.abc import Iterator

from allocator.analysis.causes.description import (
    Blame,
    describe,
    describe_direct,
    largest_holders,
)
from allocator.analysis.causes.running_jobs import in_the_way, when
from allocator.analysis.judge import Cause
from allocator.analysis.levers import capacity, quota, scheduling, tasks
from allocator.analysis.waiting import DirectWait, OfferWait, Wait
from allocator.analysis.waiting.wait import job_in_words
from allocator.resources.quantities import plus
from allocator.simulation.direct.dispatcher import expected_end
from allocator.simulation.events import NEVER, moment


def _too_few_places(wait: Wait) -> Blame:
    gang = wait.job.spec.gang
    text = f"There is room for {wait.places:,} of its {gang:,} tasks"
    if wait.places_if_empty < gang:
        text += f", and even an empty cluster would have room for only {wait.places_if_empty:,}"
    return "framework", wait.framework.id, text


def _holders(wait: Wait) -> Iterator[Blame]:
    held = dict(wait.holders.get(Cause.AGENT_FULL, {}))
    for name, amounts in wait.holders.get(Cause.GANG, {}).items():
        held[name] = plus(held.get(name, {}), amounts)
    for name, words in largest_holders(held, set(wait.demand.quantities), "framework"):
        yield "framework", name, f"Tasks of {name} hold {words}"


def _gang(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    yield _too_few_places(wait)
    if wait.places_if_empty == wait.job.spec.gang:
        yield from in_the_way(wait, Cause.GANG) if isinstance(wait, DirectWait) else ()
        yield from _holders(wait)


describe(
    Cause.GANG,
    label="Too few places",
    meaning="It could take a task, but too few places are free at once for the whole job.",
    colour="series-2 dark",
    because="too few places are free at once for the whole job",
    verdict="It could take a task, but the job's tasks start together or not at all.",
    levers=[tasks.gather_offers, quota.raise_weight, quota.guarantee_own_role, capacity.add_agents],
    culprits=_gang,
)
describe_direct(Cause.GANG, levers=scheduling.FOR_SPACE)


def _behind_own_job(wait: OfferWait, agents: list[str]) -> Iterator[Blame]:
    assert wait.blocker
    text = f"{wait.framework.id} launches nothing past {job_in_words(wait.blocker)}"
    yield "framework", wait.framework.id, f"{text}, which it cannot place"


def _behind_head(wait: DirectWait, agents: list[str]) -> Iterator[Blame]:
    assert wait.head
    head = wait.head.job
    text = f"The head is {job_in_words(head)}, which can start {when(wait, wait.head.time)}"
    if wait.scenario.allocator.blocked == "backfill":
        end = expected_end(wait.batch, moment(wait.time))
        if end > wait.head.time:
            ends = "has no end in sight" if end == NEVER else f"would end {when(wait, end)}"
            text += f"; this job {ends}, and so would delay it"
    yield "framework", head.workload.framework, text


describe(
    Cause.BLOCKED,
    label="Blocked",
    meaning="It has room, but the job is held behind another that cannot start.",
    colour="series-8 pale",
    because="it is held behind a job that cannot start",
    verdict="It has room, but the job is held behind another.",
    levers=[tasks.pass_blocked_jobs],
    culprits=_behind_own_job,
)
describe_direct(
    Cause.BLOCKED,
    because="it is held behind the head of the queue, which cannot start yet",
    levers=[
        scheduling.backfill,
        scheduling.raise_priority,
        scheduling.skip_blocked,
        scheduling.guarantee,
        capacity.add_agents,
    ],
    culprits=_behind_head,
)
