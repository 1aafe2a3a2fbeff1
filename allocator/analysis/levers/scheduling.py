"""What an operator could change about direct scheduling: the queue, placement and lending."""

from collections.abc import Iterator

from allocator.analysis.levers.capacity import add_agents
from allocator.analysis.levers.lever import Edit, Lever, Proposer, switch, together
from allocator.analysis.levers.quota import guarantee_own_role, raise_weight
from allocator.analysis.levers.tasks import change_entry
from allocator.analysis.waiting import DirectWait

LOST_WORK = "Evicted jobs lose their work."
RECLAIM = Edit(
    "Reclaim lent guarantees when their owners want them",
    {"allocator.unused_guarantees": "reclaim"},
    LOST_WORK,
)
PREEMPT = Edit("Let jobs evict those of lower priority", {"allocator.preempt": True}, LOST_WORK)


def backfill(wait: DirectWait) -> Iterator[Lever]:
    texts = {
        "wait": "Backfill: start later jobs that do not delay the head of the queue",
        "skip": "Backfill: hold room for the head of the queue, and fill in around it",
    }
    if text := texts.get(wait.scenario.allocator.blocked):
        yield switch(Edit(text, {"allocator.blocked": "backfill"}))


def skip_blocked(wait: DirectWait) -> Iterator[Lever]:
    text, price = "Start any job that fits, with no head of the queue", "Large jobs can starve."
    yield switch(Edit(text, {"allocator.blocked": "skip"}, price))


def pack(wait: DirectWait) -> Iterator[Lever]:
    if wait.scenario.allocator.placement != "pack" and wait.scattered:
        yield switch(Edit("Pack tasks onto the fullest agents", {"allocator.placement": "pack"}))


def lend(wait: DirectWait) -> Iterator[Lever]:
    price = "Their owners may then have to wait for borrowed resources."
    yield switch(Edit("Lend unused guarantees", {"allocator.unused_guarantees": "lend"}, price))
    yield switch(RECLAIM._replace(text="Lend unused guarantees, and reclaim them when wanted"))


def reclaim(wait: DirectWait) -> Iterator[Lever]:
    if wait.is_guaranteed and wait.scenario.allocator.unused_guarantees != "reclaim":
        yield switch(RECLAIM)


def change_sorter(wait: DirectWait) -> Iterator[Lever]:
    sorter = wait.scenario.allocator.sorter
    if sorter == "fifo":
        yield switch(
            Edit("Order jobs by fair share (drf), not by age", {"allocator.sorter": "drf"})
        )
    elif sorter == "drf" and "/" in wait.role:
        text = "Order roles by H-DRF, so that a sibling's share does not count against it"
        yield switch(Edit(text, {"allocator.sorter": "hdrf"}))


def raise_priority(wait: DirectWait) -> Iterator[Lever]:
    """Above that of every other job, and then with the right to evict them too."""
    entries = (tasks for group in wait.scenario.frameworks for tasks in group.tasks)
    highest = max([0, *(tasks.priority for tasks in entries if tasks is not wait.job.spec)])
    edits = []
    if wait.job.entry is not None and wait.job.spec.priority <= highest:
        edits = [change_entry(wait, f"Give {{}} priority {highest + 1:,}", priority=highest + 1)]
        yield switch(edits[0])
    if not wait.scenario.allocator.preempt:
        yield switch(together([*edits, PREEMPT]))._replace(simpler=next(iter(edits), None))


def guarantee(wait: DirectWait) -> Iterator[Lever]:
    """While guarantees are only lent, one does no more than put a job first in the queue."""
    for lever in guarantee_own_role(wait):
        yield lever
        if lever.steps and wait.scenario.allocator.unused_guarantees == "lend":
            yield _with_reclaim(lever)


def _with_reclaim(lever: Lever) -> Lever:
    return lever._replace(
        at=lambda step: together([lever.at(step), RECLAIM]), simpler=lever.strongest
    )


FOR_SPACE: list[Proposer] = [
    pack,
    reclaim,
    backfill,
    change_sorter,
    raise_priority,
    raise_weight,
    guarantee,
    add_agents,
]
"""The levers for a job whose place other jobs have taken."""
