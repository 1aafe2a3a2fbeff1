"""The hierarchical DRF allocator: one state, and two rounds that make the same offers from it."""

from allocator.engine.allocator import ENGINES, Allocator, Usage
from allocator.engine.collector import relax_garbage_collector
from allocator.engine.config import Config
from allocator.engine.constraints import Constraint
from allocator.engine.offers import Offer, Round
from allocator.engine.replay import replay
from allocator.engine.tracing import TracingAllocator

__all__ = [
    "ENGINES",
    "Allocator",
    "Config",
    "Constraint",
    "Offer",
    "Round",
    "TracingAllocator",
    "Usage",
    "relax_garbage_collector",
    "replay",
]
