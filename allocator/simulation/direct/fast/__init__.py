"""The direct round from indexes. It passes over, in bulk, the candidates that cannot start."""

from allocator.simulation.direct.fast.dispatcher import FastDispatcher
from allocator.simulation.direct.fast.first_come import FirstComeDispatcher, only_age_decides

__all__ = ["FastDispatcher", "FirstComeDispatcher", "only_age_decides"]
