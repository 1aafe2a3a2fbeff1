"""A wait under direct scheduling: the jobs in the way, the head of the queue, and what is lent."""

from collections import defaultdict

from allocator.analysis.judge import Cause, DirectJudge
from allocator.analysis.quota_facts import direct_quota_facts
from allocator.analysis.waiting.wait import Wait
from allocator.engine import Offer
from allocator.resources import Quantities
from allocator.scenario import Scenario
from allocator.simulation import Batch, Simulation
from allocator.simulation.direct.scheduling import DirectScheduling


class DirectWait(Wait):
    def __init__(self, scenario: Scenario, simulation: Simulation, batch: Batch, number: int):
        scheduling = simulation.scheduling
        assert isinstance(scheduling, DirectScheduling)
        self.batch = batch
        self._read_state(scenario, simulation, number, DirectJudge(scheduling))
        before = dict.fromkeys(each for jobs in self.running.values() for each in jobs)
        placed = simulation.allocate().offers
        self.head = scheduling.dispatcher.head
        self.evicted = [each for each in before if not each.is_running]
        """By any job of the round."""
        afterwards = DirectJudge(scheduling)
        if batch.is_running:
            self._settle_started()
        elif afterwards.is_held_back(batch):
            self._settle(Cause.BLOCKED)
        elif self._has(None) and {each.framework for each in placed} == {self.framework.id}:
            # Its framework's own jobs took the room, so what they ran into says more.
            self._read_state(scenario, simulation, number, afterwards)
            self._settle_outranked(placed, afterwards)
        else:
            self._settle_outranked(placed, afterwards)

    def _read_state(
        self, scenario: Scenario, simulation: Simulation, number: int, judge: DirectJudge
    ) -> None:
        super().__init__(scenario, simulation, batch := self.batch, number, judge)
        self.quota = direct_quota_facts(judge, self.role)
        self.is_active = self.framework.id not in judge.dispatcher.inactive
        self.is_guaranteed = judge.occupancy.quota.is_guaranteed(batch)
        self.running = {agent: simulation.scheduling.jobs.on(agent) for agent in self.obstacles}
        """The jobs on each agent."""
        self.borrowed = self._borrowed(judge) if self.is_guaranteed else {}
        """By role, what it uses beyond any guarantee while this job's own goes unmet."""
        if self._has(Cause.GANG):
            self.places, self.places_if_empty = judge.places(batch), judge.places_if_empty(batch)

    def _borrowed(self, judge: DirectJudge) -> dict[str, Quantities]:
        quota, roles = judge.occupancy.quota, judge.cluster.roles
        borrowers = {
            each.role
            for each in set().union(*self.running.values())
            if quota.may_reclaim(self.batch, each) and quota.is_exposed(each, self.batch)
        }
        return {role: quota.excess(role, roles[role].consumed) for role in sorted(borrowers)}

    def _settle(self, cause: Cause) -> list[str]:
        """Give it to the agents on which nothing stood in the way before the round."""
        agents = [agent for agent, obstacle in self.obstacles.items() if not obstacle.cause]
        for agent in agents:
            self.obstacles[agent] = self.obstacles[agent]._replace(cause=cause)
        return agents

    def _settle_started(self) -> None:
        """Evictions may have made room on an agent that had none."""
        self._settle(Cause.OFFERED)
        for agent in self.batch.agents:
            self.obstacles[agent] = self.obstacles[agent]._replace(cause=Cause.OFFERED)

    def _settle_outranked(self, placed: list[Offer], afterwards: DirectJudge) -> None:
        """The jobs that went first may have used up the agents, or the room under a quota."""
        on_agent = defaultdict(list)
        for each in placed:
            on_agent[each.agent].append(each.framework)
        everyone = list(dict.fromkeys(each.framework for each in placed))
        for agent in self._settle(Cause.OUTRANKED):
            self.rivals[agent] = list(dict.fromkeys(on_agent[agent])) or everyone
            if cause := afterwards.obstacle(self.batch, afterwards.cluster.agents[agent]).cause:
                self.behind.add(cause)
