"""Under direct scheduling: the running jobs in a waiting one's way, and when they should end."""

from collections.abc import Iterator

from allocator.analysis.causes.description import (
    Blame,
    largest_holders,
    part_of,
)
from allocator.analysis.judge import Cause
from allocator.analysis.waiting import DirectWait, Wait
from allocator.analysis.waiting.wait import job_in_words
from allocator.engine.config import SECOND
from allocator.resources import Quantities
from allocator.resources.quantities import total
from allocator.scenario import phrases
from allocator.simulation import Batch
from allocator.simulation.direct.dispatcher import expected_end
from allocator.simulation.events import NEVER


def in_the_way(wait: DirectWait, cause: Cause) -> Iterator[Blame]:
    """For the headline's cause: who has borrowed, the largest job, and when there will be room."""
    if cause != wait.cause:
        return
    short = wait.short_of(cause) if cause == Cause.AGENT_FULL else set(wait.demand.quantities)
    for role, amounts in largest_holders(wait.borrowed, short, "role")[:1]:
        text = f"The job is within its guarantee, but {role} has borrowed {amounts}"
        yield "role", role, text
    fitting = dict.fromkeys([*wait.agents[cause], *wait.agents.get(Cause.AGENT_FULL, ())])
    held: dict[Batch, Quantities] = {}
    for job in dict.fromkeys(job for agent in fitting for job in wait.running[agent]):
        sizes = total(each.held.sizes() for each in job.assignments if each.agent in fitting)
        if part := {name: sizes[name] for name in short & sizes.keys()}:
            held[job] = part
    if held:
        whole = total(held.values())
        job = max(held, key=lambda job: part_of(held[job], whole))
        end = expected_end(job, job.start)
        ends = "has no end in sight" if end == NEVER else f"should end {when(wait, end)}"
        text = f"The largest in its way is {job_in_words(job)}, which {ends}"
        yield "framework", job.workload.framework, text
    if wait.head and wait.head.job is wait.batch:
        text = f"This job is the head of the queue, and can start {when(wait, wait.head.time)}"
        yield "framework", wait.framework.id, f"{text}, by the estimates"
    elif wait.head:
        head = wait.head.job
        yield "framework", head.workload.framework, f"The head of the queue is {job_in_words(head)}"


def when(wait: Wait, nanoseconds: int) -> str:
    seconds = round(nanoseconds / SECOND - wait.time, 9)
    return f"in {phrases.duration(seconds)}" if seconds > 0 else "at any moment"
