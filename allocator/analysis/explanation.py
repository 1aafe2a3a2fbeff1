"""Why a framework is waiting in one round of a run."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from allocator.analysis.causes import DESCRIPTIONS
from allocator.analysis.caveats import Caveat, find_caveats, find_notes
from allocator.analysis.culprits import Culprit, find_culprits
from allocator.analysis.idle import Idle, idle_capacity, idle_sentence
from allocator.analysis.judge import Cause
from allocator.analysis.questions import no_such_framework
from allocator.analysis.remedies import Remedy, RemedySearch, Unproven
from allocator.analysis.verdicts import AgentVerdict, find_verdicts
from allocator.analysis.waiting import Wait, examine
from allocator.engine import Offer
from allocator.errors import InputError
from allocator.scenario import Scenario, edit_scenario, phrases
from allocator.simulation import Simulation


@dataclass(frozen=True)
class Explanation:
    """What `explain` found. Each tuple holds flat records, as a data frame takes them.

    `pending` counts the framework's tasks just before the round, and `task` is the oldest.
    `launched` (in the whole run) and `left_waiting` (after this round) are the figures that
    remedies improve on; `launched` is None unless remedies were searched for.
    `tried` are the changes that are no remedy; `unproven` says why, of those that helped at first.
    `offers` are all that the round made.
    """

    framework: str
    round: int
    cause: Cause | None
    sentence: str
    conditional: bool = False
    agents: dict[Cause, int] = field(default_factory=dict)
    role: str | None = None
    task: str | None = None
    pending: int = 0
    left_waiting: int = 0
    launched: int | None = None
    culprits: tuple[Culprit, ...] = field(default=(), repr=False)
    verdicts: tuple[AgentVerdict, ...] = field(default=(), repr=False)
    idle: tuple[Idle, ...] = field(default=(), repr=False)
    doubts: tuple[Caveat, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    remedies: tuple[Remedy, ...] = field(default=(), repr=False)
    tried: tuple[str, ...] = field(default=(), repr=False)
    offers: tuple[Offer, ...] = field(default=(), repr=False)
    unproven: tuple[Unproven, ...] = field(default=(), repr=False)

    def as_json(self) -> dict[str, Any]:
        """What `offerscope explain --json` prints."""
        idle: dict[str, dict[str, float]] = defaultdict(dict)
        for part in self.idle:
            idle[part.resource][part.cause] = part.amount
        fields = vars(self) | {"idle": idle, "idle_sentence": idle_sentence(self.idle)}
        del fields["offers"]
        return dict(orjson.loads(orjson.dumps(fields, option=orjson.OPT_NON_STR_KEYS)))


def explain(
    scenario: Scenario,
    framework: str,
    round: int | None = None,
    *,
    seed: int | None = None,
    remedies: bool = True,
    progress: Callable[[int, int], None] | None = None,
    so_far: Callable[[Explanation], None] | None = None,
) -> Explanation:
    """Say why `framework` is waiting in a round (default: the last), and what is idle.

    The cause costs one run up to that round. Remedies cost a whole rerun for each amount tried,
    and one for each seed of a proof. `so_far` is given the explanation before the search for them
    starts, and again as each is proven.
    """
    if seed is not None:
        scenario = edit_scenario(scenario, {"seed": seed})
    simulation = Simulation(scenario)
    if framework not in simulation.schedulers:
        raise InputError(no_such_framework(framework, list(simulation.schedulers)))
    simulation.run_to(simulation.rounds if round is None else round, progress)
    scheduler = simulation.schedulers[framework]
    pending, launched_before = scheduler.pending, scheduler.launched
    wait = examine(scenario, simulation, framework)
    explanation = Explanation(
        framework,
        simulation.round,
        cause=None,
        sentence=_nothing_pending(simulation, framework),
        pending=pending,
        left_waiting=scheduler.pending,
        idle=idle_capacity(simulation),
        notes=tuple(find_notes(scenario, scheduler, pending)),
        offers=tuple(simulation.allocate().offers),
    )
    if wait is None:
        return explanation
    explanation = _with_cause(explanation, wait, launched_before)
    if not (remedies and explanation.left_waiting):
        return explanation
    report = so_far or (lambda _: None)
    report(explanation)
    search = RemedySearch(wait, progress)
    for _ in search:
        report(_with_remedies(explanation, search))
    return _with_remedies(explanation, search)


def _with_remedies(explanation: Explanation, search: RemedySearch) -> Explanation:
    return replace(
        explanation,
        launched=search.launched,
        remedies=search.remedies,
        tried=search.tried,
        unproven=search.unproven,
    )


def _with_cause(explanation: Explanation, wait: Wait, launched: int) -> Explanation:
    culprits, caveats = find_culprits(wait), find_caveats(wait, wait.agents)
    blame = [culprit.text for culprit in culprits if culprit.cause == wait.cause]
    return replace(
        explanation,
        cause=wait.cause,
        sentence=" ".join([_headline(explanation, wait, launched), *blame[:1]]),
        conditional=any(caveat.cause == wait.cause for caveat in caveats),
        agents={cause: len(agents) for cause, agents in wait.agents.items()},
        role=wait.role,
        task=str(wait.demand.resources),
        culprits=culprits,
        verdicts=find_verdicts(wait),
        doubts=caveats,
    )


def _headline(explanation: Explanation, wait: Wait, launched: int) -> str:
    if wait.cause == Cause.OFFERED:
        return _offered_headline(explanation, wait)
    pending = explanation.pending
    state = f"has {phrases.plural(pending, 'task')} waiting"
    if launched:
        state = f"has launched {phrases.plural(launched, 'task')} and has {pending:,} waiting"
    if wait.time > wait.since:
        waited = phrases.duration(wait.time - wait.since)
        state += f" for {waited}" if pending == 1 else f", the oldest for {waited},"
    task = phrases.resources(wait.demand.resources)
    reason = DESCRIPTIONS[wait.cause].because.format(task=task)
    if wait.cause == Cause.AGENT_FULL and wait.scattered:
        reason = f"enough is free for {task}, but on no one agent"
    if not wait.agents:
        reason = "the cluster has no agents"
    return f"{explanation.framework} {state} because {reason}."


def _offered_headline(explanation: Explanation, wait: Wait) -> str:
    agents = phrases.plural(len(wait.agents[Cause.OFFERED]), "agent")
    tasks = phrases.plural(explanation.pending, "task")
    started = max(explanation.pending - explanation.left_waiting, 0)
    outcome = f"It launches {started:,} of its {tasks}."
    if not started and wait.framework.behavior.hold_offers:
        outcome = f"It has {tasks} waiting, but has not answered yet."
    return f"This round offers {explanation.framework} enough on {agents}. {outcome}"


def _nothing_pending(simulation: Simulation, framework: str) -> str:
    scheduler, when = simulation.schedulers[framework], f"in round {simulation.round:,}"
    if not scheduler.present:
        return f"{framework} is not in the cluster {when}."
    launched = phrases.plural(scheduler.launched, "task")
    return f"{framework} has launched {launched}, and has nothing waiting {when}."
