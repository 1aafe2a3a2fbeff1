"""The role tree of a report: each role's settings at the end, and its figures over the run."""

from typing import NamedTuple

from allocator.reports.colours import role_colours
from allocator.resources.lineage import lineage, top_of
from allocator.scenario.phrases import natural
from allocator.simulation import Outcome, Recording, RoleState
from allocator.simulation.lending import Lending

MOST_ROLES = 40


class ReportedRole(NamedTuple):
    path: str
    colour: int
    at_end: RoleState
    outcome: Outcome
    lending: Lending | None


def role_tree(recording: Recording) -> list[ReportedRole]:
    """Each role follows its parent. Of many, those with most pending or most share are kept."""
    result = recording.result()
    outcomes = {path: result.roles[path] for path in recording.roles if path in result.roles}
    by_pending = sorted(outcomes, key=lambda path: (-outcomes[path].pending, -outcomes[path].share))
    by_share = sorted(outcomes, key=lambda path: -outcomes[path].share)
    shown: set[str] = set()
    for path in (path for pair in zip(by_pending, by_share, strict=True) for path in pair):
        if len(shown) >= MOST_ROLES:
            break
        shown.update(lineage(path))
    states = recording.some_roles_at(recording.rounds, shown.__contains__)
    colours = role_colours(recording.roles)
    return [
        ReportedRole(
            path, colours[top_of(path)], states[path], outcomes[path], result.lending.get(path)
        )
        for path in sorted(
            states, key=lambda path: [(natural(part), part) for part in path.split("/")]
        )
    ]
