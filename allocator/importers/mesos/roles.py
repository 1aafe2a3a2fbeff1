"""Weights and quota: `/roles`, `/quota`, `/weights` and their v1 calls."""

from itertools import chain
from typing import Any

from allocator.importers.draft import Draft
from allocator.importers.mesos.records import Dump, DumpedRole, read_each, text
from allocator.importers.mesos.resources import ResourceReader
from allocator.importers.mesos.version import apply_version
from allocator.resources import Limits, parse_limits, parse_resources, to_units
from allocator.resources.quantities import nonzero
from allocator.scenario import field_path
from allocator.scenario.amounts import Stated, as_text
from allocator.scenario.model import DEFAULT_ROLE_QUOTA_SINCE, QUOTA_LIMITS_SINCE, Release


def read_roles(kind: str, entries: Any, resources: ResourceReader) -> Dump:
    def read(entry: dict[str, Any]) -> tuple[str, DumpedRole]:
        role = DumpedRole(weight=float(entry.get("weight", 1)))
        role.frameworks = [text(id) for id in entry.get("frameworks") or []]
        if held := resources.optional(entry, "allocated", "resources"):
            role.allocated = held.resources.quantities
        if quota := entry.get("quota"):
            guarantees = nonzero(amounts_in(quota.get("guarantee", quota.get("guarantees"))))
            limits = quota.get("limit", quota.get("limits"))
            role.old_quota = limits is None and "consumed" not in quota
            role.quota = guarantees, guarantees if role.old_quota else amounts_in(limits)
        return text(entry["name"]), role

    roles = dict(read_each(entries, "roles", read))
    has_quota = any(role.quota for role in roles.values())
    dump = Dump(kind, roles=roles, has_weights=True, has_quota=has_quota)
    dump.at_least = release_shown(roles)
    return dump


def release_shown(roles: dict[str, DumpedRole]) -> Release:
    """Only a master of 1.9 writes limits, and only one of 1.10 lets `*` have a quota."""
    if "*" in roles and any(roles["*"].quota or ()):
        return DEFAULT_ROLE_QUOTA_SINCE
    with_limits = any(role.quota and not role.old_quota for role in roles.values())
    return QUOTA_LIMITS_SINCE if with_limits else ()


def read_weights(kind: str, entries: Any) -> Dump:
    def read(entry: dict[str, Any]) -> tuple[str, DumpedRole]:
        return text(entry["role"]), DumpedRole(weight=float(entry["weight"]))

    return Dump(kind, roles=dict(read_each(entries, "weights", read)), has_weights=True)


def read_quota(kind: str, status: dict[str, Any]) -> Dump:
    """From 1.9 a master gives each quota twice. `configs` wins, since `infos` has no limits."""

    def read_config(config: dict[str, Any]) -> tuple[str, DumpedRole]:
        guarantees = nonzero(amounts_in(config.get("guarantees")))
        limits = amounts_in(config.get("limits"))
        return text(config["role"]), DumpedRole(quota=(guarantees, limits))

    def read_info(info: dict[str, Any]) -> list[tuple[str, DumpedRole]]:
        if "configs" in info:
            return read_each(info["configs"], "configs", read_config)
        amounts = amounts_in(info.get("guarantee"))
        return [(text(info["role"]), DumpedRole(quota=(nonzero(amounts), amounts), old_quota=True))]

    roles = dict(chain.from_iterable(read_each(status.get("infos"), "infos", read_info)))
    roles.update(read_each(status.get("configs"), "configs", read_config))
    return Dump(kind, roles=roles, has_quota=True, at_least=release_shown(roles))


def read_quota_request(kind: str, status: dict[str, Any]) -> Dump:
    """It names only the roles that it changes, and proves nothing about the master."""
    return Dump(kind, roles=read_quota(kind, status).roles)


def amounts_in(value: Any) -> Limits:
    """From `Resource` objects, `{"cpus": 2}` or `{"cpus": {"value": 2}}`."""
    if isinstance(value, list):
        value = to_units(parse_resources(value).quantities)
    amounts = {n: a.get("value", 0) if isinstance(a, dict) else a for n, a in (value or {}).items()}
    return parse_limits(as_text(amounts))


def apply_roles(dump: Dump, draft: Draft) -> None:
    """Sets what the files say of the roles that they name, and leaves the rest as it is."""
    roles = {path: dict(settings) for path, settings in draft.document.get("roles", {}).items()}
    for path, role in dump.roles.items():
        settings = roles.setdefault(path, {})
        if role.weight is not None:
            settings["weight"] = role.weight
        if role.quota:
            settings["guarantees"], settings["limits"] = (Stated(q) or None for q in role.quota)
    draft.document["roles"] = roles
    draft.figures["allocated_by_role"] = {
        path: to_units(role.allocated) for path, role in dump.roles.items() if role.allocated
    }
    source = apply_version(dump, draft)
    if dump.has_quota or (dump.has_roles_page and source.release >= QUOTA_LIMITS_SINCE):
        draft.settle("quota")
    if dump.has_weights:
        draft.settle("weights")
    if old := [path for path, role in dump.roles.items() if role.old_quota]:
        draft.assume(
            "version",
            "Before Mesos 1.9 a quota was both a guarantee and a limit, so it is set as both.",
            *(field_path("roles", path, "limits") for path in old[:20]),
        )
    if any("/" in path and any(role.quota or ()) for path, role in dump.roles.items()):
        draft.configure(quota_model="hierarchical")
        message = "A nested role has a quota, which Mesos refuses, so quota is hierarchical."
        draft.assume("flags", message, "allocator.quota_model")
