"""What is done to the cluster from outside: agents joining, and the scenario's events."""

from typing import Any

from allocator.resources import Quantities
from allocator.scenario import Event, PlannedAgent
from allocator.simulation.events import Stage, moment
from allocator.simulation.scheduling import Scheduling

ON_ROLES = {"set_weight", "set_quota"}
ON_FRAMEWORKS = {
    "remove_framework",
    "activate_framework",
    "deactivate_framework",
    "suppress",
    "revive",
}


class Operator:
    def __init__(self, scheduling: Scheduling[Any]) -> None:
        self.totals: list[tuple[int, Quantities]] = [(0, {})]
        """The cluster's total, with the time in nanoseconds from which each value holds."""
        self.conversions: list[Event] = []
        """Those that wait for their resources to be free."""
        self._scheduling = scheduling
        self._allocator = scheduling.allocator
        self._events = scheduling.events
        self._changed_agents = scheduling.jobs.activity.agents
        plan = scheduling.plan
        for path, role in plan.roles.items():
            if role.weight != 1:
                self._allocator.set_weight(path, role.weight)
            if role.guarantees or role.limits:
                self._allocator.set_quota(path, role.guarantees, role.limits)
        for agent in plan.agents:
            self._events.add(moment(agent.joins), Stage.JOIN_AGENTS, agent)
        for event in plan.events:
            self._events.add(moment(event.at), Stage.OPERATE, event)

    def join_agents(self, due: list[PlannedAgent]) -> None:
        self._scheduling.settle()
        for agent in due:
            used = self._scheduling.held_on_joining(agent.id)
            about = agent.hostname, agent.attributes, agent.region, agent.zone
            self._allocator.add_agent(agent.id, agent.resources, *about, used)
            if not agent.active:
                self._allocator.deactivate_agent(agent.id)
            if agent.maintenance is not None:
                self._allocator.set_maintenance(agent.id, agent.maintenance)
        self._changed_agents.update(agent.id for agent in due)
        self._scheduling.agents_joined([agent.id for agent in due])
        self._events.include(Stage.OPERATE)

    def carry_out_events(self, due: list[Event]) -> None:
        self._scheduling.settle()
        for event in due:
            self._carry_out(event)
        self._retry_conversions()
        if self._allocator.cluster.total != self.totals[-1][1]:
            self.totals.append((self._events.now, dict(self._allocator.cluster.total)))

    def _carry_out(self, event: Event) -> None:
        """An event on a framework or an agent that has left does nothing."""
        cluster, scheduling = self._allocator.cluster, self._scheduling
        there = cluster.frameworks if event.call in ON_FRAMEWORKS else cluster.agents
        if event.call not in ON_ROLES and event.subject not in there:
            return
        if event.call not in ON_ROLES | ON_FRAMEWORKS:
            self._changed_agents.add(event.subject)
        if event.call == "remove_framework":
            scheduling.leave(scheduling.tenants[event.subject])
        elif event.call == "remove_agent":
            scheduling.remove_agent(event.subject)
        elif event.call != "convert":
            scheduling.operate(event.call, event.subject, *event.arguments)
        elif not self._convert(event):
            self.conversions.append(event)

    def _retry_conversions(self) -> None:
        """Until none succeeds, because one may make what an earlier one is waiting for."""
        while waiting := self.conversions:
            self.conversions = [event for event in waiting if not self._convert(event)]
            if len(self.conversions) == len(waiting):
                return

    def _convert(self, event: Event) -> bool:
        """Reserve, unreserve or make a volume. Returns False while what it needs is in use."""
        agent = self._allocator.cluster.agents.get(event.subject)
        consumed, converted = event.arguments
        if agent is None:
            return True
        if not agent.available.contains(consumed):
            return False
        self._changed_agents.add(agent.id)
        self._scheduling.operate("update_agent", agent.id, agent.total - consumed + converted)
        return True
