"""What a role with subroles holds through its own frameworks, apart from theirs."""

from collections.abc import Mapping, Sequence

from allocator.resources import Quantities
from allocator.resources.quantities import minus, plus, total
from allocator.simulation import Recording, RoleState

# As in Mesos, `eng/.` stands for the frameworks of `eng` among its subroles. No role is so named.
OWN_PART = "/."


def own_parts(
    recording: Recording,
    round: int,
    states: Mapping[str, RoleState],
    children: Mapping[str, Sequence[str]],
) -> dict[str, RoleState]:
    """A state for each role that has subroles, and frameworks or reservations of its own."""
    parts = {}
    for path, whole in states.items():
        if children[path] and (path in recording.roles_with_frameworks or whole.reserved):
            own = _without(whole, [states[child] for child in children[path]])
            if path in recording.roles_with_frameworks or own.reserved:
                share = recording.share_of(plus(own.allocated, own.offered), round)
                parts[path + OWN_PART] = own._replace(share=share, weighted_share=share)
    return parts


def _without(whole: RoleState, subroles: Sequence[RoleState]) -> RoleState:
    def rest(field: str) -> Quantities:
        return minus(getattr(whole, field), total(getattr(each, field) for each in subroles))

    return whole._replace(
        weight=1.0,
        allocated=rest("allocated"),
        offered=rest("offered"),
        declined=rest("declined"),
        reserved=rest("reserved"),
        consumed=rest("consumed"),
        guarantees={},
        limits={},
        pending=whole.pending - sum(each.pending for each in subroles),
        running=whole.running - sum(each.running for each in subroles),
    )
