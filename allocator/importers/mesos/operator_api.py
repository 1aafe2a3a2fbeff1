"""The v1 operator API's `GET_STATE`, and the parts of it that other calls return."""

from functools import partial
from typing import Any

from allocator.importers.mesos import framework_options as options
from allocator.importers.mesos.records import (
    ENDED_STATES,
    Claim,
    Dump,
    DumpedAgent,
    DumpedFramework,
    domain_of,
    newest,
    orphan_note,
    read_each,
    text,
)
from allocator.importers.mesos.resources import ResourceReader


def read_state(kind: str, state: dict[str, Any], resources: ResourceReader) -> Dump:
    dump = Dump(kind)
    if "get_agents" in state:
        listed = state["get_agents"].get("agents", [])
        agents = read_each(listed, "agents", partial(read_agent, resources))
        dump.agents = {agent.id: agent for agent in agents}
        dump.agent_version = newest(agent.get("version") for agent in listed)
        # An empty list is left out of the reply, so only another agent's shows that it is empty.
        if any(agent.used for agent in agents):
            for agent in agents:
                agent.used = agent.used or resources.read([])
    if "get_frameworks" in state:
        listed = state["get_frameworks"].get("frameworks")
        frameworks = read_each(listed, "frameworks", partial(read_framework, resources))
        dump.frameworks = {framework.id: framework for framework in frameworks}
        orphans = 0
        for key in ("tasks", "executors"):
            listed = state.get(f"get_{key}", {}).get(key)
            for owner, claim in filter(None, read_each(listed, key, partial(read_task, resources))):
                if owner in dump.frameworks:
                    dump.frameworks[owner].tasks.append(claim)
                else:
                    orphans += not claim.executor
        orphans += len(state.get("get_tasks", {}).get("orphan_tasks") or [])
        if orphans:
            dump.notes.append(orphan_note(orphans))
    return dump


def read_agent(resources: ResourceReader, agent: dict[str, Any]) -> DumpedAgent:
    info = agent["agent_info"]
    # The allocator looks at the first attribute of a name.
    attributes = dict(map(read_attribute, reversed(info.get("attributes", []))))
    return DumpedAgent(
        text(info["id"]),
        text(info.get("hostname") or info["id"]),
        resources.read(agent.get("total_resources") or info.get("resources", [])),
        resources.optional(agent, "allocated_resources"),
        resources.optional(agent, "offered_resources"),
        dict(reversed(attributes.items())),
        *domain_of(info),
        active=bool(agent.get("active", True)) and not agent.get("deactivated"),
    )


def read_attribute(attribute: dict[str, Any]) -> tuple[str, str]:
    """Its name, and its value as Mesos text."""
    if "scalar" in attribute:
        value = str(attribute["scalar"]["value"])
    elif "ranges" in attribute:
        spans = attribute["ranges"].get("range", [])
        value = "[" + ",".join(f"{span['begin']}-{span['end']}" for span in spans) + "]"
    elif "set" in attribute:
        value = "{" + ",".join(attribute["set"].get("item", [])) + "}"
    else:
        value = text(attribute["text"])
    return text(attribute["name"]), value


def read_framework(resources: ResourceReader, framework: dict[str, Any]) -> DumpedFramework:
    info = framework["framework_info"]
    roles = options.roles_of(info)
    capabilities = options.capabilities_of(info)
    return DumpedFramework(
        text(info["id"]),
        text(info.get("name") or info["id"]),
        roles or ([] if "MULTI_ROLE" in capabilities else ["*"]),
        capabilities,
        bool(framework.get("active", True)),
        resources.optional(framework, "allocated_resources"),
        resources.optional(framework, "offered_resources"),
        offers=read_each(framework.get("offers"), "offers", lambda o: claim_of(resources, o, o)),
        constraints=options.constraints_of(framework),
        min_allocatable=options.min_allocatable_of(info),
    )


def read_task(resources: ResourceReader, entry: dict[str, Any]) -> tuple[str, Claim] | None:
    """A task or an executor, and its framework's id."""
    info = entry.get("executor_info", entry)
    if entry.get("state") in ENDED_STATES or not info.get("resources"):
        return None
    return text(info.get("framework_id", "")), claim_of(resources, entry, info)


def claim_of(resources: ResourceReader, entry: dict[str, Any], info: dict[str, Any]) -> Claim:
    reported = resources.read(info.get("resources", []))
    role = next(iter(reported.by_role or ()), entry.get("allocation_info", {}).get("role"))
    agent = text(entry.get("agent_id") or entry["slave_id"])
    return Claim(
        agent, role and text(role), reported._replace(by_role=None), "executor_info" in entry
    )
