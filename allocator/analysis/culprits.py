"""Who or what is behind each cause, by name and amount."""

from dataclasses import dataclass

from allocator.analysis.causes import description_of
from allocator.analysis.causes.description import CulpritKind
from allocator.analysis.judge import Cause
from allocator.analysis.waiting import Wait


@dataclass(frozen=True)
class Culprit:
    """`name` is the foremost agent, framework or role of those that `text` names."""

    cause: Cause
    kind: CulpritKind
    name: str
    text: str


def find_culprits(wait: Wait) -> tuple[Culprit, ...]:
    """For each cause that some agent has, closest miss first."""
    return tuple(
        Culprit(cause, kind, name, f"{text}.")
        for cause, agents in wait.agents.items()
        for kind, name, text in description_of(cause, wait).culprits(wait, agents)
    )
