"""What each version of the Mesos master accepts.

The rules are those of `quota_handler.cpp`, `quota.cpp` and `weights_handler.cpp` in Mesos's
`src/master`. Every request is made by `MasterModel`, which refuses what a real master would.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import quote

from allocator.analysis.exports.http import MasterRequest, set_quota_body, update_quota_body
from allocator.analysis.role_settings import NO_QUOTA, Quota, settings_of
from allocator.resources import Kind, Quantities
from allocator.resources.quantities import covers, minus, nonzero, plus, times, total
from allocator.scenario import Scenario, expand, phrases
from allocator.scenario.expansion import list_agents
from allocator.scenario.model import DEFAULT_ROLE_QUOTA_SINCE, QUOTA_LIMITS_SINCE, Release

QUOTA_SINCE = (0, 27)
WEIGHTS_SINCE = (1, 0)
LARGEST_QUOTA = defaultdict(lambda: 10**12, mem=1024**4, disk=1024**4)

QUOTA_UNCHECKED = (
    "Quota was not checked: this replaces the whole quota of each role that it names, "
    "including any guarantee or limit that was never imported. Import /quota first."
)
WEIGHTS_UNCHECKED = (
    "Weights were not checked: this replaces any weight that was never imported, "
    "and those of other roles may not be 1. Import /weights first."
)
FORCED = "The guarantees exceed the cluster already, and this makes that no worse, so force is on."


class Refused(Exception):
    """Why the master would refuse. `override` is a command that would force it, if that is safe."""

    def __init__(self, reason: str, override: str = "") -> None:
        super().__init__(reason)
        self.override = override


def why_no_quota(release: Release, role: str) -> str | None:
    """Why a master cannot give this role any quota. An unknown release counts as the latest."""
    if () < release < QUOTA_SINCE:
        return "Mesos has no quota before 0.27."
    if role == "*" and () < release < DEFAULT_ROLE_QUOTA_SINCE:
        return "Mesos allows no quota on the default role, *, before 1.10."
    if "/" in role:
        return f"Mesos allows no quota on a nested role, such as {role}."
    return None


class MasterModel:
    """The master of the cluster with which `before` starts, as requests change its quota."""

    def __init__(self, release: Release, label: str, before: Scenario, after: Scenario) -> None:
        self.release, self.label = release, label
        self.has_limits = release >= QUOTA_LIMITS_SINCE
        self._before, self._after = before, after
        quotas = settings_of(before)[0].quotas
        self.quotas = {r: quota for r, quota in quotas.items() if any(quota) and "/" not in r}
        self._promised = total(quota.guarantees for quota in self.quotas.values())
        self._promised_at_first = self._promised
        self._warning = QUOTA_UNCHECKED if before.assumed("quota") else ""

    def check(self, quotas: Mapping[str, Quota]) -> None:
        """Refuses unless the master could have all of these quotas at once."""
        for role, quota in quotas.items():
            self._check_form(role, quota)
        self._needs_force(self._promised_with(quotas))

    def update_quota(self, quotas: Mapping[str, Quota]) -> MasterRequest:
        """From 1.9: replaces these roles' quotas, all or none."""
        self.check(quotas)
        notes = [FORCED] if self._needs_force(self._promised_with(quotas)) else []

        def request(force: bool) -> MasterRequest:
            body = update_quota_body(quotas, force)
            return self._request("POST", "/api/v1", body, *notes)

        for role, quota in quotas.items():
            if excess := self._consumed_beyond(role, quota):
                old = self.quotas.get(role, NO_QUOTA).limits
                told = f"{role} consumes {phrases.amounts(excess, exact=True)}, above"
                if any(name not in old or quota.limits[name] < old[name] for name in excess):
                    reason = f"{told} the new limit, which the master refuses unless it is forced."
                    raise Refused(reason, request(force=True).command)
                notes.append(f"{told} its limit already, so force is on.")
        force = bool(notes)
        if not force and any(quota.limits for quota in quotas.values()):
            notes.append("It is refused if a role consumes more than its limit by then.")
        self._store(quotas)
        return request(force)

    def set_quota(self, role: str, quota: Quota) -> MasterRequest:
        """Before 1.9: gives a quota to a role that has none."""
        self.check({role: quota})
        if role in self.quotas:
            raise Refused(f"{role} has a quota already.")
        force = self._needs_force(self._promised_with({role: quota}))
        self._store({role: quota})
        body = set_quota_body(role, quota.limits, force)
        return self._request("POST", "/quota", body, FORCED if force else "")

    def remove_quota(self, role: str, replacing: bool) -> MasterRequest:
        """Before 1.9: removes a quota, which is also the first half of changing it."""
        if role not in self.quotas:
            raise Refused(f"{role} has no quota.")
        if replacing and self._warning:
            raise Refused(
                f"Quota was not checked, so the master may refuse the new quota of {role} once "
                "the old one is removed. Import /quota first."
            )
        old = self.quotas[role]
        self._store({role: NO_QUOTA})
        # Forced, since whatever refuses the new quota may refuse the old one too.
        body = set_quota_body(role, old.limits | old.guarantees, force=True)
        undo = MasterRequest(self.label, "POST", "/quota", body).command
        note = "This master cannot update a quota, so it is removed first." if replacing else ""
        return self._request("DELETE", f"/quota/{quote(role)}", None, note, undo=undo)

    def set_weights(self, weights: Mapping[str, float]) -> MasterRequest:
        if self.release < WEIGHTS_SINCE:
            raise Refused("Before Mesos 1.0, weights change only by a restart with --weights.")
        warning = WEIGHTS_UNCHECKED if self._before.assumed("weights") else ""
        body = [{"role": role, "weight": weight} for role, weight in weights.items()]
        note = warning if self._after.source.release else f"{warning} It needs Mesos 1.0 or later."
        return MasterRequest("any", "PUT", "/weights", body, note.lstrip(), warning)

    def _request(
        self, method: str, path: str, body: object, *notes: str, undo: str = ""
    ) -> MasterRequest:
        note = " ".join(filter(None, [self._warning, *notes]))
        return MasterRequest(self.label, method, path, body, note, self._warning, undo)

    def _store(self, quotas: Mapping[str, Quota]) -> None:
        self._promised = self._promised_with(quotas)
        for role, quota in quotas.items():
            self.quotas[role] = quota
            if not any(quota):
                del self.quotas[role]

    def _promised_with(self, quotas: Mapping[str, Quota]) -> Quantities:
        old = total(self.quotas.get(role, NO_QUOTA).guarantees for role in quotas)
        return plus(minus(self._promised, old), total(new.guarantees for new in quotas.values()))

    def _check_form(self, role: str, quota: Quota) -> None:
        if reason := why_no_quota(self.release, role):
            raise Refused(reason)
        if not self.has_limits and nonzero(quota.guarantees) != nonzero(quota.limits):
            raise Refused(
                "Before Mesos 1.9 a quota is one amount, which is both guarantee and limit. "
                f"Give {role} the same for both."
            )
        if not covers(quota.guarantees | quota.limits, quota.guarantees):
            raise Refused(f"The guarantee of {role} is above its limit.")
        for name, amount in (quota.guarantees | quota.limits).items():
            if self.has_limits and amount > (most := LARGEST_QUOTA[name] * 1000):
                raise Refused(f"Mesos takes no quota above {phrases.amount(name, most)}.")

    def _needs_force(self, promised: Quantities) -> bool:
        """Force is only for a cluster that is overcommitted already, and never makes it worse."""
        excess = minus(promised, self._capacity)
        if worse := [n for n in excess if promised[n] > self._promised_at_first.get(n, 0)]:
            wanted = phrases.amounts({name: promised[name] for name in worse}, exact=True)
            there = phrases.amounts({n: self._capacity.get(n, 0) for n in worse}, exact=True)
            counted = "" if self.has_limits else " without static reservations and inactive agents"
            raise Refused(
                f"The guarantees would add up to {wanted}, and the cluster has {there}{counted}, "
                "so the master refuses. Lower a guarantee, or add agents and import it again."
            )
        return bool(excess)

    @cached_property
    def _capacity(self) -> Quantities:
        """The less of the two scenarios', since agents may come or go before a request or after."""
        before, after = map(self._capacity_of, (self._before, self._after))
        return minus(before, minus(before, after))

    def _capacity_of(self, scenario: Scenario) -> Quantities:
        def counts(kind: Kind) -> bool:
            static = kind.reservations and kind.reservations[0].type == "STATIC"
            return not kind.revocable and (self.has_limits or not (static or kind.source))

        copies = Counter(
            agent.resources
            for agent in list_agents(scenario)
            if not agent.joins and (agent.active or self.has_limits)
        )
        return total(times(each.filter(counts).quantities, n) for each, n in copies.items())

    def _consumed_beyond(self, role: str, quota: Quota) -> Quantities:
        consumed = self._consumed[role] if quota.limits else {}
        return {name: n for name, n in consumed.items() if n > quota.limits.get(name, n)}

    @cached_property
    def _consumed(self) -> dict[str, Counter[str]]:
        """By top-level role: its subtree's reservations, and the rest of what its tasks hold."""
        plan = expand(self._before)
        consumed: dict[str, Counter[str]] = defaultdict(Counter)
        totals = Counter(agent.resources for agent in plan.agents if not agent.joins)
        for resources, copies in totals.items():
            for kind, amount in resources.shared_once().items():
                if kind.role and isinstance(amount, int):
                    consumed[kind.role.partition("/")[0]][kind.name] += amount * copies
        for framework in plan.frameworks:
            for job, _, held, _ in framework.running:
                consumed[job.role.partition("/")[0]].update(held.plain_quantities)
        return consumed
