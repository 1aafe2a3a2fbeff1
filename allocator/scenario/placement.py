"""What is already running or on offer when a run starts, checked to fit its agents."""

from collections import defaultdict
from collections.abc import Iterator

from allocator.engine import Offer
from allocator.resources import EMPTY, Bundle
from allocator.resources.kinds import SHARED
from allocator.resources.stock import Stock, left_of, take_out
from allocator.scenario.amounts import bare
from allocator.scenario.demand import shared_demand
from allocator.scenario.frameworks import FrameworkGroup, Holding, TaskGroup
from allocator.scenario.model import Scenario
from allocator.scenario.naming import Directory
from allocator.scenario.plan import Job, Running
from allocator.scenario.roles import Member
from allocator.scenario.workload import draw_jobs, first_numbers
from allocator.scenario.yaml_text import Location

HELD = TaskGroup.model_construct(resources=EMPTY)
"""The entry that stands for all `running` holdings: it has every default."""


class StartingState:
    """Places exact holdings first, since tasks that ask for amounts can go around them."""

    def __init__(self, scenario: Scenario, members: list[Member], seed: int) -> None:
        self.running: dict[str, list[Running]] = defaultdict(list)  # by framework id
        self.offers: dict[str, list[Offer]] = defaultdict(list)
        self.misfits: dict[Location, str] = {}
        self._agents = Directory(scenario.agents)
        self._free: dict[str, Bundle | Stock] = {
            agent: scenario.agents[group].resources
            for agent, group in self._agents.group_of.items()
        }
        numbers = [first_numbers(group.tasks) for group in scenario.frameworks]
        for member in members:
            group = scenario.frameworks[member.group]
            self._place_holdings(member, group, numbers[member.group][-1])
        for member in members:
            for position, tasks in enumerate(scenario.frameworks[member.group].tasks):
                if tasks.running_on:
                    first = numbers[member.group][position]
                    self._fill(member, position, draw_jobs(tasks, member, position, first, seed))

    def _place_holdings(self, member: Member, group: FrameworkGroup, number: int) -> None:
        for position, tasks in enumerate(group.running):
            role, each, count = tasks.role or member.roles[0], tasks.resources, tasks.count
            demand = shared_demand(bare(each))
            location = "frameworks", member.group, "running", position
            for agent in self._hold(tasks, role, count, location):
                job = Job(HELD, None, role, demand, number, count, 0, tasks.duration)
                self.running[member.id].append(Running(job, agent, _times(each, count)))
                number += count
        for position, offer in enumerate(group.offers):
            role = offer.role or member.roles[0]
            location = "frameworks", member.group, "offers", position
            for agent in self._hold(offer, role, 1, location):
                self.offers[member.id].append(Offer(member.id, role, agent, offer.resources))

    def _hold(self, holding: Holding, role: str, count: int, location: Location) -> Iterator[str]:
        """Takes the resources on each agent that the holding names, and gives those agents."""
        each = holding.resources
        needed, used_up = each.shared_once(), each.without(SHARED)
        if stranger := next((k for k, _ in each.items() if not k.usable_by(role)), None):
            self.misfits[location] = f"{stranger} is reserved to a role that {role} is not under."
            return
        for agent in self._agents.find(holding.agent):
            for _ in range(count):
                free = self._free[agent]
                if not free.contains(needed):
                    self.misfits[location] = (
                        f'"{agent}" does not have {needed - left_of(free)} left for this.'
                    )
                    return
                self._free[agent] = take_out(free, used_up)
            if each:
                yield agent

    def _fill(self, member: Member, position: int, jobs: list[Job]) -> None:
        names = jobs[0].spec.running_on if jobs else []
        agents = (agent for name in names for agent in self._agents.find(name))
        agent, usable = self._next_with_usable(agents, jobs)
        for job in jobs:
            number, past = job.number, job.number + job.count
            while agent and number < past:
                count, taken = job.demand.take_many(usable, past - number)
                if count:
                    used_up = taken.without(SHARED)
                    usable = take_out(usable, used_up)
                    self._free[agent] = take_out(self._free[agent], used_up)
                    placed = job._replace(number=number, count=count)
                    self.running[member.id].append(Running(placed, agent, taken))
                    number += count
                else:
                    agent, usable = self._next_with_usable(agents, jobs)
            if number < past:
                self.misfits["frameworks", member.group, "tasks", position, "running_on"] = (
                    f"these agents have room for {number - jobs[0].number} of {member.id}'s "
                    f"{job.spec.count} tasks. List more agents, or lower the count."
                )
                return

    def _next_with_usable(
        self, agents: Iterator[str], jobs: list[Job]
    ) -> tuple[str | None, Bundle | Stock]:
        """The next agent, and what is free on it to the role that all these jobs share."""
        agent = next(agents, None)
        return agent, left_of(self._free[agent]).usable_by(jobs[0].role) if agent else EMPTY


def _times(resources: Bundle, count: int) -> Bundle:
    if count == 1:
        return resources
    return Bundle({kind: n * count if kind.scalar else n for kind, n in resources.items()})


def starts_alike(before: Scenario, after: Scenario) -> bool:
    """Whether all that a placement depends on is the same, apart from added agents."""

    def holders(scenario: Scenario) -> list[object]:
        return [
            (f.name, f.count, f.roles, f.role_tree, f.running, f.offers, placed)
            for f in scenario.frameworks
            if (placed := [tasks for tasks in f.tasks if tasks.running_on]) or f.running or f.offers
        ]

    return (
        before.agents == after.agents[: len(before.agents)]
        and before.role_trees == after.role_trees
        and holders(before) == holders(after)
    )
