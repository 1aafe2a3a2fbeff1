"""The starting allocation and outstanding offers of a dumped cluster, and its frameworks' roles."""

from collections import defaultdict
from typing import NamedTuple

from allocator.importers.draft import Draft
from allocator.importers.mesos.ledger import UsageLedger
from allocator.importers.mesos.picking import common, noticeable
from allocator.importers.mesos.records import Dump, DumpedAgent, DumpedFramework
from allocator.resources import EMPTY, format_quantities
from allocator.scenario.amounts import bare
from allocator.scenario.phrases import plural

UNOWNED = "(unattributed)"


class DumpedUsage(NamedTuple):
    allocated: UsageLedger
    offered: UsageLedger


def work_out_usage(
    agents: dict[str, DumpedAgent], frameworks: dict[str, DumpedFramework], draft: Draft
) -> DumpedUsage:
    free = {id: agent.total.resources for id, agent in agents.items()}
    allocated = UsageLedger(
        free,
        {id: agent.used for id, agent in agents.items()},
        {id: framework.used for id, framework in frameworks.items()},
    )
    offered = UsageLedger(
        free,
        {id: agent.offered for id, agent in agents.items()},
        {id: framework.offered for id, framework in frameworks.items()},
    )
    roles = {id: framework.roles or ["*"] for id, framework in frameworks.items()}
    homes = {id: homes_of(framework, agents) for id, framework in frameworks.items()}
    for id, framework in frameworks.items():
        allocated.place_claims(id, roles[id][0], framework.tasks)
    # Where an agent gives no usage, its offers go first, so that guesses do not displace them.
    for measured in (False, True):
        for id, framework in frameworks.items():
            offers = [o for o in framework.offers if o.agent in agents]
            offers = [o for o in offers if (agents[o.agent].used is not None) == measured]
            offered.place_claims(id, roles[id][0], offers)
        if not measured:
            allocated.place_the_rest(roles, homes)
            allocated.place_unowned(UNOWNED)
    offered.place_the_rest(roles, defaultdict(list))
    offered.place_unowned(UNOWNED)
    for ledger, noun, key in ((allocated, "usage", "running"), (offered, "offers", "offers")):
        if guessed := noticeable(ledger.guessed):
            draft.assume(
                "placement",
                f"The dump names no agent for {format_quantities(guessed)} of the frameworks' "
                f"{noun}, so that is placed where there is room, on each one's own agents first.",
                f"frameworks[*].{key}",
                confirm="GET_STATE",
            )
        if unplaced := ledger.unplaced(UNOWNED):
            draft.warn(
                f"The agents and the frameworks disagree: {format_quantities(unplaced)} of the "
                f"reported {noun} fits on no agent, and was left out."
            )
    warn_of_tasks_left_out(allocated, frameworks, draft)
    return DumpedUsage(allocated, offered)


def warn_of_tasks_left_out(
    ledger: UsageLedger, frameworks: dict[str, DumpedFramework], draft: Draft
) -> None:
    listed = sum(not task.executor for each in frameworks.values() for task in each.tasks)
    fates = ((ledger.left_out, "left out"), (ledger.cut_down, "made smaller"))
    if told := [f"{n:,} {'was' if n == 1 else 'were'} {fate}" for n, fate in fates if n]:
        draft.warn(
            f"Of {plural(listed, 'running task')} that the dump lists, {' and '.join(told)}: "
            "a task counts only on a listed agent, and within the usage that its framework and "
            "its agent report."
        )


def homes_of(framework: DumpedFramework, agents: dict[str, DumpedAgent]) -> list[str]:
    named = dict.fromkeys([*(task.agent for task in framework.tasks), *framework.agents])
    return [agent for agent in named if agent in agents]


def fill_in_roles(dump: Dump, draft: Draft) -> None:
    """A summary gives no roles. A roles file does; failing that, reservations hint at them."""
    agents, frameworks = dump.agents or {}, dump.frameworks or {}
    listed = defaultdict(list)
    for path, role in dump.roles.items():
        for id in role.frameworks:
            listed[id].append(path)
    unknown = [framework for framework in frameworks.values() if framework.roles is None]
    for framework in unknown:
        framework.roles = listed.get(framework.id) or [likely_role(framework, agents)]
    if any(framework.id not in listed for framework in unknown):
        draft.assume(
            "roles",
            "A summary gives no framework's role. One that seems to use a role's reservations "
            "has that role, and the others have *.",
            "frameworks[*].roles",
            confirm="/state or /roles",
        )


def likely_role(framework: DumpedFramework, agents: dict[str, DumpedAgent]) -> str:
    """A role with reservations on its agents that its usage needs, or that is named after it."""
    for id in homes_of(framework, agents):
        total, used = agents[id].total.resources, agents[id].used
        own = EMPTY
        if used and framework.used:
            own = common(bare(used.resources), bare(framework.used.resources))
        needs_a_reservation = not bare(total.unreserved).contains(own)
        for role in sorted({kind.role for kind, _ in total.items() if kind.role}):
            explains = needs_a_reservation and bare(total.usable_by(role)).contains(own)
            if explains or role.lower().startswith(framework.name.lower()):
                return role
    return "*"
