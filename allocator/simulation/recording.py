"""Reading a recording, a few chunks at a time."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any, TypeVar

from allocator.engine.fairness import ShareBasis, dominant_share, share_basis
from allocator.engine.sorters import SORTERS
from allocator.engine.usage import UsageCurve
from allocator.errors import InputError
from allocator.resources import Quantities
from allocator.resources.quantities import nonzero
from allocator.simulation.agent_history import AgentHistory
from allocator.simulation.attempt_columns import AttemptColumns
from allocator.simulation.episodes import Episodes
from allocator.simulation.events import moment
from allocator.simulation.history import History, Loader, pack, unpack
from allocator.simulation.job_log import Attempt
from allocator.simulation.lending import Lending, lending_of
from allocator.simulation.ranking import RecordedOrder
from allocator.simulation.recorder import FORMAT
from allocator.simulation.result import ClusterOutcome, Outcome, Result
from allocator.simulation.round_times import StoredTimes
from allocator.simulation.rows import FrameworkRow, RoleRow, framework_state, held_in, role_state
from allocator.simulation.states import (
    BREACH_KINDS,
    ClusterSeries,
    ClusterState,
    Episode,
    FrameworkState,
    GuaranteePeriod,
    Policy,
    RoleState,
)

Row = TypeVar("Row", RoleRow, FrameworkRow)

ROLE_NOT_YET_NAMED = RoleRow()
COLUMNS_OF_FORMAT_1 = (
    *("round", "offers", "launched", "finished", "pending", "running", "filters", "agents"),
    *("seconds", "digest", "stages", "total", "allocated", "offered", "headroom", "required"),
)


class Recording:
    """The state at the end of every round of a run. `load` fetches chunks by name."""

    def __init__(self, load: Loader) -> None:
        self._load = load
        index = self._chunk("index")
        if index["format"] > FORMAT:
            raise InputError("This run was recorded by a newer Offerscope. Upgrade to open it.")
        self._format: int = index["format"]
        self.simulator: int = index["simulator"]
        self.rounds: int = index["rounds"]
        self.interval: float = index["interval"]
        self.duration: float = index.get("duration", self.rounds * moment(self.interval) / 1e9)
        self.sorter: str = index["sorter"]
        self._sorter_digest: str = index.get("sorter_digest", "")
        self.quota_model: str = index["quota_model"]
        self.policy = Policy(**index.get("policy", {}))
        self.mode = self.policy.mode
        self.has_attempts = "attempts" in index
        """Format 1 kept nothing of single jobs."""
        self.has_agents = "agents" in index
        self._attempt_chunks: int = index.get("attempts", 0)
        self.roles_with_quota: list[str] = index["roles_with_quota"]
        self._excluded: list[str] = index["fairness_exclude"]
        self._totals: list[tuple[int, Quantities]] = index["totals"]
        self._cluster_starts: list[int] = index["cluster"]
        self._roles = History(index["roles"], load, RoleRow)
        self._frameworks = History(index["frameworks"], load, FrameworkRow)
        self._usage = History(index["usage"], load, UsageCurve) if "usage" in index else None
        self._half_life: float = index.get("half_life", 0.0)
        self._times = StoredTimes("times", index.get("times", [(1, 0)]), self._load_times)
        self._end_times = StoredTimes("end_times", index.get("end_times", []), load)
        self.round_with_most_waiting: int = index.get("most_waiting", self.rounds)
        """The first with the most tasks pending, and of those, running."""
        self._cluster_chunk = lru_cache(1)(lambda n: self._columns(self._chunk(f"cluster/{n}")))

    @classmethod
    def of(cls, chunks: Mapping[str, bytes]) -> "Recording":
        """The recording in a result's `chunks`."""
        return cls(lambda names: chunks)

    @cached_property
    def resources(self) -> list[str]:
        return sorted({name for _, total in self._totals for name in total})

    @cached_property
    def roles(self) -> list[str]:
        return sorted(self._roles.subjects)

    @cached_property
    def frameworks(self) -> list[str]:
        return list(dict.fromkeys(framework for framework, _ in self._frameworks.subjects))

    @cached_property
    def agents(self) -> AgentHistory:
        if not self.has_agents:
            raise InputError("This run was recorded without its agents. Run it again.")
        return AgentHistory(self._load)

    def time_of(self, round: int) -> float:
        return self._times.time_of(round)

    def round_at(self, seconds: float) -> int:
        """The last round at or before a time."""
        return self._times.round_at(seconds, self.rounds)

    def length_of(self, first: int, last: int) -> float:
        """The seconds for which the states after these rounds held."""
        end = self.time_of(last + 1) if last < self.rounds else self.duration
        return round(end - self.time_of(first), 9)

    @cached_property
    def largest_total(self) -> Quantities:
        """The most of each resource that the cluster ever had."""
        totals = [total for _, total in self._totals]
        return nonzero({name: max(t.get(name, 0) for t in totals) for name in self.resources})

    @cached_property
    def roles_with_frameworks(self) -> set[str]:
        return {role for _, role in self._frameworks.subjects}

    def roles_at(self, round: int) -> dict[str, RoleState]:
        """Every role of the run, by path."""
        basis = self._basis(self._checked(round))
        rows = dict(zip(self._roles.subjects, self._roles.at(round), strict=True))
        competing = (
            (path, row.weight, held_in(row), row.standing)
            for path, row in rows.items()
            if row and row.standing
        )
        ranks = order.of_roles(competing) if (order := self._order_at(round)) else {}
        return {
            path: role_state(rows[path] or ROLE_NOT_YET_NAMED, basis, ranks.get(path))
            for path in self.roles
        }

    def some_roles_at(self, round: int, wanted: Callable[[str], bool]) -> dict[str, RoleState]:
        """As `roles_at`, at the cost of the wanted roles alone. Ranks are left out."""
        basis, paths = self._basis(self._checked(round)), self._roles.subjects
        numbers = sorted((n for n, path in enumerate(paths) if wanted(path)), key=paths.__getitem__)
        rows = [row or ROLE_NOT_YET_NAMED for row in self._roles.at(round, numbers)]
        return {
            paths[number]: role_state(row, basis) for number, row in zip(numbers, rows, strict=True)
        }

    def frameworks_at(self, round: int, within: str = "") -> list[FrameworkState]:
        """Every framework in each of its roles, or only in the role `within` and below it."""
        basis, subtree = self._basis(self._checked(round)), within and f"{within}/"
        every = self._frameworks.subjects
        numbers = [n for n, (_, role) in enumerate(every) if f"{role}/".startswith(subtree)]
        subjects = [tuple(every[number]) for number in numbers]
        rows = dict(zip(subjects, filter(None, self._frameworks.at(round, numbers)), strict=True))
        in_line = (
            (subject, held_in(row), row.grants)
            for subject, row in rows.items()
            if row.status == "active"
        )
        ranks = order.of_frameworks(in_line) if (order := self._order_at(round)) else {}
        return [
            framework_state(subject, row, basis, ranks.get(subject))
            for subject, row in rows.items()
        ]

    def eligible_roles_at(self, round: int) -> set[str]:
        """The roles that have a framework of their own which is active and not suppressed."""
        rows = zip(self._frameworks.subjects, self._frameworks.at(round), strict=True)
        return {role for (_, role), row in rows if row and row.status == "active"}

    def share_of(self, held: Quantities, round: int) -> float:
        """The dominant share that so much would be in a round."""
        return dominant_share(held, self._basis(round))

    def dominant_resource(self, held: Quantities, round: int) -> str | None:
        """The resource that gives so much its dominant share, unless that share is zero."""
        basis = self._basis(round)
        shares = {name: amount / basis[name] for name, amount in held.items()}
        return max(sorted(filter(shares.get, shares)), key=shares.__getitem__, default=None)

    def role_series(self, path: str) -> list[tuple[int, RoleState]]:
        """Round 1, and each round in which the role's state changed. Ranks are left out."""
        if path not in self._roles.subjects:
            raise InputError(f'This run has no role "{path}".')
        return self._role_changes(self._roles.of(path))

    def every_role_series(self) -> Iterator[tuple[str, list[tuple[int, RoleState]]]]:
        return ((path, self._role_changes(rows)) for path, rows in self._roles.of_each())

    def _role_changes(self, stored: list[tuple[int, RoleRow]]) -> list[tuple[int, RoleState]]:
        rows = {1: ROLE_NOT_YET_NAMED} | dict(stored)
        return _changes(
            (round, role_state(row, basis)) for round, row, basis in self._with_bases(rows)
        )

    def framework_series(self, framework: str, role: str) -> list[tuple[int, FrameworkState]]:
        """As `role_series`, for one framework in one role."""
        subscription = [framework, role]
        if subscription not in self._frameworks.subjects:
            raise InputError(f'This run has no framework "{framework}" in the role "{role}".')
        return self._framework_changes(subscription, self._frameworks.of(subscription))

    def every_framework_series(self) -> Iterator[list[tuple[int, FrameworkState]]]:
        return (self._framework_changes(*each) for each in self._frameworks.of_each())

    def _framework_changes(
        self, subscription: Sequence[str], stored: list[tuple[int, FrameworkRow]]
    ) -> list[tuple[int, FrameworkState]]:
        return _changes(
            (round, framework_state(subscription, row, basis))
            for round, row, basis in self._with_bases(dict(stored))
        )

    def cluster(self, *columns: str) -> ClusterSeries:
        """With `columns` named, only they and `round` are filled, which a long run needs."""
        names = [f"cluster/{number}" for number in range(len(self._cluster_starts))]
        chunks = self._load(names)
        unwanted = set(ClusterSeries._fields) - {"round", *columns} if columns else set()
        parts = []
        for name in names:
            part = self._columns(unpack(chunks[name]))
            parts.append(part._replace(**{key: type(getattr(part, key))() for key in unwanted}))
        sizes = [len(part.round) for part in parts]
        series = ClusterSeries(*(_joined(column, sizes) for column in zip(*parts, strict=True)))
        for key in {
            "total",
            "allocated",
            "offered",
            "headroom",
            "required",
            "excess",
            "fragmented",
        } - unwanted:
            for name in self.resources:
                getattr(series, key).setdefault(name, [0] * sum(sizes))
        return series

    def cluster_at(self, round: int) -> ClusterState:
        number = bisect_right(self._cluster_starts, self._checked(round)) - 1
        columns = self._cluster_chunk(number)
        place = bisect_right(columns.round, round) - 1
        state = ClusterState(*(_entry(column, place) for column in columns))
        if state.round == round:
            return state
        # Nothing happened in a round that was jumped; the one before it made no offers either.
        time = self.time_of(round)
        return state._replace(round=round, time=time, finished=0, seconds=0.0, stages={})

    def episodes(self) -> list[Episode]:
        """Each breach of a quota, and each framework's worst episodes. The longest come first."""
        found = [Episode(*episode) for episode in self._episodes["spells"]]
        return sorted(
            found,
            key=lambda e: (
                -self.length_of(e.first_round, e.last_round),
                e.kind,
                e.subject,
                e.first_round,
            ),
        )

    @property
    def breach_count(self) -> int:
        """More than `episodes` lists, if there were too many to keep."""
        return int(self._episodes["breach_count"])

    def guarantee_periods(self, role: str) -> list[GuaranteePeriod]:
        return [GuaranteePeriod(*each) for each in self._episodes["guarantees"].get(role, ())]

    @cached_property
    def _episodes(self) -> dict[str, Any]:
        stored: dict[str, Any] = self._chunk("spells")
        if "guarantees" in stored:
            return stored
        # Release 0.1 kept only a role's longest breach, so the others are found in its history.
        episodes = Episodes(self.time_of)
        for path in self.roles_with_quota:
            for round, state in self.role_series(path):
                episodes.see_role(round, path, state, state.pending)
        found = episodes.close(self.rounds)
        found["spells"] += [e for e in stored["spells"] if Episode(*e).kind not in BREACH_KINDS]
        return found

    def result(self) -> Result:
        stored = self._chunk("result")
        stored["cluster"] = ClusterOutcome(*stored["cluster"])
        for table in ("frameworks", "roles"):
            stored[table] = {name: Outcome(*outcome) for name, outcome in stored[table].items()}
        stored["lending"] = {r: Lending(*each) for r, each in stored.get("lending", {}).items()}
        return Result(**stored)

    def attempts(self) -> Iterator[Attempt]:
        """In the order in which they ended. One block is in memory at a time."""
        return iter(self.attempt_columns)

    @cached_property
    def attempt_columns(self) -> AttemptColumns:
        return AttemptColumns(self._load, self._attempt_chunks)

    def lending(self, path: str) -> list[tuple[int, Lending]]:
        """Round 1, and each round in which what a role lends or borrows changed."""
        series, states = (
            self.cluster("headroom", "required", "excess"),
            dict(self.role_series(path)),
        )
        state, found = states[1], []
        for place, round in enumerate(series.round):
            state = states.get(round, state)
            whole = (
                _entry(each, place) for each in (series.headroom, series.required, series.excess)
            )
            found.append((round, lending_of(state.need, state.excess, *whole)))
        return _changes(iter(found))

    def _chunk(self, name: str) -> Any:
        return unpack(self._load([name])[name])

    def _load_times(self, names: list[str]) -> Mapping[str, bytes]:
        if self._format == 1:
            return {"times": pack([[1, 2], [0, moment(self.interval)]])}
        return self._load(names)

    def _columns(self, stored: Any) -> ClusterSeries:
        if self._format == 1:
            stored = dict(zip(COLUMNS_OF_FORMAT_1, stored, strict=True))
            stored["time"] = list(map(self.time_of, stored["round"]))
            stored |= {"excess": {}, "fragmented": {}, "started": stored["launched"]}
            stored["evicted"] = [0] * len(stored["round"])
        return ClusterSeries(**stored)

    def _checked(self, round: int) -> int:
        if not 1 <= round <= self.rounds:
            raise InputError(f"There is no round {round}: the run has {self.rounds:,}.")
        return round

    def _basis(self, round: int) -> ShareBasis:
        _, total = self._totals[bisect_right(self._totals, round, key=itemgetter(0)) - 1]
        return share_basis(total, self._excluded)

    def _order_at(self, round: int) -> RecordedOrder | None:
        """None if the sorter has no order to show, or is a plug-in that is gone or changed."""
        sorter = SORTERS.get(self.sorter)
        if not (sorter and sorter.has_standing_order and sorter.digest == self._sorter_digest):
            return None
        usage = {}
        if self._usage:
            time = self._end_times.time_of(round)
            for subject, curve in zip(self._usage.subjects, self._usage.at(round), strict=True):
                if curve:
                    usage[tuple(subject)] = curve.at(time, self._half_life)
        return RecordedOrder(sorter, self._basis(round), usage)

    def _with_bases(self, rows: dict[int, Row]) -> Iterator[tuple[int, Row, ShareBasis]]:
        """A share also changes when the cluster's total does."""
        rescaled = {round for round, _ in self._totals}
        row, basis = rows[1], self._basis(1)
        for round in sorted(rows.keys() | rescaled):
            row = rows.get(round, row)
            basis = self._basis(round) if round in rescaled else basis
            yield round, row, basis


def _changes(series: Iterator[tuple[int, Any]]) -> list[tuple[int, Any]]:
    changes = [next(series)]
    for round, state in series:
        if state != changes[-1][1]:
            changes.append((round, state))
    return changes


def _joined(parts: tuple[Any, ...], sizes: list[int]) -> Any:
    if isinstance(parts[0], list):
        return [value for part in parts for value in part]
    return {
        name: _joined(tuple(p.get(name, [0] * n) for p, n in zip(parts, sizes, strict=True)), sizes)
        for name in dict.fromkeys(name for part in parts for name in part)
    }


def _entry(column: Any, place: int) -> Any:
    if isinstance(column, list):
        return column[place]
    return nonzero({name: values[place] for name, values in column.items()})
