"""Why a framework is waiting in one round of a run."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from allocator.analysis.caveats import Caveat, find_caveats, find_notes
from allocator.analysis.checkpoint import Checkpoint
from allocator.analysis.culprits import Culprit, find_culprits
from allocator.analysis.headlines import headline, nothing_pending
from allocator.analysis.idle import Idle, idle_capacity, idle_sentence
from allocator.analysis.judge import Cause
from allocator.analysis.questions import arrival_of, no_such_framework
from allocator.analysis.remedies import Remedy, RemedySearch, Unproven
from allocator.analysis.verdicts import AgentVerdict, find_verdicts
from allocator.analysis.waiting import Wait, examine, run_to_time
from allocator.engine import Offer
from allocator.errors import InputError
from allocator.scenario import Scenario, edit_scenario
from allocator.simulation import Progress, Simulation


@dataclass(frozen=True)
class Explanation:
    """What `explain` found. Each tuple holds flat records, as a data frame takes them.

    `pending` counts the framework's tasks just before the round, and `task` is the size of one.
    `job` is the number of the job that is explained: the oldest, unless another was asked for.
    `launched` (in the whole run) and `left_waiting` (after this round) are the figures that
    remedies improve on; in direct mode, so is `job_wait`, all the seconds that the job is queued.
    `launched` and `job_wait` are None unless remedies were searched for.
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
    mode: str = "offers"
    job: int | None = None
    job_wait: float | None = None

    @property
    def wants_remedies(self) -> bool:
        """In direct mode they are for the one job, so not if that starts in this round."""
        starts = self.mode == "direct" and self.cause == Cause.OFFERED
        return bool(self.cause and self.left_waiting and not starts)

    def as_json(self) -> dict[str, Any]:
        """What `offerscope explain --json` prints."""
        idle: dict[str, dict[str, float]] = defaultdict(dict)
        for part in self.idle:
            idle[part.resource][part.cause] = part.amount
        fields = vars(self) | {"idle": idle, "idle_sentence": idle_sentence(self.idle, self.mode)}
        fields["wants_remedies"] = self.wants_remedies
        del fields["offers"]
        return dict(orjson.loads(orjson.dumps(fields, option=orjson.OPT_NON_STR_KEYS)))


def explain(
    scenario: Scenario,
    framework: str,
    round: int | None = None,
    *,
    job: int | None = None,
    seed: int | None = None,
    remedies: bool = True,
    progress: Callable[[int, int], None] | None = None,
    processes: int = 1,
    so_far: Callable[[Explanation], None] | None = None,
) -> Explanation:
    """Say why `framework` is waiting in a round (default: the last), and what is idle.

    `job` asks about the job of that number, and not the oldest. The round is then by default the
    one in which it arrives.

    The cause costs one run up to that round. Remedies cost a whole rerun for each amount tried,
    and one for each seed of a proof. Several `processes` share those reruns, where processes can
    be forked. `so_far` is given the explanation before the search for remedies
    starts, and again as each is proven.
    """
    if seed is not None:
        scenario = edit_scenario(scenario, {"seed": seed})
    simulation = Simulation(scenario)
    arrival = _arrival(simulation, framework, job)
    if round is None and arrival is not None:
        if not run_to_time(simulation, arrival, progress):
            raise InputError(f"job {job:,} of {framework} arrives after the last round.")
    else:
        simulation.run_to(simulation.rounds if round is None else round, progress)
    explanation, wait, instead = _explain_round(scenario, simulation, framework, job)
    if instead:
        round, simulation = simulation.round, Simulation(scenario)
        simulation.run_to(round, progress)
        explanation, wait, _ = _explain_round(scenario, simulation, framework, instead)
    if not (wait and remedies and explanation.wants_remedies):
        return explanation
    report = so_far or (lambda _: None)
    report(explanation)
    search = RemedySearch(wait, progress, processes)
    for _ in search:
        report(_with_remedies(explanation, search))
    return _with_remedies(explanation, search)


def explain_from(
    checkpoint: Checkpoint, framework: str, round: int, job: int | None, progress: Progress
) -> Explanation:
    """`explain` without remedies, for a run that is asked one question after another."""

    def question(simulation: Simulation) -> tuple[Explanation, int | None]:
        _arrival(simulation, framework, job)
        explanation, _, instead = _explain_round(checkpoint.scenario, simulation, framework, job)
        return explanation, instead

    explanation, instead = checkpoint.ask(round, question, progress)
    return explain_from(checkpoint, framework, round, instead, progress) if instead else explanation


def _arrival(simulation: Simulation, framework: str, job: int | None) -> float | None:
    """Raises `InputError` if there is no such framework or job."""
    tenants = simulation.scheduling.tenants
    if framework not in tenants:
        raise InputError(no_such_framework(framework, list(tenants)))
    return None if job is None else arrival_of(tenants[framework].spec, job)


def _explain_round(
    scenario: Scenario, simulation: Simulation, framework: str, job: int | None
) -> tuple[Explanation, Wait | None, int | None]:
    """With the wait that it explains, and any job that the question should be about instead.

    That is the oldest which a direct round leaves waiting, if it starts the oldest of all.
    """
    tenant = simulation.scheduling.tenants[framework]
    pending, launched_before = tenant.pending, tenant.launched
    wait = examine(scenario, simulation, framework, job)
    oldest_starts = scenario.is_direct and job is None and wait and wait.cause == Cause.OFFERED
    left = tenant.oldest() if oldest_starts else None
    explanation = Explanation(
        framework,
        simulation.round,
        cause=None,
        sentence=nothing_pending(simulation, framework, job),
        pending=pending,
        left_waiting=tenant.pending,
        idle=idle_capacity(simulation),
        notes=tuple(find_notes(scenario, tenant, pending)),
        offers=tuple(simulation.allocate().offers),
        mode=scenario.allocator.mode,
    )
    if wait and not left:
        explanation = _with_cause(explanation, wait, launched_before)
    return explanation, wait, left.number if left else None


def _with_remedies(explanation: Explanation, search: RemedySearch) -> Explanation:
    return replace(
        explanation,
        launched=search.baseline.own.launched,
        job_wait=search.baseline.job_wait,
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
        sentence=" ".join(
            [headline(wait, explanation.pending, explanation.left_waiting, launched), *blame[:1]]
        ),
        conditional=any(caveat.cause == wait.cause for caveat in caveats),
        agents={cause: len(agents) for cause, agents in wait.agents.items()},
        role=wait.role,
        job=wait.number,
        task=str(wait.demand.resources),
        culprits=culprits,
        verdicts=find_verdicts(wait),
        doubts=caveats,
    )
