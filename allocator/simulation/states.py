"""What a recording says about the end of a round."""

from typing import Literal, NamedTuple

from allocator.resources import Limits, Quantities

Status = Literal["absent", "active", "suppressed", "inactive"]
EpisodeKind = Literal["starved", "hoarding", "under_guarantee", "over_limit"]
BREACH_KINDS = ("under_guarantee", "over_limit")


class RoleState(NamedTuple):
    """A role with all below it. `offered` is still out; `declined` came back in this round."""

    weight: float
    share: float
    weighted_share: float
    rank: int | None
    allocated: Quantities
    offered: Quantities
    declined: Quantities
    reserved: Quantities
    consumed: Quantities
    guarantees: Quantities
    limits: Limits
    pending: int
    running: int
    need: Quantities = {}
    """In direct mode, what the guarantees at and below it still promise."""
    excess: Quantities = {}
    """In direct mode, if any role has a guarantee, what it uses beyond those."""


class Policy(NamedTuple):
    """How a run was scheduled. All but `mode` mean something only in direct mode."""

    mode: str = "offers"
    placement: str = "first"
    blocked: str = "skip"
    unused_guarantees: str = "lend"
    preempt: bool = False


class FrameworkState(NamedTuple):
    """One framework in one role."""

    framework: str
    role: str
    status: Status
    share: float
    rank: int | None
    allocated: Quantities
    offered: Quantities
    pending: int
    running: int
    launched: int


class ClusterState(NamedTuple):
    """`offers`, `launched`, `finished` and the timings are those of this round alone."""

    round: int
    time: float
    offers: int
    launched: int
    finished: int
    pending: int
    running: int
    filters: int
    agents: int
    seconds: float
    digest: int
    stages: dict[str, float]
    total: Quantities
    allocated: Quantities
    offered: Quantities
    headroom: Quantities
    required: Quantities
    excess: Quantities
    """The sum of the top-level roles'."""
    fragmented: Quantities
    """All that is free, if a job that it would hold in sum has no space. Direct mode only."""
    started: int
    """Jobs, in this round alone, as is `evicted`."""
    evicted: int


class ClusterSeries(NamedTuple):
    """`ClusterState` by columns, with an entry for each round that was not jumped."""

    round: list[int]
    time: list[float]
    offers: list[int]
    launched: list[int]
    finished: list[int]
    pending: list[int]
    running: list[int]
    filters: list[int]
    agents: list[int]
    seconds: list[float]
    digest: list[int]
    stages: dict[str, list[float]]
    total: dict[str, list[int]]
    allocated: dict[str, list[int]]
    offered: dict[str, list[int]]
    headroom: dict[str, list[int]]
    required: dict[str, list[int]]
    excess: dict[str, list[int]]
    fragmented: dict[str, list[int]]
    started: list[int]
    evicted: list[int]


class Episode(NamedTuple):
    """Rounds in a row in which something was wrong for a framework or a role, and how badly."""

    kind: EpisodeKind
    subject: str
    first_round: int
    last_round: int
    amount: Quantities

    @property
    def rounds(self) -> int:
        return self.last_round - self.first_round + 1


class GuaranteePeriod(NamedTuple):
    """The round in which a role's guarantee was set or changed, and the first after that in which
    the role consumed all of it. That is None if the next change, or the end of the run, came first.
    """

    set_round: int
    reached_round: int | None
