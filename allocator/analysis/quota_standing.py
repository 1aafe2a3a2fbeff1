"""How each role's quota stands at the end of a recorded round, resource by resource."""

from typing import Literal, NamedTuple, get_args

from allocator.analysis.recorded_accounts import RecordedAccounts
from allocator.resources.lineage import children_by_parent, top_of
from allocator.simulation import Recording, RoleState
from allocator.simulation.lending import lent_in_all
from allocator.simulation.states import Policy

# Worst first. `short` has tasks waiting below its guarantee, and `unused` has none.
QuotaState = Literal[
    "over_limit", "short", "unused", "at_limit", "forbidden", "met", "within_limit", "no_quota"
]


class QuotaLine(NamedTuple):
    """One role and one resource. Amounts are in thousandths; None is no guarantee, or no limit."""

    role: str
    resource: str
    state: QuotaState
    consumed: int
    guarantee: int | None
    limit: int | None
    unmet: int
    consumed_below: int
    promised_below: int | None
    escaped: bool
    """Whether subroles alone pass the limit, which Mesos's model does not apply to them."""


class TimeToGuarantee(NamedTuple):
    """When the guarantee now in force was set, when the role first has all of it (which may be in a
    later round than the one shown, or never), and the seconds between the two.
    """

    set_round: int | None
    reached_round: int | None
    reached_after: float | None


class QuotaStanding:
    """Reads only the top-level roles under which there is a quota, and that of `chosen`."""

    def __init__(self, recording: Recording, round: int, chosen: str = "") -> None:
        tops = {top_of(path) for path in (*recording.roles_with_quota, chosen)}
        self._recording, self._round = recording, round
        self.states = recording.some_roles_at(round, lambda path: top_of(path) in tops)
        self._children = children_by_parent(self.states)
        self._accounts = RecordedAccounts(self.states, recording.quota_model)

    def worst_first(self) -> list[QuotaLine]:
        """A line for every resource that a quota names."""
        lines = [
            self.line(path, name)
            for path, state in self.states.items()
            for name in sorted(state.guarantees | state.limits)
        ]
        states = get_args(QuotaState)
        return sorted(lines, key=lambda line: (states.index(line.state), -_miss(line)))

    def line(self, path: str, name: str) -> QuotaLine:
        state = self.states[path]
        below = sum(self.states[child].consumed.get(name, 0) for child in self._children[path])
        return QuotaLine(
            role=path,
            resource=name,
            state=_quota_state(state, name),
            consumed=state.consumed.get(name, 0),
            guarantee=state.guarantees.get(name),
            limit=state.limits.get(name),
            unmet=self._accounts.required_for(path).get(name, 0),
            consumed_below=below,
            promised_below=self._promised_below(path, name) or None,
            escaped=below > state.limits.get(name, below)
            and self._recording.quota_model == "mesos",
        )

    def room(self, path: str, name: str) -> tuple[int, str] | None:
        """What the tightest limit that binds a role still leaves it, and whose limit that is."""
        rooms = self._accounts.rooms(path)
        left = [(room[name], limited) for limited, room in rooms.items() if name in room]
        return min(left, default=None)

    def time_to_guarantee(self, path: str) -> TimeToGuarantee:
        recording = self._recording
        periods = recording.guarantee_periods(path) if self.states[path].guarantees else []
        for set_round, reached in reversed(periods):
            if set_round <= self._round:
                after = reached and recording.length_of(set_round, reached - 1)
                return TimeToGuarantee(set_round, reached, after)
        return TimeToGuarantee(None, None, None)

    def _promised_below(self, path: str, name: str) -> int:
        """The nearest guarantees under a role. Deeper ones are part of those."""
        return sum(
            self.states[child].guarantees.get(name) or self._promised_below(child, name)
            for child in self._children[path]
        )


def unused_guarantees(policy: Policy, headroom: int, required: int, excess: int) -> tuple[int, int]:
    """Of what unmet guarantees require of one resource: the part kept idle, and the part lent."""
    keeps = policy.mode == "offers" or policy.unused_guarantees == "keep"
    return min(headroom, required) if keeps else 0, lent_in_all(headroom, required, excess)


def _quota_state(role: RoleState, name: str) -> QuotaState:
    consumed, limit = role.consumed.get(name, 0), role.limits.get(name)
    if limit is not None and consumed > limit:
        return "over_limit"
    if consumed < role.guarantees.get(name, 0):
        return "short" if role.pending else "unused"
    if limit == consumed:
        return "at_limit" if limit else "forbidden"
    if name in role.guarantees:
        return "met"
    return "no_quota" if limit is None else "within_limit"


def _miss(line: QuotaLine) -> float:
    """How far consumption is outside the quota, as a fraction, so that resources compare."""
    if line.limit is not None and line.consumed > line.limit:
        return 1 - line.limit / line.consumed
    return max(0, 1 - line.consumed / line.guarantee) if line.guarantee else 0
