"""What is kept of a master's replies. Nothing else in them is ever copied."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from allocator.errors import InputError, Problem
from allocator.limits import MAX_AGENTS, MAX_FRAMEWORKS, MAX_ROLES, MAX_TASKS
from allocator.resources import Bundle, Limits, Quantities
from allocator.scenario.model import Release, Source

T = TypeVar("T")

LIMITS = {
    "slaves": MAX_AGENTS,
    "agents": MAX_AGENTS,
    "frameworks": MAX_FRAMEWORKS,
    "roles": MAX_ROLES,
}
ENDED_STATES = frozenset(
    f"TASK_{state}"
    for state in (
        *("FINISHED", "FAILED", "KILLED", "ERROR", "LOST", "DROPPED"),
        *("UNREACHABLE", "GONE", "GONE_BY_OPERATOR", "UNKNOWN"),
    )
)


class Reported(NamedTuple):
    """Resources as a reply gives them."""

    resources: Bundle
    exact: bool
    """False for a summary, which has amounts without their reservations and volumes."""
    by_role: dict[str, Bundle] | None = None
    """The roles that they are allocated to, where the reply says."""


class Claim(NamedTuple):
    """A task, executor or offer."""

    agent: str
    role: str | None
    reported: Reported
    executor: bool = False


@dataclass
class DumpedAgent:
    id: str
    hostname: str
    total: Reported
    used: Reported | None
    offered: Reported | None
    attributes: dict[str, str]
    region: str | None
    zone: str | None
    active: bool


@dataclass
class DumpedFramework:
    id: str
    name: str
    roles: list[str] | None
    """None where the reply does not say."""
    capabilities: list[str]
    active: bool
    used: Reported | None
    offered: Reported | None
    tasks: list[Claim] = field(default_factory=list)
    """Executors too."""
    offers: list[Claim] = field(default_factory=list)
    agents: list[str] = field(default_factory=list)
    """Where a summary says that it runs."""
    constraints: dict[str, Any] = field(default_factory=dict)
    min_allocatable: dict[str, Any] = field(default_factory=dict)


@dataclass
class DumpedRole:
    weight: float | None = None
    quota: tuple[Quantities, Limits] | None = None
    old_quota: bool = False
    """Set before Mesos 1.9, when one amount was both guarantee and limit."""
    frameworks: list[str] = field(default_factory=list)
    allocated: Quantities = field(default_factory=dict)


@dataclass
class Dump:
    """One reply, or several of one cluster merged."""

    kind: str
    agents: dict[str, DumpedAgent] | None = None
    frameworks: dict[str, DumpedFramework] | None = None
    roles: dict[str, DumpedRole] = field(default_factory=dict)
    has_quota: bool = False
    has_roles_page: bool = False
    """`/roles` without any quota shows that there is none, unless the master is old."""
    has_weights: bool = False
    flags: dict[str, str] | None = None
    """The allocator's flags only."""
    name: str | None = None
    version: str | None = None
    agent_version: str | None = None
    """The newest agent's. A master is upgraded before its agents, so it may be newer still."""
    at_least: Release = ()
    """The release that the form of a reply proves the master to have reached."""
    maintenance: dict[tuple[str, str], float] | None = None
    """When each machine's maintenance starts, in Unix time, by its hostname and address."""
    if_named: str = ""
    """For a reply that is only `{}` or `[]`: the endpoint that it would be, were that certain."""
    region: str | None = None
    notes: list[str] = field(default_factory=list)


def source_of(version: str | None) -> Source:
    match = re.match(r"\d{1,4}\.\d{1,4}(\.\d{1,4})?", version or "", re.ASCII)
    return Source(mesos_version=match[0] if match else None)


def newest(versions: Iterable[object]) -> str | None:
    named = {text(version) for version in versions if version}
    return max(sorted(named), key=lambda version: source_of(version).release, default=None)


def orphan_note(count: int) -> str:
    return (
        f"Tasks of frameworks that the dump does not list ({count:,}) count only as far as "
        "agents report their usage."
    )


def read_each(entries: Any, place: str, read: Callable[[Any], T]) -> list[T]:
    """Read a list's entries. An error names the entry's place, and never quotes the entry."""
    if not isinstance(entries or [], list):
        raise InputError(Problem("must be a list.", field=place))
    if len(entries or []) > (limit := LIMITS.get(place, MAX_TASKS)):
        raise InputError(Problem(f"has more entries than the limit of {limit:,}.", field=place))
    results: list[T] = []
    try:
        for entry in entries or []:
            results.append(read(entry))
    except InputError as error:
        inner = error.problems[0]
        within = ".".join(filter(None, [f"{place}[{len(results)}]", inner.field]))
        raise InputError(inner._replace(field=within)) from None
    except MALFORMED as error:
        raise InputError(Problem(malformed(error), field=f"{place}[{len(results)}]")) from None
    return results


MALFORMED = (LookupError, TypeError, AttributeError, ValueError, OverflowError)


def malformed(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f'has no "{error.args[0]}", which Mesos always writes. Fetch the file again.'
    return "is not in the form that Mesos writes. Fetch the file again."


def text(value: object) -> str:
    """An id or a name, plain or wrapped as the v1 API's `{"value": ...}`."""
    value = value["value"] if isinstance(value, dict) else value
    if not isinstance(value, str):
        raise TypeError
    return value


def domain_of(holder: dict[str, Any]) -> tuple[str | None, str | None]:
    """The region and the zone."""
    domain = (holder.get("domain") or {}).get("fault_domain")
    if not domain:
        return None, None
    zone = text(domain["zone"]["name"]) if "zone" in domain else None
    return text(domain["region"]["name"]), zone
