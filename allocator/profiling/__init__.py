"""Profiles: one stack model, a sampler, cProfile call graphs, and other tools' formats."""

from allocator.profiling.callgraph import CallCounter, CallGraph, to_pstats
from allocator.profiling.costs import CostChange, FunctionCost, function_costs, largest_changes
from allocator.profiling.readers import read_profiles
from allocator.profiling.sampler import Sampler, sample
from allocator.profiling.stacks import Stacks
from allocator.profiling.svg import to_svg
from allocator.profiling.writers import to_folded, to_speedscope

__all__ = [
    "CallCounter",
    "CallGraph",
    "CostChange",
    "FunctionCost",
    "Sampler",
    "Stacks",
    "function_costs",
    "largest_changes",
    "read_profiles",
    "sample",
    "to_folded",
    "to_pstats",
    "to_speedscope",
    "to_svg",
]
