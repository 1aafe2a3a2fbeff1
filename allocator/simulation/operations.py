"""What is done to the cluster from outside: agents joining, and the scenario's events."""

from collections import defaultdict

from allocator.engine import Usage
from allocator.resources import Bundle, Quantities
from allocator.scenario import Agent, Event, Plan, Running
from allocator.simulation.agenda import Agenda
from allocator.simulation.frameworks import Frameworks
from allocator.simulation.scheduler import Context, Scheduler
from allocator.simulation.workload import Launch

ON_ROLES = {"set_weight", "set_quota"}
ON_FRAMEWORKS = {
    "remove_framework",
    "activate_framework",
    "deactivate_framework",
    "suppress",
    "revive",
}


class Operator:
    def __init__(self, plan: Plan, context: Context, frameworks: Frameworks) -> None:
        self.totals: list[tuple[int, Quantities]] = [(1, {})]
        """The cluster's total, with the round from which each value holds."""
        self._context = context
        self._allocator = context.allocator
        self._frameworks = frameworks
        self._joins: Agenda[Agent] = Agenda()
        self._events: Agenda[Event] = Agenda()
        self._conversions: list[Event] = []
        self._running: defaultdict[str, list[tuple[Scheduler, Running]]] = defaultdict(list)
        self._on_offer: defaultdict[str, list[Usage]] = defaultdict(list)

        for path, role in plan.roles.items():
            if role.weight != 1:
                self._allocator.set_weight(path, role.weight)
            if role.guarantees or role.limits:
                self._allocator.set_quota(path, role.guarantees, role.limits)
        for agent in plan.agents:
            self._joins.add(context.clock.round_at(agent.joins), agent)
        for event in plan.events:
            self._events.add(context.clock.round_at(event.at), event)
        for scheduler in frameworks.schedulers.values():
            for tasks in scheduler.spec.running:
                self._running[tasks.agent].append((scheduler, tasks))
            for offer in scheduler.spec.offers:
                usage = Usage(scheduler.id, offer.role, offer.resources, offered=True)
                self._on_offer[offer.agent].append(usage)

    @property
    def next_round(self) -> int:
        return min(self._joins.next_round, self._events.next_round)

    def act(self, round: int) -> None:
        joining, events = self._joins.take(round), self._events.take(round)
        for agent in joining:
            self._add_agent(agent, round)
        for event in events:
            self._carry_out(event, round)
        self._retry_conversions()
        if self._allocator.cluster.total != self.totals[-1][1]:
            self.totals.append((round, dict(self._allocator.cluster.total)))

    def _add_agent(self, agent: Agent, round: int) -> None:
        used = self._start_tasks(agent.id, round) + self._on_offer.pop(agent.id, [])
        self._allocator.add_agent(
            agent.id,
            agent.resources,
            agent.hostname,
            agent.attributes,
            agent.region,
            agent.zone,
            used,
        )
        if not agent.active:
            self._allocator.deactivate_agent(agent.id)
        if agent.maintenance is not None:
            self._allocator.set_maintenance(agent.id, agent.maintenance)

    def _start_tasks(self, agent: str, round: int) -> list[Usage]:
        """What runs on an agent as it joins, as one usage for each framework and role."""
        used: dict[tuple[str, str], Bundle] = {}
        for scheduler, (_, role, each, count, duration, asked) in self._running.pop(agent, ()):
            resources, demand = _times(each, count), self._context.demand(asked)
            workload = scheduler.workloads[role]
            launch = Launch(workload, agent, resources, count, demand, duration, round)
            self._context.tasks.start(launch)
            holder = scheduler.id, role
            used[holder] = used[holder] + resources if holder in used else resources
        return [Usage(framework, role, held) for (framework, role), held in used.items()]

    def _carry_out(self, event: Event, round: int) -> None:
        """An event on a framework or an agent that has left does nothing."""
        if event.call in ON_ROLES:
            self._forward(event)
        elif event.call in ON_FRAMEWORKS:
            if (scheduler := self._frameworks.schedulers[event.subject]).present:
                self._on_framework(event, scheduler, round)
        elif event.subject in self._allocator.cluster.agents:
            self._on_agent(event, round)

    def _on_framework(self, event: Event, scheduler: Scheduler, round: int) -> None:
        if event.call == "remove_framework":
            scheduler.leave(round)
        elif event.call == "suppress":
            scheduler.suppress()
        elif event.call == "revive":
            scheduler.revive()
            self._frameworks.maybe_idle[scheduler] = None
        else:
            self._forward(event)
            scheduler.touch()

    def _on_agent(self, event: Event, round: int) -> None:
        if event.call == "remove_agent":
            self._remove_agent(event.subject, round)
        elif event.call == "convert":
            if not self._convert(event):
                self._conversions.append(event)
        else:
            self._forward(event)
            if event.call == "set_maintenance":
                self._context.draining.pop(event.subject, None)

    def _remove_agent(self, agent: str, round: int) -> None:
        for subscription in self._allocator.cluster.agents[agent].holdings:
            workload = self._frameworks.schedulers[subscription.framework.id].workloads[
                subscription.role.path
            ]
            self._context.journal.workloads[workload] = None
        self._allocator.remove_agent(agent)
        for launch in self._context.tasks.on(agent):
            self._context.tasks.forget(launch, round)
            self._frameworks.requeue(launch, round)

    def _retry_conversions(self) -> None:
        """Until none succeeds, because one may make what an earlier one is waiting for."""
        while waiting := self._conversions:
            self._conversions = [event for event in waiting if not self._convert(event)]
            if len(self._conversions) == len(waiting):
                return

    def _convert(self, event: Event) -> bool:
        """Reserve, unreserve or make a volume. Returns False while what it needs is in use."""
        agent = self._allocator.cluster.agents.get(event.subject)
        consumed, converted = event.arguments
        if agent is None:
            return True
        if not agent.available.contains(consumed):
            return False
        self._allocator.update_agent(event.subject, agent.total - consumed + converted)
        return True

    def _forward(self, event: Event) -> None:
        getattr(self._allocator, event.call)(event.subject, *event.arguments)


def _times(resources: Bundle, count: int) -> Bundle:
    if count == 1:
        return resources
    return Bundle({kind: n * count if kind.scalar else n for kind, n in resources.items()})
