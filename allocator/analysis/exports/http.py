"""A request to a master, as JSON and as a `curl` line."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson

from allocator.analysis.role_settings import Quota
from allocator.resources import to_units

# Plain curl prints nothing and exits with 0, both on a standby master's redirect and on a refusal.
CURL = "curl -sSL --fail-with-body"


@dataclass(frozen=True)
class MasterRequest:
    """One HTTP request. `masters` is "any", "before 1.9", "1.9 and later" or "1.10 and later"."""

    masters: str
    method: str
    path: str
    body: Any
    note: str = ""
    """All that the sender should know, the warning included."""
    warning: str = ""
    """How it may do harm. It holds no text of the user's, since the command repeats it."""
    undo: str = ""
    """The command that puts back what this one removes, in case the next request fails."""
    command: str = field(init=False)
    """For a shell in which $MASTER is the master's address."""

    def __post_init__(self) -> None:
        command = f'{CURL} -X {self.method} "$MASTER{self.path}"'
        if self.body is not None:
            body = shlex.quote(orjson.dumps(self.body).decode())
            command += f" -H 'Content-Type: application/json' -d {body}"
        if self.warning:
            command = f"# {self.warning}\n{command}"
        object.__setattr__(self, "command", command)


def update_quota_body(quotas: Mapping[str, Quota], force: bool) -> dict[str, Any]:
    def values(amounts: Mapping[str, int]) -> dict[str, dict[str, float]]:
        return {name: {"value": value} for name, value in to_units(amounts).items()}

    configs = [
        {"role": role, "guarantees": values(quota.guarantees), "limits": values(quota.limits)}
        for role, quota in quotas.items()
    ]
    return {"type": "UPDATE_QUOTA", "update_quota": {"force": force, "quota_configs": configs}}


def set_quota_body(role: str, amounts: Mapping[str, int], force: bool) -> dict[str, Any]:
    guarantee = [
        {"name": name, "type": "SCALAR", "scalar": {"value": value}}
        for name, value in to_units(amounts).items()
    ]
    return {"role": role, "guarantee": guarantee} | ({"force": True} if force else {})
