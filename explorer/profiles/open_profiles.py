"""Profiles kept in memory between requests, so that zooming and paging cost only what they show."""

from base64 import urlsafe_b64encode
from collections.abc import Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from threading import Lock
from uuid import UUID

from django.shortcuts import get_object_or_404

from allocator.profiling import CallGraph, CostChange, FunctionCost, function_costs, largest_changes
from allocator.profiling.callgraph import Calls, graph_of
from allocator.profiling.flame import Flame, FlameSide, View, Viewport, VisibleFrames
from allocator.profiling.names import package_of
from explorer.database.packing import is_large
from explorer.jobs.offloading import leave_web_process
from explorer.profiles.models import LIGHT_PROFILES, Profile
from explorer.profiles.store import load_calls, load_stacks

MOST_FRAMES_IN_WEB_PROCESS = 200_000


def key_of(name: str) -> str:
    """Stands for a function in addresses, in any profile: a C++ name can run to kilobytes."""
    return urlsafe_b64encode(blake2b(name.encode(), digest_size=6).digest()).decode()


class OpenProfile:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.stacks = load_stacks(profile)

    @cached_property
    def graph(self) -> CallGraph:
        """With the same costs as the flamegraph and the table."""
        return graph_of(self.stacks).with_counts(self.counted_graph)

    @cached_property
    def counted_graph(self) -> CallGraph:
        """What cProfile saw, with its own times. Empty for an uploaded profile."""
        return load_calls(self.profile) if self.profile.counted else CallGraph()

    @cached_property
    def costs(self) -> dict[str, FunctionCost]:
        """By the samples, dearest first, and then the functions that only cProfile saw."""
        costs = {cost.name: cost for cost in function_costs(self.stacks)}
        for name in self.counted_graph.functions:
            costs.setdefault(name, FunctionCost(name, 0.0, 0.0))
        return costs

    @cached_property
    def names(self) -> dict[str, str]:
        return {key_of(name): name for name in self.costs}

    def counted(self, name: str) -> Calls | None:
        return self.counted_graph.functions.get(name)

    def package(self, name: str) -> str:
        return package_of(name) or self.stacks.modules.get(name, "")


def opened(profile: Profile) -> OpenProfile:
    if profile.stacks * profile.depth > MOST_FRAMES_IN_WEB_PROCESS or is_large(profile, "tree"):
        leave_web_process(f"profile {profile.pk}")
    kept = _opened(profile, profile.batch)
    kept.profile = profile  # its name may have changed
    return kept


def open_profile(pk: int) -> OpenProfile:
    return opened(get_object_or_404(LIGHT_PROFILES, pk=pk))


@lru_cache(maxsize=6)
def _opened(profile: Profile, batch: UUID) -> OpenProfile:
    """The batch is in the key because a restored backup can give an id to another profile."""
    return OpenProfile(profile)


@lru_cache(maxsize=2)
def changes(before: OpenProfile, after: OpenProfile, normalise: bool) -> list[CostChange]:
    return largest_changes(before.stacks, after.stacks, normalise)


@lru_cache(maxsize=6)
def _flame(sides: tuple[FlameSide, ...], view: View, focus: str) -> tuple[Flame, Lock]:
    return Flame(sides, view, focus), Lock()


def frames_in(
    sides: Sequence[FlameSide], view: View, focus: str, window: Viewport, limit: int
) -> VisibleFrames:
    flame, lock = _flame(tuple(sides), view, focus)
    with lock:  # looking makes frames
        return flame.frames_in(window, limit)
