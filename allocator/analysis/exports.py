"""The requests that would make a real master's quota and weights match a changed scenario.

They are only written out: nothing here contacts a master.
"""

import shlex
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote

import orjson

from allocator.analysis.role_settings import NO_QUOTA, Quota, Settings, settings_of
from allocator.resources import Quantities, to_units
from allocator.resources.quantities import covers, total
from allocator.scenario import Scenario
from allocator.scenario.capacity import cluster_total

Setting = TypeVar("Setting")


@dataclass(frozen=True)
class Request:
    """One HTTP request to a master. `masters` is "any", "1.9 and later" or "before 1.9"."""

    masters: str
    method: str
    path: str
    body: Any
    note: str
    command: str = field(init=False)
    """For a shell in which $MASTER is the master's address."""

    def __post_init__(self) -> None:
        command = f'curl -X {self.method} "$MASTER{self.path}"'
        if self.body is not None:
            body = shlex.quote(orjson.dumps(self.body).decode())
            command += f" -H 'Content-Type: application/json' -d {body}"
        object.__setattr__(self, "command", command)


def export_requests(before: Scenario, after: Scenario) -> tuple[Request, ...]:
    """Requests for each quota and weight that differs, to be sent in order.

    A scenario imported from a master of known version gets only the requests that it accepts.
    """
    old_start, old_end = settings_of(before)
    new_start, new_end = settings_of(after)
    quotas = _changed(old_start.quotas, new_start.quotas, NO_QUOTA)
    quotas |= _changed(old_end.quotas, new_end.quotas, NO_QUOTA)
    weights = _changed(old_start.weights, new_start.weights, 1.0)
    weights |= _changed(old_end.weights, new_end.weights, 1.0)

    requests = []
    if quotas and not after.source.has_old_quota:
        requests.append(_update_quota(quotas, _overcommits(after, new_end)))
    if after.source.has_old_quota or not after.source.release:
        for role, quota in quotas.items():
            old = old_start.quotas.get(role, NO_QUOTA)
            if old == NO_QUOTA:
                old = old_end.quotas.get(role, NO_QUOTA)
            requests += _replace_quota(role, quota, old)
    if weights:
        body = [{"role": role, "weight": weight} for role, weight in weights.items()]
        requests.append(Request("any", "PUT", "/weights", body, ""))
    return tuple(requests)


def _changed(
    before: dict[str, Setting], after: dict[str, Setting], default: Setting
) -> dict[str, Setting]:
    return {
        role: after.get(role, default)
        for role in sorted(before.keys() | after.keys())
        if before.get(role, default) != after.get(role, default)
    }


def _overcommits(scenario: Scenario, settings: Settings) -> bool:
    promised = (quota.guarantees for role, quota in settings.quotas.items() if "/" not in role)
    return not covers(cluster_total(scenario), total(promised))


def _update_quota(quotas: dict[str, Quota], overcommits: bool) -> Request:
    configs = [
        {"role": role, "guarantees": _values(quota.guarantees), "limits": _values(quota.limits)}
        for role, quota in quotas.items()
    ]
    body = {"type": "UPDATE_QUOTA", "update_quota": {"force": False, "quota_configs": configs}}
    note = ""
    if any(quota.limits for quota in quotas.values()):
        note = "A limit below what the role consumes now is refused, unless force is true."
    if overcommits:
        note = "The guarantees exceed the cluster, so this is refused unless force is true."
    if nested := [role for role in quotas if "/" in role]:
        note = f"Mesos has no quota on nested roles: it will refuse this for {', '.join(nested)}."
    return Request("1.9 and later", "POST", "/api/v1", body, note)


def _values(quantities: Quantities) -> dict[str, dict[str, float]]:
    return {name: {"value": value} for name, value in sorted(to_units(quantities).items())}


def _replace_quota(role: str, quota: Quota, old: Quota) -> list[Request]:
    """Before 1.9 a quota cannot be updated, and is one amount: both guarantee and limit."""
    requests = []
    if old != NO_QUOTA:
        note = "An old master cannot update a quota, so the present one is removed first."
        requests.append(Request("before 1.9", "DELETE", f"/quota/{quote(role)}", None, note))
    if quota != NO_QUOTA:
        amounts = quota.guarantees or quota.limits
        if quota.limits and quota.guarantees == old.guarantees:
            amounts = quota.limits  # which is what changed
        guarantee = [
            {"name": name, "type": "SCALAR", "scalar": {"value": value}}
            for name, value in sorted(to_units(amounts).items())
        ]
        note = ""
        if quota.guarantees != quota.limits:
            note = "An old master makes this amount both guarantee and limit, unlike the scenario."
        body = {"role": role, "guarantee": guarantee}
        requests.append(Request("before 1.9", "POST", "/quota", body, note))
    return requests
