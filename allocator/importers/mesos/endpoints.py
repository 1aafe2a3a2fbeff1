"""The master's `/state`, `/state-summary`, `/slaves` and `/frameworks`."""

from functools import partial
from typing import Any

from allocator.errors import InputError
from allocator.importers.mesos import framework_options as options
from allocator.importers.mesos.flags import allocator_flags
from allocator.importers.mesos.picking import summarised
from allocator.importers.mesos.records import (
    ENDED_STATES,
    Claim,
    Dump,
    DumpedAgent,
    DumpedFramework,
    Reported,
    domain_of,
    newest,
    orphan_note,
    read_each,
    text,
)
from allocator.importers.mesos.resources import ResourceReader
from allocator.resources import EMPTY
from allocator.scenario.phrases import plural


def read_endpoint(reply: dict[str, Any], resources: ResourceReader) -> Dump:
    refuse_if_not_leading(reply)
    dump = Dump(endpoint_of(reply), region=domain_of(reply)[0])
    if "slaves" in reply:
        agents = read_each(reply["slaves"], "slaves", partial(read_agent, resources))
        dump.agents = {agent.id: agent for agent in agents}
        if len(dump.agents) < len(agents):
            dump.notes.append("Some agents are listed twice under one id, and count once.")
        dump.agent_version = newest(agent.get("version") for agent in reply["slaves"] or [])
    if "frameworks" in reply:
        frameworks = read_each(
            reply["frameworks"], "frameworks", partial(read_framework, resources)
        )
        dump.frameworks = {framework.id: framework for framework in frameworks}
        listed = (task for each in reply["frameworks"] or [] for task in each.get("tasks") or [])
        live = sum(task.get("state") not in ENDED_STATES for task in listed)
        if blank := live - sum(not task.executor for each in frameworks for task in each.tasks):
            dump.notes.append(f"Left out {plural(blank, 'task')} with no resources or no agent.")
    if reply.get("flags"):
        dump.flags = allocator_flags(reply["flags"])
    dump.name = text(reply.get("cluster") or "") or None
    dump.version = text(reply.get("version") or "") or None
    if recovered := len(reply.get("recovered_slaves") or []):
        dump.notes.append(
            f"Left out {plural(recovered, 'agent')} that had not come back since a failover."
        )
    if orphans := len(reply.get("orphan_tasks") or []):
        dump.notes.append(orphan_note(orphans))
    return dump


def endpoint_of(reply: dict[str, Any]) -> str:
    if "slaves" not in reply:
        return "Mesos /frameworks"
    if "frameworks" not in reply:
        return "Mesos /slaves"
    return "Mesos /state" if reply.keys() & {"version", "flags", "pid"} else "Mesos /state-summary"


def refuse_if_not_leading(reply: dict[str, Any]) -> None:
    """Before Mesos 1.0 a standby master answered for itself, and knew of no agents."""
    if "pid" not in reply or reply.get("slaves") or reply.get("frameworks"):
        return
    leader = reply.get("leader")
    if leader != reply["pid"]:
        address = text(leader).rpartition("@")[2][:100] if leader else None
        advice = f"Fetch http://{address}/state" if leader else "Fetch /state once one is elected"
        raise InputError(
            "This is the empty state of a master that is not the leader. "
            f"{advice}: only the leading master knows the cluster."
        )


def read_agent(resources: ResourceReader, agent: dict[str, Any]) -> DumpedAgent:
    attributes = agent.get("attributes") or {}
    return DumpedAgent(
        text(agent["id"]),
        text(agent.get("hostname") or agent["id"]),
        read_total(resources, agent),
        resources.optional(agent, "used_resources_full", "used_resources"),
        resources.optional(agent, "offered_resources_full", "offered_resources"),
        {name: str(value) for name, value in attributes.items()},
        *domain_of(agent),
        active=bool(agent.get("active", True)) and not agent.get("deactivated"),
    )


def read_total(resources: ResourceReader, agent: dict[str, Any]) -> Reported:
    """The most detailed account that the reply has: it gained one form after another."""
    total = resources.read(agent["resources"]).resources
    full = agent.get("reserved_resources_full") or {}
    summaries = agent.get("reserved_resources") or {}
    reserved = EMPTY
    for role in full | summaries:
        if role in full:
            reserved += resources.read(full[role]).resources
        elif role != "*":
            reserved += resources.summary(summaries[role], role)
    # Taken from the total, so that reservations which the caller may not view still count.
    unreserved = total - summarised(reserved.shared_once())
    if listed := resources.optional(agent, "unreserved_resources_full"):
        unreserved = listed.resources + (unreserved - summarised(listed.resources))
    exact = "reserved_resources_full" in agent and full.keys() >= summaries.keys()
    return Reported(unreserved + reserved, exact)


def read_framework(resources: ResourceReader, framework: dict[str, Any]) -> DumpedFramework:
    def claims(key: str) -> list[Claim]:
        found = read_each(framework.get(key), key, partial(read_claim, resources))
        return [claim for claim in found if claim]

    offers = claims("offers")
    used = resources.optional(framework, "used_resources")
    if used is None and (held := resources.optional(framework, "resources")):
        # Before 0.22 a framework's only figure was for all that it held, offers included.
        offered = sum((offer.reported.resources for offer in offers), EMPTY)
        used = Reported(held.resources - offered, exact=False)
    return DumpedFramework(
        text(framework["id"]),
        text(framework.get("name") or framework["id"]),
        options.roles_of(framework),
        options.capabilities_of(framework),
        bool(framework.get("active", True)),
        used,
        resources.optional(framework, "offered_resources"),
        claims("tasks") + [claim._replace(executor=True) for claim in claims("executors")],
        offers,
        [text(id) for id in framework.get("slave_ids") or []],
        options.constraints_of(framework),
        options.min_allocatable_of(framework),
    )


def read_claim(resources: ResourceReader, entry: dict[str, Any]) -> Claim | None:
    """A task, executor or offer. An ended task stays listed until its update is acknowledged."""
    if entry.get("state") in ENDED_STATES or not entry.get("resources") or "slave_id" not in entry:
        return None
    role = entry.get("role") or (entry.get("allocation_info") or {}).get("role")
    return Claim(text(entry["slave_id"]), role and text(role), resources.read(entry["resources"]))
