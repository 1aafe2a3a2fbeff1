"""Telling a master's replies apart by their content, and from those that look like them."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

from allocator.errors import InputError
from allocator.importers.mesos.endpoints import read_endpoint
from allocator.importers.mesos.flags import allocator_flags
from allocator.importers.mesos.maintenance import read_schedule
from allocator.importers.mesos.operator_api import read_state
from allocator.importers.mesos.records import MALFORMED, Dump, malformed
from allocator.importers.mesos.resources import ResourceReader
from allocator.importers.mesos.roles import read_quota, read_quota_request, read_roles, read_weights

FROM_AN_AGENT = (
    "This is the state of one agent, not of the master. "
    "Fetch /state from the leading master instead, usually on port 5050 rather than 5051."
)


def read_reply(reply: Any, resources: ResourceReader) -> Dump | None:
    """None if this JSON is nothing that Mesos writes."""
    try:
        match reply:
            case [{"subscribed": _} as first, *_]:  # a stream's events, gathered into a list
                return read_call(first, resources)
            case []:
                return Dump("an empty reply", if_named="weights")
            case list():
                weights = all(isinstance(entry, dict) and "weight" in entry for entry in reply)
                return read_weights("Mesos /weights", reply) if weights else None
        return read_call(reply, resources) or read_page(reply, resources)
    except InputError:
        raise
    except MALFORMED as error:
        raise InputError(f"This Mesos reply {malformed(error)}") from None


def read_call(reply: dict[str, Any], resources: ResourceReader) -> Dump | None:
    match reply:
        case {"subscribed": {"get_state": state}}:
            return read_state("Mesos SUBSCRIBE stream", state, resources)
        case {"subscribed": _}:
            raise InputError(
                "This stream has no cluster state: it is a scheduler's or an executor's. "
                "Send SUBSCRIBE or GET_STATE to the master's /api/v1 instead."
            )
        case {"get_state": {"get_agents": _} as state}:
            return read_state("Mesos GET_STATE", state, resources)
        case {"get_state": _} | {"get_agent": _} | {"get_containers": _}:
            raise InputError(FROM_AN_AGENT)
        case {"get_agents": _}:
            kind = "GET_STATE" if "get_frameworks" in reply else "GET_AGENTS"
            return read_state(f"Mesos {kind}", reply, resources)
        case {"get_frameworks": _}:
            return read_state("Mesos GET_FRAMEWORKS", reply, resources)
        case {"get_roles": body}:
            return read_roles("Mesos GET_ROLES", body.get("roles"), resources)
        case {"get_quota": body}:
            return read_quota("Mesos GET_QUOTA", body.get("status", {}))
        case {"update_quota": body}:
            return read_quota_request("Mesos UPDATE_QUOTA", {"configs": body["quota_configs"]})
        case {"get_weights": body}:
            return read_weights("Mesos GET_WEIGHTS", body.get("weight_infos"))
        case {"get_maintenance_schedule": body} | {"update_maintenance_schedule": body}:
            return read_schedule("Mesos GET_MAINTENANCE_SCHEDULE", body.get("schedule", {}))
        case {"get_flags": body}:
            flags = {flag["name"]: flag.get("value", "") for flag in body.get("flags", [])}
            return Dump("Mesos GET_FLAGS", flags=allocator_flags(flags))
        case {"type": str(call)} if call.isupper() and call.isidentifier():
            raise InputError(
                f"This is a Mesos {call[:40]} message, which holds no cluster state. "
                "Fetch GET_STATE, or save a SUBSCRIBE stream from its first event."
            )
    return None


def read_page(reply: dict[str, Any], resources: ResourceReader) -> Dump | None:
    match reply:
        case {"slaves": _}:
            return read_endpoint(reply, resources)
        case {"master_hostname": _} | {"resources": _, "hostname": _}:
            raise InputError(FROM_AN_AGENT)
        case {"completed_frameworks": _}:
            return read_endpoint(reply, resources)
        case {"agents": _} | {"frameworks": _}:
            return None
        case {"roles": list(roles)}:
            return replace(read_roles("Mesos /roles", roles, resources), has_roles_page=True)
        case {"infos": _} | {"configs": _}:
            return read_quota("Mesos /quota", reply)
        case {"role": _, "guarantee": _}:
            return read_quota_request("Mesos /quota request", {"infos": [reply]})
        case {"windows": _}:
            return read_schedule("Mesos /maintenance/schedule", reply)
        case {"draining_machines": _} | {"down_machines": _}:
            raise InputError(
                "This is /maintenance/status, which has no times. Fetch /maintenance/schedule."
            )
        case {"flags": dict(flags)}:
            return Dump("Mesos /flags", flags=allocator_flags(flags))
    return None if reply else Dump("an empty reply", if_named="quota")


def by_file_name(dump: Dump, name: str) -> Dump:
    """A master with no quota answers /quota with `{}`, as one with no maintenance answers for that.

    So an empty reply proves nothing, unless the file's name says what it answers.
    """
    if not (endpoint := dump.if_named):
        return dump
    stem = PurePath(name).name.lower()
    if "maintenance" in stem:
        return read_schedule("Mesos /maintenance/schedule", {})
    if endpoint.removesuffix("s") in stem:
        return Dump(
            f"Mesos /{endpoint}", has_quota=endpoint == "quota", has_weights=endpoint == "weights"
        )
    note = (
        f"{name} is an empty reply, which several endpoints give, so it proves nothing. "
        f"If it came from /{endpoint}, name it {endpoint}.json."
    )
    return replace(dump, notes=[note])
