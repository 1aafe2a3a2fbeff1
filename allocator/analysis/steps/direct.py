"""The steps of a round of direct scheduling."""

from collections.abc import Iterator

from allocator.analysis.steps.narration import Narration, Rival, StepKind, TooManySteps
from allocator.durations import duration
from allocator.engine.config import SECOND
from allocator.scenario import phrases
from allocator.scenario.phrases import plural
from allocator.simulation.direct.dispatcher import Decision, expected_end
from allocator.simulation.direct.literal import LiteralDispatcher
from allocator.simulation.direct.quota import size_of_job
from allocator.simulation.direct.ranking import Node
from allocator.simulation.direct.scheduling import DirectScheduling
from allocator.simulation.direct.trial import Trial
from allocator.simulation.workload import Batch

KINDS: dict[Decision, StepKind] = {
    "started": "start",
    "backfilled": "backfill",
    "evicted_for": "evict",
    "head": "head",
}


class NarratedDispatcher(LiteralDispatcher):
    """The literal round, which takes over from the run's own and tells of each candidate."""

    def __init__(self, scheduling: DirectScheduling, narration: Narration) -> None:
        own = scheduling.dispatcher
        super().__init__(own.settings, own.cluster, own.occupancy, own.ranking, scheduling)
        self.take_over_from(own)
        for tenant in scheduling.tenants.values():
            self.waiting.update(tenant.queued)
            self.running.update(dict.fromkeys(tenant.running()))
        self._narration = narration
        self._left: dict[Batch, None] = {}
        self._levels: list[list[Rival]] = []
        self._victims: list[Batch] = []

    def candidates(self, previous_head: Batch | None) -> Iterator[tuple[Batch, bool]]:
        narration = self._narration
        self._left = dict.fromkeys(self._of_active_frameworks())
        if not self._left:
            narration.notes.append("No job is waiting, so there is nothing to decide.")
        for job, guaranteed in super().candidates(previous_head):
            del self._left[job]
            yield job, guaranteed
            self._levels = []
            if narration.is_overdue and narration.passed_over:
                break
            narration.count_turns(len(self._left))
        if passed := len(narration.passed_over) + narration.unnamed:
            narration.add("nobody", f"{plural(passed, 'job')} cannot start now.")
        if self._left:
            raise TooManySteps

    def _by_rank(self, kept: list[Batch], depth: int = 0) -> Batch:
        chosen = super()._by_rank(kept, depth)
        nodes = (self._node(job, depth) for job in sorted(kept, key=lambda job: job.order))
        siblings, own = list(dict.fromkeys(nodes)), self._node(chosen, depth)
        rivals = [self._rival(node, node is own, len(siblings) > 1) for node in siblings]
        self._levels.insert(0, sorted(rivals, key=lambda rival: rival.key))
        return chosen

    def choose_victims(self, trial: Trial) -> list[Batch]:
        self._victims = super().choose_victims(trial)
        return self._victims

    def is_fragmented(self) -> bool:
        """Only a recording asks, and none is made."""
        return False

    def consider(self, job: Batch, guaranteed: bool) -> Decision:
        narration = self._narration
        levels = self._levels or [[self._rival(self.ranking.leaves[job.workload], True, False)]]
        reasons, shares = self._why_next(job, guaranteed), narration.shares_before(levels)
        decision = super().consider(job, guaranteed)
        if decision in KINDS:
            sentence, *more = self._outcome(job, decision)
            narration.add(KINDS[decision], sentence, reasons + more, shares)
        elif narration.has_room_to_name:
            narration.passed_over.append(f"{name_of(job)}: {self._obstacle(job)}.")
        else:
            narration.unnamed += 1
        return decision

    def _why_next(self, job: Batch, guaranteed: bool) -> list[str]:
        if not self._left:
            had_others = self._narration.steps or self._narration.passed_over
            return ["It is the last job in line." if had_others else "No other job is waiting."]
        reasons, others = [], list(self._left)
        if guaranteed:
            reasons.append("It is within a guarantee, and such jobs go first.")
            others = [each for each in others if self.occupancy.quota.is_guaranteed(each)]
        priority = job.job.spec.priority
        if any(each.job.spec.priority < priority for each in others):
            reasons.append(f"Its priority, {priority}, puts it before others.")
        if not self._levels:
            return [
                *reasons,
                "It was the head of the queue in the last round, and keeps its place.",
            ]
        contests = [
            self._narration.why_before(level[0], level[1], "it has the older job")
            for level in self._levels
            if len(level) > 1
        ]
        if self.cluster.sorter.name == "fifo":
            return [
                *reasons,
                "Of such jobs, it is the oldest." if reasons else "It is the oldest job left.",
            ]
        return [*reasons, *contests] or [f"It is the oldest job left of {job.workload.framework}."]

    def _outcome(self, job: Batch, decision: Decision) -> list[str]:
        """What was decided, and then anything that explains it."""
        name, head = name_of(job), self.head
        if decision == "head":
            return [
                f"{name} cannot start, and becomes the head of the queue.",
                f"It waits because {self._own_obstacle(job)}.",
                f"Going by the estimates of running jobs, it can start in {self._until_head()}.",
            ]
        agents = phrases.names(list(job.agents))
        said = [f"{name} starts on {agents}, with {phrases.amounts(size_of_job(job))}."]
        if decision == "evicted_for":
            victims = phrases.names([name_of(victim) for victim in self._victims])
            said.append(f"To make room, it evicts {victims}.")
        elif decision == "backfilled" and head:
            harmless = (
                f"its estimate ends before the head can start, in {self._until_head()}"
                if expected_end(job, self.cluster.now) <= head.time
                else "it leaves enough for the head"
            )
            said.append(f"It may pass the head, {name_of(head.job)}, since {harmless}.")
        return said

    def _obstacle(self, job: Batch) -> str:
        if not (self.head and self.start_of(job)):
            return self._own_obstacle(job)
        if self.settings.blocked == "wait":
            return f"it fits, but is held behind the head, {name_of(self.head.job)}"
        return f"it fits, but would delay the head, which can start in {self._until_head()}"

    def _own_obstacle(self, job: Batch) -> str:
        size = phrases.amounts(size_of_job(job))
        if limit := self.occupancy.limit_in_the_way(job):
            return f"it would take {limit[0]} past its limit of {limit[1]}"
        if self.occupancy.sites.place(job, self.seed) is None:
            if job.tasks == 1:
                return f"no agent that it may use has room for {size}"
            return f"there is no room for all its {job.tasks:,} tasks at once, {size} in all"
        if self.occupancy.kept_from(job, size_of_job(job)):
            return "what is free is kept for other roles' unused guarantees"
        return "where it fits, it would take its role past a limit"

    def _until_head(self) -> str:
        assert self.head
        return duration((self.head.time - self.cluster.now) / SECOND)

    def _node(self, job: Batch, depth: int) -> Node:
        return self.ranking.leaves[job.workload].lineage[depth]

    def _rival(self, node: Node, is_chosen: bool, has_siblings: bool) -> Rival:
        name = node.role if node.is_role else f"{node.role} itself"
        key = self.ranking.key(node) if has_siblings else 0.0
        contender = self.ranking.contender(node)
        return Rival(
            node.workload.framework if node.workload else name, node.role, contender, key, is_chosen
        )


def name_of(job: Batch) -> str:
    return f"{phrases.possessive(job.workload.framework)} job {job.number:,}"
