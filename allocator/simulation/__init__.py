"""Running a scenario: the tick loop, how frameworks behave, the result and the recording."""

from allocator.scenario.demand import Demand
from allocator.simulation.backlog import Batch
from allocator.simulation.digests import VERSION, digest
from allocator.simulation.recording import Recording
from allocator.simulation.result import ClusterOutcome, Outcome, Result
from allocator.simulation.scheduler import Scheduler
from allocator.simulation.simulation import Progress, Simulation, simulate
from allocator.simulation.states import (
    ClusterSeries,
    ClusterState,
    Episode,
    FrameworkState,
    RoleState,
)

__all__ = [
    "VERSION",
    "Batch",
    "ClusterOutcome",
    "ClusterSeries",
    "ClusterState",
    "Demand",
    "Episode",
    "FrameworkState",
    "Outcome",
    "Progress",
    "Recording",
    "Result",
    "RoleState",
    "Scheduler",
    "Simulation",
    "digest",
    "simulate",
]
