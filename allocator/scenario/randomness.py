"""Whether a scenario's seed matters."""

from allocator.engine.placements import PLACEMENTS
from allocator.engine.sorters import describe_sorter
from allocator.scenario.distributions import Distribution
from allocator.scenario.model import Scenario


def depends_on_seed(scenario: Scenario) -> bool:
    """False only if every seed gives the same run, so that one run can stand for them all."""
    settings = scenario.allocator
    placements = {group.behavior.placement for group in scenario.frameworks}
    if scenario.is_direct:
        placements = {settings.placement}
    elif settings.agent_order == "shuffle":
        return True
    if describe_sorter(settings.sorter)["drawn"]:
        return True
    if any(PLACEMENTS[name].key is None for name in placements & PLACEMENTS.keys()):
        return True
    sections = [
        *(level for tree in scenario.role_trees for level in tree.levels),
        *(tasks for framework in scenario.frameworks for tasks in framework.tasks),
    ]
    return any(
        isinstance(value, Distribution) for each in sections for value in vars(each).values()
    )
