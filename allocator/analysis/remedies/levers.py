"""A lever is one kind of change to a scenario, in steps from the gentlest to the strongest."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from allocator.analysis.waiting import Wait
from allocator.scenario import value_at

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

    @property
    def strongest(self) -> Edit:
        return self.at(self.steps - 1)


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
    return Edit(text, fields, " ".join(edit.price for edit in edits if edit.price))


def with_events(wait: Wait, added: list[dict[str, Any]]) -> dict[str, Any]:
    """The field that puts these events after the scenario's own."""
    events = value_at(wait.scenario, "events")
    written = [
        {key: value for key, value in event.items() if value is not None} for event in events
    ]
    return {"events": written + added}
