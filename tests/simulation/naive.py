"""The seven steps of a tick, task by task and round by round, with no index of any kind."""

from collections import Counter
from types import SimpleNamespace

from allocator.engine import Allocator
from allocator.scenario import expand
from allocator.simulation import digest


def ms(seconds):
    return seconds if seconds == float("inf") else round(seconds * 1000)


class NaiveRun:
    """For core scenarios with no task running at the start."""

    def __init__(self, scenario):
        self.plan = plan = expand(scenario)
        self.allocator = Allocator(plan.config, "literal")
        self.pending = {framework.id: [] for framework in plan.frameworks}
        self.running, self.out = [], []
        self.launched, self.digests = Counter(), {}
        for path, role in plan.roles.items():
            self.allocator.set_weight(path, role.weight)
            self.allocator.set_quota(path, role.guarantees, role.limits)
        self.step = ms(plan.config.allocation_interval)
        for number, now in enumerate(range(0, ms(plan.duration), self.step), start=1):
            self.now = now
            self.tick(number)

    def due(self, seconds):
        return self.now - self.step < ms(seconds) <= self.now

    def tick(self, number):
        self.allocator.advance(self.step / 1000 if self.now else 0)
        for task in [task for task in self.running if task.ends <= self.now]:
            self.running.remove(task)
            self.allocator.release(task.framework, task.role, task.agent, task.holds)
        disturbed = self.join_and_act()
        for framework in self.plan.frameworks:
            if ms(framework.joins) <= self.now:
                self.admit(framework, framework.id in disturbed)
        for made, offer in list(self.out):
            if self.now - made >= ms(self.plan.settings.offer_timeout):
                self.out.remove((made, offer))
                self.allocator.decline(*offer)
        if offers := self.allocator.allocate().offers:
            self.digests[number] = digest(offers)
        self.out += [(self.now, offer) for offer in sorted(offers, key=lambda o: (o.agent, o.role))]
        for framework in self.plan.frameworks:
            for made, offer in list(self.out):
                held_enough = self.now - made >= ms(framework.behavior.hold_offers)
                if offer.framework == framework.id and held_enough:
                    self.out.remove((made, offer))
                    self.answer(offer, framework.behavior)

    def join_and_act(self):
        for each in self.plan.frameworks:
            if self.due(each.joins):
                self.allocator.add_framework(each.id, each.roles, (), each.capabilities)
        for agent in self.plan.agents:
            if self.due(agent.joins):
                self.allocator.add_agent(agent.id, agent.resources)
        disturbed = set()
        for event in filter(lambda event: self.due(event.at), self.plan.events):
            getattr(self.allocator, event.call)(event.subject, *event.arguments)
            if event.call == "remove_agent":
                self.out = [(made, o) for made, o in self.out if o.agent != event.subject]
                for task in [task for task in self.running if task.agent == event.subject]:
                    self.running.remove(task)
                    self.pending[task.framework].append(task.group)
                    disturbed.add(task.framework)
        return disturbed

    def admit(self, framework, has_new_tasks):
        behavior, queue = framework.behavior, self.pending[framework.id]
        for group in framework.jobs:
            if self.due(max(group.arrival, framework.joins)):
                queue += [group] * group.count
                has_new_tasks = True
        periodic = any(self.due(framework.joins + n * behavior.revive_every) for n in range(1, 50))
        if periodic or (has_new_tasks and behavior.revive_on_demand):
            self.allocator.revive(framework.id)
        if behavior.suppress_when_idle and not queue:
            self.allocator.suppress(framework.id)

    def answer(self, offer, behavior):
        framework, role, agent, left = offer
        started, still_pending = 0, []
        for group in self.pending[framework]:
            allowed = group.role == role and started != behavior.max_tasks_per_offer
            taken = group.demand.take(left) if allowed else None
            if taken is None:
                still_pending.append(group)
                continue
            self.allocator.accept(framework, role, agent, taken)
            place = {"framework": framework, "role": role, "agent": agent, "holds": taken}
            self.running.append(
                SimpleNamespace(**place, group=group, ends=self.now + ms(group.duration))
            )
            left -= taken
            started += 1
        self.pending[framework] = still_pending
        self.launched[framework] += started
        self.allocator.decline(framework, role, agent, left, min(behavior.refuse, 1e9))
