"""What is already running or on offer when a run starts, checked to fit its agents."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, groupby

from allocator.engine import Offer
from allocator.resources import EMPTY, Bundle
from allocator.resources.lineage import lineage
from allocator.resources.stock import left_of
from allocator.scenario.amounts import bare
from allocator.scenario.demand import Demand, shared_demand
from allocator.scenario.first_fit import FirstFit, FreeResources
from allocator.scenario.frameworks import FrameworkGroup, HeldResources, TaskGroup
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
        self.executors: dict[str, dict[str, tuple[str, Bundle]]] = defaultdict(dict)
        self.misfits: dict[Location, str] = {}
        self._groups = scenario.frameworks
        self._agents = Directory(scenario.agents)
        groups = self._agents.group_of.items()
        self._free = FreeResources({id: scenario.agents[group].resources for id, group in groups})
        self._reserved_to = {k.role for g in scenario.agents for k, _ in g.resources.items()}
        self._lists: dict[tuple[tuple[str, ...], str], FirstFit] = {}
        self._lists_by_entry: dict[tuple[int, int, str], list[FirstFit]] = {}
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
                self.running[member.id].append(Running(job, agent, _times(each, count), count))
                if not self._start_executor(member, role, agent):
                    self.misfits[location] = f'"{agent}" has no room left for its executor.'
                number += count
        for position, offer in enumerate(group.offers):
            role = offer.role or member.roles[0]
            location = "frameworks", member.group, "offers", position
            for agent in self._hold(offer, role, 1, location):
                self.offers[member.id].append(Offer(member.id, role, agent, offer.resources))

    def _hold(
        self, holding: HeldResources, role: str, count: int, location: Location
    ) -> Iterator[str]:
        """Takes the resources on each agent that the holding names, and gives those agents."""
        each = holding.resources
        needed = each.shared_once()
        if stranger := next((k for k, _ in each.items() if not k.usable_by(role)), None):
            self.misfits[location] = f"{stranger} is reserved to a role that {role} is not under."
            return
        for agent in self._agents.find(holding.agent):
            for _ in range(count):
                if lacking := self._free.lacks(agent, needed):
                    self.misfits[location] = f'"{agent}" does not have {lacking} left for this.'
                    return
                self._free.remove(agent, each)
            if each:
                yield agent

    def _fill(self, member: Member, position: int, jobs: list[Job]) -> None:
        """Each job goes to the agent that the one before it went to, or to the next with room."""
        if not jobs:
            return
        lists = iter(self._lists_for(member.group, position, jobs[0]))
        agents, index = next(lists, None), 0
        placed = 0
        for job in _gangs_apart(jobs):
            number, left = job.number, job.count * job.spec.gang
            while agents and left:
                if (found := agents.find(job.demand, index)) is None:
                    agents, index = next(lists, None), 0
                    continue
                agent, count = agents.agents[found], 0
                if self._start_executor(member, job.role, agent, beside=job.demand):
                    count, taken = job.demand.take_many(self._free.usable(agent, agents.role), left)
                if count:
                    self._free.remove(agent, taken)
                    is_whole = job.spec.gang > 1 or count == job.count
                    part = job if is_whole else job._replace(number=number, count=count)
                    self.running[member.id].append(Running(part, agent, taken, count))
                number, left, placed = number + count, left - count, placed + count
                index = found if count else found + 1
            if left:
                self.misfits["frameworks", member.group, "tasks", position, "running_on"] = (
                    f"these agents have room for {placed} of {member.id}'s "
                    f"{job.spec.count} tasks. List more agents, or lower the count."
                )
                return

    def _start_executor(
        self, member: Member, role: str, agent: str, beside: Demand | None = None
    ) -> bool:
        """Whether the framework has the executor that it needs there, and room for a task."""
        executor = self._groups[member.group].executor
        if not executor or agent in self.executors[member.id]:
            return True
        free = left_of(self._free.usable(agent, role))
        taken = shared_demand(executor).take(free)
        if not taken or (beside and not beside.fits(free - taken)):
            return False
        self._free.remove(agent, taken)
        self.executors[member.id][agent] = role, taken
        return True

    def _lists_for(self, group: int, position: int, job: Job) -> list[FirstFit]:
        """An entry's `running_on`: a list for each group, and one for each run of single agents.

        Entries share a list if they name the same agents and may use the same reservations.
        """
        role = next((each for each in lineage(job.role) if each in self._reserved_to), "*")
        if (key := (group, position, role)) not in self._lists_by_entry:
            parts: list[tuple[str, ...]] = []
            for are_groups, neighbours in groupby(job.spec.running_on, self._is_group):
                names = tuple(neighbours)
                parts += [(name,) for name in names] if are_groups else [names]
            self._lists_by_entry[key] = [self._list_of(names, role) for names in parts]
        return self._lists_by_entry[key]

    def _is_group(self, name: str) -> bool:
        return len(self._agents.find(name)) > 1

    def _list_of(self, names: tuple[str, ...], role: str) -> FirstFit:
        if (names, role) not in self._lists:
            found = [self._agents.find(name) for name in names]
            agents = found[0] if len(found) == 1 else list(chain.from_iterable(found))
            self._lists[names, role] = FirstFit(agents, self._free, role)
        return self._lists[names, role]


def _gangs_apart(jobs: list[Job]) -> Iterator[Job]:
    for job in jobs:
        if job.spec.gang == 1:
            yield job
        else:
            yield from (job._replace(number=job.number + n, count=1) for n in range(job.count))


@lru_cache(maxsize=256)
def _times(resources: Bundle, count: int) -> Bundle:
    if count == 1:
        return resources
    return Bundle({kind: n * count if kind.scalar else n for kind, n in resources.items()})


def holds_anything(scenario: Scenario) -> bool:
    return any(
        group.running or group.offers or any(tasks.running_on for tasks in group.tasks)
        for group in scenario.frameworks
    )


def starts_alike(before: Scenario, after: Scenario) -> bool:
    """Whether all that a placement depends on is the same, apart from added agents."""

    def holders(scenario: Scenario) -> list[object]:
        return [
            (f.name, f.count, f.roles, f.role_tree, f.running, f.offers, f.executor, placed)
            for f in scenario.frameworks
            if (placed := [tasks for tasks in f.tasks if tasks.running_on]) or f.running or f.offers
        ]

    return (
        before.agents == after.agents[: len(before.agents)]
        and before.role_trees == after.role_trees
        and holders(before) == holders(after)
    )
