"""A lever is one kind of change to a scenario, in steps from the gentlest to the strongest."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from allocator.analysis.waiting import Wait
from allocator.scenario import field_path, value_at

EVERY_COUNT_UP_TO = 32
GROWTH = 1.15
NEW_AGENTS = "agents[+]"

Amount = TypeVar("Amount")


class Edit(NamedTuple):
    """A change in words, the new values by field path, and any cost that a rerun cannot show."""

    text: str
    fields: dict[str, Any]
    price: str = ""

    @property
    def adds_agents(self) -> bool:
        return NEW_AGENTS in self.fields


class Lever(NamedTuple):
    steps: int
    at: Callable[[int], Edit]  # From 0, and worked out only for the steps that are tried.
    timed: bool = False  # Its amount is a period, which decides how soon it helps.
    simpler: Edit | None = None  # A part of it. If that does as much, it is not tried.

    @property
    def strongest(self) -> Edit:
        return self.at(self.steps - 1)

    def thinned(self) -> "Lever":
        """With few enough steps for two tries to bisect them, the strongest among them."""
        kept = sorted({round((self.steps - 1) * part) for part in (0.1, 0.4, 0.7, 1)})
        return self._replace(steps=len(kept), at=lambda step: self.at(kept[step]))


Proposer = Callable[[Any], Iterator[Lever]]
"""Gives the levers of one kind that could act on a `Wait`."""


def switch(edit: Edit) -> Lever:
    """A lever with no amount."""
    return Lever(1, lambda _: edit)


def dial(amounts: Sequence[Amount], edit: Callable[[Amount], Edit], timed: bool = False) -> Lever:
    """A lever with these amounts, gentlest first. With none, it is left out of the search."""
    return Lever(len(amounts), cache(lambda step: edit(amounts[step])), timed)


def counts_up_to(most: int) -> list[int]:
    """Every small count, and ever fewer of the large ones, so that a search stays short."""
    counts = list(range(1, min(most, EVERY_COUNT_UP_TO) + 1))
    while counts and counts[-1] < most:
        counts.append(min(round(counts[-1] * GROWTH), most))
    return counts


def together(edits: Sequence[Edit]) -> Edit:
    first, *rest = (edit.text for edit in edits)
    text = "; and ".join([first, *(each[0].lower() + each[1:] for each in rest)])
    fields = {path: value for edit in edits for path, value in edit.fields.items()}
    sentences = (part for edit in edits for part in re.split(r"(?<=\.) ", edit.price) if part)
    return Edit(text, fields, " ".join(dict.fromkeys(sentences)))


def all_copies(name: str, count: int, noun: str) -> str:
    """Names a group of agents or frameworks whole: "both web frameworks"."""
    return {1: name, 2: f"both {name} {noun}s"}.get(count, f"all {count:,} {name} {noun}s")


def change_tasks(wait: Wait, field: str, value: Any) -> dict[str, Any]:
    """The fields that set this on all of the framework's tasks that queue in the waiting role."""
    position = wait.framework.group
    entries = wait.scenario.frameworks[position].tasks
    chosen = [
        index
        for index, tasks in enumerate(entries)
        if not tasks.running_on and (tasks.role or wait.framework.roles[0]) == wait.role
    ]
    if len(chosen) == len(entries):
        return {f"{field_path('frameworks', position, 'tasks')}[*].{field}": value}
    return {field_path("frameworks", position, "tasks", index, field): value for index in chosen}


def with_events(wait: Wait, added: list[dict[str, Any]]) -> dict[str, Any]:
    """The field that puts these events after the scenario's own."""
    events = value_at(wait.scenario, "events")
    written = [
        {key: value for key, value in event.items() if value is not None} for event in events
    ]
    return {"events": written + added}
