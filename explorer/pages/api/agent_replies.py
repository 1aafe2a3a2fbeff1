"""The replies of the Agents tab's routes. Amounts are in units: CPUs, megabytes."""

from typing import Literal

from typing_extensions import TypedDict

Units = dict[str, float]


class RoleOnAgent(TypedDict):
    role: str
    allocated: Units
    offered: Units


class AgentAtRound(TypedDict):
    """`holder` is the role with the most of it, and `full` the part of its fullest resource that
    is allocated. `usable` is the largest task that fits. Only a small cluster has `shares`."""

    agent: str
    hostname: str
    status: Literal["active", "inactive", "absent"]
    holder: str | None
    full: float
    total: Units
    allocated: Units
    offered: Units
    free: Units
    usable: Units
    attributes: str
    shares: list[RoleOnAgent]


class AgentGroupCells(TypedDict):
    """The agents with one `value` of an attribute, or of one `size`; or the `rest` of too many."""

    value: str | None
    size: Units | None
    count: int
    rest: bool


class CellKey(TypedDict):
    name: str
    agents: int


class RoomForResource(TypedDict):
    resource: str
    total: float
    free: float
    stranded: float
    agent: str | None
    largest_task: Units


class AgentTotals(TypedDict):
    agents: int
    in_use: int
    on_offer: int
    inactive: int
    room: list[RoomForResource]


class AgentPicture(AgentTotals):
    """`cells` is base64, with three bytes for each agent, group by group.

    The first is 0 for an absent agent, 1 if it has no key, 2 for a key that is not listed, and
    otherwise 3 plus a position in `keys`. The second is the percentage that is allocated, or 101
    if the agent lacks the resource. The third is the percentage on offer, plus 128 if inactive.
    """

    round: int
    time: float
    group: str
    attributes: list[str]
    groups: list[AgentGroupCells]
    cells: str
    keys: list[CellKey]
    selected: int | None
    tiles: list[AgentAtRound] | None
