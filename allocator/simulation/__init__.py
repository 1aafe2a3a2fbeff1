"""Running a scenario: the events, how frameworks behave, the result and the recording."""

from allocator.scenario.demand import Demand
from allocator.simulation.digests import VERSION, digest
from allocator.simulation.offers.scheduler import Scheduler
from allocator.simulation.recording import Recording
from allocator.simulation.result import ClusterOutcome, Outcome, Result
from allocator.simulation.simulation import Progress, Simulation, simulate
from allocator.simulation.states import (
    ClusterSeries,
    ClusterState,
    Episode,
    FrameworkState,
    RoleState,
)
from allocator.simulation.workload import Batch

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
