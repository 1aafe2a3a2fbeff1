"""The copies of frameworks that `scale.grow` adds as `scale.cluster` adds agents."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from allocator.scenario.model import Scenario
from allocator.scenario.roles import Member
from allocator.scenario.scaling import in_proportion


def added_copies(scenario: Scenario, members: list[Member]) -> Iterator[tuple[Member, Member]]:
    """Each new copy, named name+1, name+2 and so on, with the framework that it is a copy of.

    As with agents, a larger scale has every copy that a smaller one has.
    """
    by_group = defaultdict(list)
    for member in members:
        by_group[member.group].append(member)
    groups = list(by_group.values())
    made: Counter[int] = Counter()
    more = scenario.scale.grown(len(members)) - len(members)
    for position in islice(in_proportion(list(map(len, groups))), more):
        original = groups[position][made[position] % len(groups[position])]
        made[position] += 1
        name = scenario.frameworks[original.group].name
        yield original._replace(id=f"{name}+{made[position]}"), original
