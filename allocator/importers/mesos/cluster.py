"""A scenario that starts where a dump left off, with every assumption that this takes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from allocator.importers.draft import Draft
from allocator.importers.mesos.flags import apply_flags
from allocator.importers.mesos.ledger import UsageLedger
from allocator.importers.mesos.records import Dump, DumpedAgent, DumpedFramework
from allocator.importers.mesos.usage import UNOWNED, DumpedUsage, fill_in_roles, work_out_usage
from allocator.limits import MAX_NAME_LENGTH
from allocator.resources.kinds import RESERVED

ROUNDS = 60
ROUNDS_IF_LARGE, LARGE = 20, 2_000  # every round offers each agent anew


def add_cluster(dump: Dump, draft: Draft) -> None:
    agents, frameworks = dump.agents or {}, dump.frameworks or {}
    state_assumptions(dump, draft)
    apply_flags(dump, draft)
    choose_region(dump, draft)
    fill_in_roles(dump, draft)
    usage = work_out_usage(agents, frameworks, draft)
    draft.figures["frameworks"] = len(frameworks)
    frameworks = frameworks | stand_in(usage, alone=not frameworks, draft=draft)
    agent_names = unique_names((id, agent.hostname) for id, agent in agents.items())
    names = unique_names((id, framework.name) for id, framework in frameworks.items())
    draft.framework_names = names
    interval = draft.document.get("allocator", {}).get("interval", 1)
    draft.document |= {
        "name": printable(dump.name or "") or "Imported cluster",
        "duration": interval * (ROUNDS if len(agents) < LARGE else ROUNDS_IF_LARGE),
        "agents": [agent_entry(agent, agent_names[id]) for id, agent in agents.items()],
        "frameworks": [
            framework_entry(framework, names[id], usage, agent_names)
            for id, framework in frameworks.items()
        ],
    }
    if not agents:
        draft.warn("The dump has no agents. If the cluster has some, fetch it from the leader.")


def state_assumptions(dump: Dump, draft: Draft) -> None:
    draft.assume(
        "demand",
        "A dump shows no waiting tasks, so none are waiting, and running tasks never finish.",
        "frameworks[*].tasks",
        confirm="each framework's own queue, such as Marathon's /v2/queue",
    )
    draft.assume(
        "behavior",
        "A dump does not show how frameworks behave. Each answers at once, refuses what it "
        "declines for 5 s, never suppresses, and revives when it has new tasks.",
        *(
            f"frameworks[*].behavior.{key}"
            for key in ("refuse", "suppress_when_idle", "hold_offers", "revive_on_demand")
        ),
        confirm="the master's log, or master/frameworks/NAME/ID/calls in /metrics/snapshot",
    )
    draft.assume(
        "filters",
        "A dump shows no offer filters or suppressed roles, so the run starts with none.",
        "frameworks[*].suppressed",
        confirm="allocator/mesos/offer_filters/roles/ROLE/active in /metrics/snapshot",
    )
    message = "Quota was not checked: no file holds it, so no role has any. Add /quota."
    draft.assume("quota", message, "roles", confirm="/quota, or from Mesos 1.9 /roles")
    message = "No file holds the weights, so each is 1 unless the master's flags set it."
    draft.assume("weights", message, "roles", confirm="/roles, or /weights")
    totals = (agent.total for agent in (dump.agents or {}).values())
    if any(not total.exact and total.resources.traits & RESERVED for total in totals):
        draft.assume(
            "placement",
            "The dump only sums reservations by role, so they are static, hold no volumes, and "
            "are used before unreserved resources.",
            "agents[*].resources",
            confirm="/slaves, or GET_STATE",
        )


def choose_region(dump: Dump, draft: Draft) -> None:
    regions = Counter(agent.region for agent in (dump.agents or {}).values() if agent.region)
    if dump.region:
        draft.configure(region=dump.region)
    elif regions and not draft.document.get("allocator", {}).get("region"):
        region = regions.most_common(1)[0][0]
        draft.configure(region=region)
        message = f"No file holds the master's region, so it is that of most agents: {region}."
        draft.assume("flags", message, "allocator.region", confirm="/state")


def stand_in(usage: DumpedUsage, alone: bool, draft: Draft) -> dict[str, DumpedFramework]:
    """A framework for what the agents report and no framework does, if there is any."""
    roles = {role for ledger in usage for _, role, _ in ledger.holdings.get(UNOWNED, ())}
    if not roles:
        return {}
    draft.assume(
        "placement",
        f"Agents report usage that names no framework, so a stand-in, {UNOWNED}, holds it.",
        f"frameworks.{UNOWNED}.running",
        confirm="/state",
    )
    return {UNOWNED: DumpedFramework(UNOWNED, UNOWNED, sorted(roles), [], alone, None, None)}


def printable(name: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", name).strip()[: MAX_NAME_LENGTH // 2]


def unique_names(named: Iterable[tuple[str, str]]) -> dict[str, str]:
    """By id. The lowest id keeps a shared name, and each other adds the end of its id."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for id, name in sorted(named):
        name = printable(name) or "unnamed"
        if name in taken:
            name += f"@{printable(id.rpartition('-')[2])[:40]}"
        while name in taken:
            name += f".{len(taken)}"
        names[id] = name
        taken.add(name)
    return names


def agent_entry(agent: DumpedAgent, name: str) -> dict[str, Any]:
    return {
        "name": name,
        "resources": agent.total.resources,
        # Mesos text has no way to say an empty value, or one with its own separator in it.
        "attributes": {k: v.replace(";", ",") for k, v in agent.attributes.items() if v.strip()},
        "hostname": None if name == agent.hostname else printable(agent.hostname) or None,
        "region": agent.region,
        "zone": agent.zone,
        "active": agent.active,
    }


def framework_entry(
    framework: DumpedFramework, name: str, usage: DumpedUsage, agent_names: dict[str, str]
) -> dict[str, Any]:
    roles = framework.roles or ["*"]

    def held_in(ledger: UsageLedger) -> Iterator[tuple[dict[str, Any], int]]:
        for (agent, role, resources), count in (+ledger.holdings[framework.id]).items():
            own_role = None if role == roles[0] else role
            yield {"agent": agent_names[agent], "resources": resources, "role": own_role}, count

    return {
        "name": name,
        "roles": roles,
        # A framework may subscribe to no role at all, and is then offered nothing.
        "suppressed": [] if framework.roles else roles,
        "capabilities": framework.capabilities,
        "active": framework.active,
        "constraints": {r: each for r, each in framework.constraints.items() if r in roles},
        "min_allocatable": {r: each for r, each in framework.min_allocatable.items() if r in roles},
        "running": [entry | {"count": count} for entry, count in held_in(usage.allocated)],
        "offers": [entry for entry, count in held_in(usage.offered) for _ in range(count)],
    }
