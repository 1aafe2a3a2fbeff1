"""The first sentence of an explanation."""

from allocator.analysis.causes import description_of
from allocator.analysis.judge import Cause
from allocator.analysis.waiting import DirectWait, Wait
from allocator.analysis.waiting.wait import size_in_words
from allocator.scenario import phrases
from allocator.simulation import Simulation


def headline(wait: Wait, pending: int, left_waiting: int, launched: int) -> str:
    """`pending` and `launched` are the framework's tasks just before the round."""
    if isinstance(wait, DirectWait) or not wait.is_oldest:
        return _of_job(wait)
    if wait.cause == Cause.OFFERED:
        return _offered(wait, pending, max(pending - left_waiting, 0))
    state = f"has {phrases.plural(pending, 'task')} waiting"
    if launched:
        state = f"has launched {phrases.plural(launched, 'task')} and has {pending:,} waiting"
    if wait.time > wait.since:
        waited = phrases.duration(wait.time - wait.since)
        state += f" for {waited}" if pending == 1 else f", the oldest for {waited},"
    return f"{wait.framework.id} {state} because {_reason(wait)}."


def nothing_pending(simulation: Simulation, framework: str, job: int | None) -> str:
    tenant, when = simulation.scheduling.tenants[framework], f"in round {simulation.round:,}"
    if not tenant.present:
        return f"{framework} is not in the cluster {when}."
    if job is not None:
        return f"Job {job:,} of {framework} is not waiting {when}."
    launched = phrases.plural(tenant.launched, "task")
    return f"{framework} has launched {launched}, and has nothing waiting {when}."


def _of_job(wait: Wait) -> str:
    job = f"Job {wait.number:,} of {wait.framework.id} ({size_in_words(wait.job)})"
    waited = phrases.duration(wait.time - wait.since) if wait.time > wait.since else None
    if wait.cause != Cause.OFFERED:
        state = f"has waited {waited}" if waited else "has to wait"
        return f"{job} {state} because {_reason(wait, task='a task of it')}."
    if not isinstance(wait, DirectWait):
        return f"{job} would fit in this round's offers on {_offered_agents(wait)}."
    after = f"after waiting {waited}" if waited else "at once"
    return f"{job} starts in this round, {after}, on {phrases.names(wait.batch.agents)}."


def _reason(wait: Wait, task: str | None = None) -> str:
    task = task or phrases.resources(wait.demand.resources)
    if not wait.agents:
        return "the cluster has no agents"
    if wait.cause == Cause.OUTRANKED and wait.passed_over.issuperset(wait.agents[wait.cause]):
        return "this round does not come to the agents with room"
    if wait.cause == Cause.AGENT_FULL and wait.scattered:
        piece = "on no one agent" if len(wait.agents[Cause.AGENT_FULL]) > 1 else "in pieces"
        return f"enough is free for {task}, but {piece}"
    return description_of(wait.cause, wait).because.format(task=task)


def _offered(wait: Wait, pending: int, started: int) -> str:
    tasks, behavior = phrases.plural(pending, "task"), wait.framework.behavior
    outcome = f"It launches {started:,} of its {tasks}."
    if not started and behavior.hold_offers:
        outcome = f"It has {tasks} waiting, but has not answered yet."
    elif not started and (gang := wait.job.spec.gang) > 1:
        outcome = f"That is not enough for all {gang:,} tasks of its gang at once."
    return f"This round offers {wait.framework.id} enough on {_offered_agents(wait)}. {outcome}"


def _offered_agents(wait: Wait) -> str:
    return phrases.plural(len(wait.agents[Cause.OFFERED]), "agent")
