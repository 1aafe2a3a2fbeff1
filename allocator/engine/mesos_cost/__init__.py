"""What a round would cost a real Mesos master, estimated from counts of the work it would do."""

from allocator.engine.mesos_cost.estimator import CostEstimator
from allocator.engine.mesos_cost.work import COST_CAUSES, MesosWork

__all__ = ["COST_CAUSES", "CostEstimator", "MesosWork"]
