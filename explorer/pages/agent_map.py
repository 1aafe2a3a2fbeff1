"""A run's agents as the cells of one picture: their order, and what each shows in a round."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from allocator.analysis.agent_room import AgentRoom, room_by_resource, room_on
from allocator.resources import Quantities, to_units
from allocator.scenario.phrases import natural
from allocator.simulation import Recording
from allocator.simulation.agent_history import FEW_AGENTS, AgentRow, AgentType
from explorer.pages.api import agent_replies as replies
from explorer.pages.display import shown_resources

BY_SIZE, UNGROUPED = "@size", "@none"
MOST_GROUPS, MOST_GROUPS_UNASKED = 300, 24
MOST_ATTRIBUTES = 50
MOST_STATES_KEPT = 100_000

# A cell's first byte, which is otherwise FIRST_KEY plus a position in `keys`.
ABSENT, NO_KEY, OTHER_KEY, FIRST_KEY = range(4)
ABSENT_CELL = bytes([ABSENT, 0, 0])
LACKS_RESOURCE, INACTIVE = 101, 128  # in its second byte, and added to its third


class AgentGrouping(NamedTuple):
    groups: list[replies.AgentGroupCells]
    order: list[int]
    """The agents' numbers, cell by cell."""


class AgentState(NamedTuple):
    """What follows from a row. Many agents have the same one, and keep it for many rounds."""

    row: AgentRow
    type: AgentType
    room: AgentRoom
    levels: dict[str, bytes]
    """A cell's second and third byte, by the resource that was asked for."""


class AgentFrame(NamedTuple):
    """A round's distinct states, by a key. Playing works on these, and not on every agent."""

    of_agents: list[int]
    states: dict[int, AgentState | None]
    counts: Counter[int]


class AgentMap:
    def __init__(self, recording: Recording) -> None:
        self.history, self._time_of = recording.agents, recording.time_of
        self.resources = shown_resources(recording.resources)
        self.grouping = lru_cache(4)(self._grouping)
        self._states: dict[int, AgentState] = {}

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {id: number for number, id in enumerate(self.history.ids)}

    @cached_property
    def attributes(self) -> list[str]:
        """Those with the fewest values first, since they group best."""
        pairs = {pair for each in self.history.types for pair in each.attributes.items()}
        values = Counter(name for name, _ in pairs)
        return sorted(values, key=lambda name: (values[name], name))[:MOST_ATTRIBUTES]

    @cached_property
    def usual_grouping(self) -> str:
        sizes = {frozenset(each.total.items()) for each in self.history.types}
        is_telling = 1 < len(sizes) <= MOST_GROUPS_UNASKED and len(self.history.ids) > FEW_AGENTS
        return BY_SIZE if is_telling else UNGROUPED

    def _grouping(self, by: str) -> AgentGrouping:
        """By what an agent was when it joined, so that no cell moves while the run plays."""
        types, members = self.history.types, defaultdict(list)
        values = [_value_of(each, by) for each in types]
        for number, first in enumerate(self.history.first_types):
            if first is not None:
                members[values[first]].append(number)
        kept = sorted(members, key=lambda value: -len(members[value]))[:MOST_GROUPS]
        if by != BY_SIZE:
            kept.sort(key=lambda value: (value is None, natural(value or "")))
        groups: list[replies.AgentGroupCells] = []
        order: list[int] = []
        for value in kept:
            size = to_units(dict(value)) if isinstance(value, frozenset) else None
            name = value if isinstance(value, str) else None
            groups.append(
                {"value": name, "size": size, "count": len(members[value]), "rest": False}
            )
            order += members.pop(value)
        if rest := [number for numbers in members.values() for number in numbers]:
            groups.append({"value": None, "size": None, "count": len(rest), "rest": True})
        return AgentGrouping(groups, order + rest)

    def states_at(self, round: int) -> list[AgentState | None]:
        frame = self._frame(round)
        return list(map(frame.states.__getitem__, frame.of_agents))

    def _frame(self, round: int) -> AgentFrame:
        if len(self._states) > MOST_STATES_KEPT:
            self._states = {}
        rows = self.history.at(round)
        keys = list(map(id, rows))
        distinct = dict(zip(keys, rows, strict=True))
        states = {key: self._states.get(key) or self._state(row) for key, row in distinct.items()}
        return AgentFrame(keys, states, Counter(keys))

    def _state(self, row: AgentRow) -> AgentState | None:
        if row.type is None:
            return None
        type = self.history.types[row.type]
        state = self._states[id(row)] = AgentState(row, type, room_on(type, row), {})
        return state

    def picture(
        self, round: int, by: str, resource: str, causes: Mapping[str, str] | None, agent: str
    ) -> replies.AgentPicture:
        """A cell's key is its agent's cause, if `causes` has those, and otherwise its holder."""
        frame, ids, (groups, order) = self._frame(round), self.history.ids, self.grouping(by)
        of_agents, states, alike = frame
        keys: Counter[str] = Counter(filter(None, map(causes.get, ids))) if causes else Counter()
        for key, state in states.items():
            if causes is None and state and state.row.holder:
                keys[state.row.holder] += alike[key]
        counts = keys.most_common(256 - FIRST_KEY)
        codes: dict[str | None, bytes] = defaultdict(lambda: bytes([OTHER_KEY]))
        codes[None] = bytes([NO_KEY])
        codes |= {key: bytes([code]) for code, (key, _) in enumerate(counts, FIRST_KEY)}
        drawn = {
            key: codes[state.row.holder] + _levels(state, resource) if state else ABSENT_CELL
            for key, state in states.items()
        }
        cells = list(map(drawn.__getitem__, map(of_agents.__getitem__, order)))
        if causes is not None:
            cells = [
                cell if cell == ABSENT_CELL else codes[causes.get(ids[n])] + cell[1:]
                for n, cell in zip(order, cells, strict=True)
            ]
        number = self.numbers.get(agent)
        is_small = len(ids) <= FEW_AGENTS
        return {
            "round": round,
            "time": self._time_of(round),
            "group": by,
            "attributes": self.attributes,
            "groups": groups,
            "cells": b64encode(b"".join(cells)).decode(),
            "keys": [{"name": key, "agents": count} for key, count in counts],
            "selected": order.index(number) if number is not None and number in order else None,
            "tiles": [self.describe(n, states[of_agents[n]]) for n in order] if is_small else None,
            **self._totals(frame),
        }

    def _totals(self, frame: AgentFrame) -> replies.AgentTotals:
        keys = frame.of_agents
        firsts = dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
        distinct = [
            (firsts[key], frame.counts[key], state) for key, state in frame.states.items() if state
        ]

        def count(test: Callable[[AgentState], object]) -> int:
            return sum(agents for _, agents, state in distinct if test(state))

        rooms = [(first, agents, state.type, state.room) for first, agents, state in distinct]
        return {
            "agents": count(bool),
            "in_use": count(lambda state: state.row.allocated),
            "on_offer": count(lambda state: state.row.offered),
            "inactive": count(lambda state: not state.type.active),
            "room": [
                {
                    "resource": name,
                    "total": room.total / 1000,
                    "free": room.free / 1000,
                    "stranded": room.stranded / 1000,
                    "agent": None if room.agent is None else self.history.ids[room.agent],
                    "largest_task": to_units(room.largest_task),
                }
                for name, room in room_by_resource(rooms, self.resources).items()
                if room.total
            ],
        }

    def one(self, round: int, number: int) -> replies.AgentAtRound:
        return self.describe(number, self._state(self.history.one_at(round, number)))

    def describe(self, number: int, state: AgentState | None) -> replies.AgentAtRound:
        id, row = self.history.ids[number], state.row if state else AgentRow()
        type = state.type if state else AgentType({}, {}, False)
        return {
            "agent": id,
            "hostname": self.history.hostnames.get(id, id),
            "status": ("active" if type.active else "inactive") if state else "absent",
            "holder": row.holder,
            "full": _fullness(row.allocated, type.total),
            "total": to_units(type.total),
            "allocated": to_units(row.allocated),
            "offered": to_units(row.offered),
            "free": to_units(state.room.free) if state else {},
            "usable": to_units(state.room.usable) if state else {},
            "attributes": ";".join(f"{name}:{value}" for name, value in type.attributes.items()),
            "shares": [
                {"role": role, "allocated": to_units(allocated), "offered": to_units(offered)}
                for role, allocated, offered in row.shares or ()
            ],
        }


def _value_of(type: AgentType, by: str) -> str | frozenset[tuple[str, int]] | None:
    return frozenset(type.total.items()) if by == BY_SIZE else type.attributes.get(by)


def _fullness(held: Quantities, total: Quantities) -> float:
    return min(1, max([0, *(held.get(name, 0) / amount for name, amount in total.items())]))


def _levels(state: AgentState, resource: str) -> bytes:
    if resource not in state.levels:
        row, total = state.row, state.type.total
        if resource:
            total = {resource: total[resource]} if resource in total else {}
        allocated = _percent(_fullness(row.allocated, total))
        held = _percent(_fullness(dict(Counter(row.allocated) + Counter(row.offered)), total))
        offered = held - allocated + INACTIVE * (not state.type.active)
        state.levels[resource] = bytes([allocated if total else LACKS_RESOURCE, offered])
    return state.levels[resource]


def _percent(fraction: float) -> int:
    """Only the empty are 0, and only the full 100."""
    return min(max(round(fraction * 100), fraction > 0), 99 + (fraction >= 1))
