"""Which requests make a change, in what order; or why none can."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from allocator.analysis.exports.http import MasterRequest
from allocator.analysis.exports.master import MasterModel, Refused
from allocator.analysis.role_settings import NO_QUOTA, Quota, settings_of
from allocator.resources.quantities import covers
from allocator.scenario import Scenario
from allocator.scenario.model import DEFAULT_ROLE_QUOTA_SINCE, QUOTA_LIMITS_SINCE, Release

Setting = TypeVar("Setting")

OLD, NEW = "before 1.9", "1.9 and later"
NO_MASTER = (
    "Direct scheduling is not what a Mesos master does: it makes offers, and neither lends nor "
    "reclaims a guarantee. Compare under offers to see what the change would do on one."
)


@dataclass(frozen=True)
class Withheld:
    """Why no request is written for these masters."""

    masters: str
    reason: str
    override: str = ""
    """The command that overrides the master's check, for someone who means to."""


class Export(NamedTuple):
    requests: tuple[MasterRequest, ...] = ()
    """To be sent in order, each to the masters that it names."""
    withheld: tuple[Withheld, ...] = ()


def export_changes(before: Scenario, after: Scenario) -> Export:
    """Requests for each quota and weight that differs, for the master with which `before` starts.

    A master gets requests for the whole change or for none of it. If its version is unknown,
    they are written both for masters before 1.9 and for later ones.
    """
    (old_start, old_end), (new_start, new_end) = settings_of(before), settings_of(after)
    quotas = _changed(old_start.quotas, new_start.quotas, NO_QUOTA)
    quotas |= _changed(old_end.quotas, new_end.quotas, NO_QUOTA)
    weights = _changed(old_start.weights, new_start.weights, 1.0)
    weights |= _changed(old_end.weights, new_end.weights, 1.0)

    if (quotas or weights) and (before.is_direct or after.is_direct):
        return Export(withheld=(Withheld("any", NO_MASTER),))
    for_quota: list[MasterRequest] = []
    for_weights: list[MasterRequest] = []
    withheld = []
    for release, label in _masters(after.source.release or before.source.release, quotas):
        master = MasterModel(release, label, before, after)
        try:
            requests = list(_quota_requests(master, quotas))
            for_weights = [master.set_weights(weights)] if weights else []
            for_quota += requests
        except Refused as refusal:
            withheld.append(Withheld(label, str(refusal), refusal.override))
    return Export((*for_quota, *for_weights), tuple(withheld))


def _changed(
    before: dict[str, Setting], after: dict[str, Setting], default: Setting
) -> dict[str, Setting]:
    return {
        role: after.get(role, default)
        for role in sorted(before.keys() | after.keys())
        if before.get(role, default) != after.get(role, default)
    }


def _masters(release: Release, quotas: dict[str, Quota]) -> list[tuple[Release, str]]:
    """Each version to write for, and its name."""
    new = "1.10 and later" if "*" in quotas else NEW
    if not release:
        return [(DEFAULT_ROLE_QUOTA_SINCE, new), ((1, 8), OLD)]
    if release < QUOTA_LIMITS_SINCE:
        return [(release, OLD)]
    return [(release, NEW if release < DEFAULT_ROLE_QUOTA_SINCE else new)]


def _quota_requests(master: MasterModel, quotas: dict[str, Quota]) -> Iterator[MasterRequest]:
    if not master.has_limits:
        yield from _replace_one_by_one(master, quotas)
    elif quotas:
        yield master.update_quota(quotas)


def _replace_one_by_one(master: MasterModel, quotas: dict[str, Quota]) -> Iterator[MasterRequest]:
    """Whatever is given up comes first, so that each rise finds its room."""
    master.check(quotas)
    falls, trades, rises = [], [], []
    for role, new in quotas.items():
        old = master.quotas.get(role, NO_QUOTA)
        if new == old:
            continue
        if covers(old.guarantees, new.guarantees):
            falls.append([role])
        elif covers(new.guarantees, old.guarantees):
            rises.append([role])
        else:
            trades.append(role)
    # Roles that trade one resource for another may each need what the others give up.
    for roles in [*falls, trades, *rises]:
        for role in roles:
            if role in master.quotas:
                yield master.remove_quota(role, replacing=any(quotas[role]))
        yield from (master.set_quota(role, quotas[role]) for role in roles if any(quotas[role]))
