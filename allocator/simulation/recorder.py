"""Writing a recording. The work for a round is in proportion to what the round changed.

docs/simulation.md lists its chunks. All but the columns of attempts are JSON, compressed with zlib.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from allocator.engine import Round
from allocator.resources import Quantities
from allocator.resources.lineage import lineage, with_ancestors
from allocator.simulation.agent_history import AgentRecorder
from allocator.simulation.attempt_columns import store_attempts
from allocator.simulation.digests import VERSION
from allocator.simulation.episodes import Episodes
from allocator.simulation.history import HistoryWriter, pack
from allocator.simulation.result import Result
from allocator.simulation.round_times import RoundTimes
from allocator.simulation.rows import FrameworkRow, RoleRow
from allocator.simulation.scheduling import Scheduling
from allocator.simulation.states import ClusterState, Policy, Status
from allocator.simulation.tracker import Activity
from allocator.simulation.workload import Workload

FORMAT = 2
ROUNDS_IN_A_CHUNK = 4096


class Recorder:
    def __init__(self, scheduling: Scheduling[Any]) -> None:
        self._scheduling = scheduling
        self._plan = scheduling.plan
        self._allocator = scheduling.allocator
        self._tenants = scheduling.tenants
        self._times = RoundTimes([], [])
        self._end_times = RoundTimes([], [])
        self._totals: list[tuple[int, Quantities]] = []
        self._chunks: dict[str, bytes] = {}
        self._roles = HistoryWriter("roles", self._chunks)
        self._frameworks = HistoryWriter("frameworks", self._chunks)
        self._usage = HistoryWriter("usage", self._chunks)
        self._agents = AgentRecorder(scheduling, self._chunks)
        self._cluster: list[ClusterState] = []
        self._cluster_starts: list[int] = []
        self._highest_load, self._most_waiting = (0, 0), 1
        self._episodes = Episodes(self._times.time_of)
        self._counts: dict[Workload, tuple[int, int, int]] = {}
        # By role, for its whole subtree; the empty path is the cluster.
        self._pending: defaultdict[str, int] = defaultdict(int)
        self._running: defaultdict[str, int] = defaultdict(int)
        self._declined: dict[str, Quantities] = {}

    def record(self, round: int, made: Round, digest: int) -> None:
        activity = self._scheduling.jobs.activity
        self._times.note(round, self._scheduling.round_start)
        roles = {*self._allocator.take_changed_roles(), *self._declined}
        workloads = list(activity.workloads)
        if round == 1:
            workloads = [w for each in self._tenants.values() for w in each.workloads.values()]
            roles.update(with_ancestors([*self._plan.roles, *(each.role for each in workloads)]))
        roles.update(self._record_frameworks(round, workloads))
        self._declined = _sum_declined(activity)
        for path in sorted(roles):
            self._record_role(round, path)
        self._record_cluster(round, made, digest, activity)
        self._roles.end_round(round)
        self._frameworks.end_round(round)
        self._record_usage(round)
        self._agents.record(round, made.offers)

    def close(self, result: Result) -> dict[str, bytes]:
        self._close_cluster_chunk()
        self._agents.close()
        config, episodes = self._plan.config, self._episodes
        index = {
            "format": FORMAT,
            "simulator": VERSION,
            "rounds": result.rounds,
            "duration": self._scheduling.end / 1e9,
            "interval": config.allocation_interval,
            "sorter": config.sorter,
            "sorter_digest": self._allocator.cluster.sorter.digest,
            "quota_model": config.quota_model,
            "policy": self._plan.settings.model_dump(include=set(Policy._fields)),
            "agents": len(self._plan.agents),
            "attempts": store_attempts(result.attempts, self._chunks),
            "fairness_exclude": config.fairness_exclude,
            "roles_with_quota": sorted(episodes.roles_with_quota),
            "totals": self._totals,
            "cluster": self._cluster_starts,
            "times": self._times.store("times", self._chunks),
            "most_waiting": self._most_waiting,
            "roles": self._roles.close(),
            "frameworks": self._frameworks.close(),
        }
        if self._allocator.cluster.usage:
            index |= {"usage": self._usage.close(), "half_life": config.half_life}
            index["end_times"] = self._end_times.store("end_times", self._chunks)
        stored = {f.name: getattr(result, f.name) for f in fields(result)}
        del stored["digests"], stored["chunks"], stored["attempts"], stored["round_costs"]
        found = episodes.close(result.rounds)
        whole = {"index": index, "result": stored, "spells": found}
        return self._chunks | {name: pack(value) for name, value in whole.items()}

    def _record_frameworks(self, round: int, workloads: list[Workload]) -> set[str]:
        """Returns the roles whose count of pending or running tasks has changed."""
        recounted: set[str] = set()
        launching: set[str] = set()
        on_offer: defaultdict[str, dict[str, Quantities]] = defaultdict(dict)
        for workload in workloads:
            framework, role = workload.framework, workload.role
            counts = workload.pending, workload.running, workload.launched
            before = self._counts.get(workload, (0, 0, 0))
            if counts != before:
                self._counts[workload] = counts
                recounted.update(lineage(role))
                for path in (*lineage(role), ""):
                    self._pending[path] += counts[0] - before[0]
                    self._running[path] += counts[1] - before[1]
                if counts[2] > before[2]:
                    launching.add(framework)
            status, allocated, offered, grants = self._standing(framework, role)
            on_offer[framework][role] = offered
            row = FrameworkRow(status, grants, allocated, offered, *counts)
            self._frameworks.put(round, (framework, role), row)
        for framework, by_role in on_offer.items():
            pending = self._tenants[framework].pending
            self._episodes.see_queue(round, framework, pending, framework in launching)
            self._episodes.see_offers(round, framework, by_role)
        return recounted

    def _standing(self, framework: str, role: str) -> tuple[Status, Quantities, Quantities, int]:
        known = self._allocator.cluster.frameworks.get(framework)
        if known is None:
            return "absent", {}, {}, 0
        allocated, offered, grants, eligible = self._allocator.framework_status(framework, role)
        status: Status = "active"
        if not eligible:
            suppressed = known.active and known.subscriptions[role].suppressed
            status = "suppressed" if suppressed else "inactive"
        return status, allocated, offered, grants

    def _record_role(self, round: int, path: str) -> None:
        status, pending = self._allocator.role_status(path), self._pending[path]
        role = self._allocator.cluster.roles[path]
        own = role.stand_in and (role.stand_in.held.quantities, role.stand_in.held.grants)
        standing = (role.held.grants, bool(role.children), own) if role.competes else None
        declined, claim = self._declined.get(path, {}), self._scheduling.claim(path)
        row = RoleRow(*status, declined, pending, self._running[path], standing, *claim)
        self._roles.put(round, path, row)
        self._episodes.see_role(round, path, status, pending)

    def _record_usage(self, round: int) -> None:
        cluster = self._allocator.cluster
        if cluster.usage:
            for subject, curve in cluster.usage.curves(cluster.share_basis).items():
                self._usage.put(round, subject, curve)
            self._usage.end_round(round)
            self._end_times.note(round, self._scheduling.events.now)

    def _record_cluster(self, round: int, made: Round, digest: int, activity: Activity) -> None:
        cluster, whole = self._allocator.cluster, self._allocator.role_status("")
        if len(self._cluster) == ROUNDS_IN_A_CHUNK:
            self._close_cluster_chunk()
        if not self._totals or cluster.total != self._totals[-1][1]:
            self._totals.append((round, cluster.total))
        when = round, self._scheduling.round_start / 1e9
        tasks = activity.launched, activity.finished, self._pending[""], self._running[""]
        sizes = len(cluster.filters), len(cluster.agents)
        amounts = cluster.total, whole.allocated, whole.offered, *self._scheduling.balance()
        jobs = activity.started, activity.evicted
        timings = _nanoseconds(made.seconds), digest
        stages = {stage: _nanoseconds(seconds) for stage, seconds in made.stages.items()}
        state = ClusterState(
            *when, len(made.offers), *tasks, *sizes, *timings, stages, *amounts, *jobs
        )
        self._cluster.append(state)
        if (state.pending, state.running) > self._highest_load:
            self._highest_load, self._most_waiting = (state.pending, state.running), round

    def _close_cluster_chunk(self) -> None:
        by_field = zip(ClusterState._fields, zip(*self._cluster, strict=True), strict=True)
        columns = {name: _as_column(values) for name, values in by_field}
        self._chunks[f"cluster/{len(self._cluster_starts)}"] = pack(columns)
        self._cluster_starts.append(self._cluster[0].round)
        self._cluster = []


def _sum_declined(activity: Activity) -> dict[str, Quantities]:
    sums: defaultdict[str, Quantities] = defaultdict(dict)
    for role, bundles in activity.declined:
        own: defaultdict[str, int] = defaultdict(int)
        for bundle in bundles:
            for name, amount in bundle.quantities.items():
                own[name] += amount
        for path in lineage(role):
            subtree = sums[path]
            for name, amount in own.items():
                subtree[name] = subtree.get(name, 0) + amount
    return sums


def _nanoseconds(seconds: float) -> float:
    """Digits past the nanosecond are noise, which does not compress."""
    return round(seconds, 9)


def _as_column(values: Sequence[Any]) -> object:
    if not isinstance(values[0], dict):
        return values
    names = dict.fromkeys(name for value in values for name in value)
    return {name: [value.get(name, 0) for value in values] for name in names}
