"""The frames of a flamegraph, of one profile or of two side by side.

Frames are made only when something looks at them, so a view costs what it shows: turning a deep
profile bottom-up in full would take stacks × depth.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from typing import Literal, NamedTuple

from allocator.profiling.stacks import ROOT, Stacks

View = Literal["top-down", "bottom-up", "callers", "callees"]
# The nodes of one profile that a frame stands for, each with the weight that it brings.
Group = dict[int, float]
# How many nodes one request for frames may visit. It bounds the time, whatever the profile.
EFFORT = 1_500_000


class FlameSide(NamedTuple):
    """A profile in a flamegraph. A differential one has two: before, and after."""

    stacks: Stacks
    scale: float  # what a weight is worth in the figures
    breadth: float = 1.0  # how much of that counts towards a frame's width


@dataclass(slots=True, eq=False)
class FlameFrame:
    name: str
    depth: int
    start: float
    width: float
    totals: list[float]  # one for each side
    owns: list[float]
    groups: list[Group]  # one for each side, until the frame is opened
    groups_below: list[dict[str, Group]] = field(default_factory=list)
    unmade: list[str] = field(default_factory=list)  # children not yet looked at, widest last
    children: "list[FlameFrame]" = field(default_factory=list)
    below: float = 0.0  # the width of its children together


class Viewport(NamedTuple):
    """A part of the graph: a stretch of its width, as fractions, and a range of its rows."""

    left: float = 0.0
    right: float = 1.0
    top: int = 0
    bottom: int = 10**9
    columns: int = 4000  # a frame narrower than one of these is left out


class Flame:
    """Top-down and callees grow from callers to callees; bottom-up and callers the other way."""

    def __init__(
        self, sides: Sequence[FlameSide], view: View = "top-down", focus: str = ""
    ) -> None:
        self.sides = sides
        self._view = view
        groups = [self._first_group(side.stacks, focus) for side in sides]
        self.root = self._frame(focus if view in ("callers", "callees") else "all", 0, groups)

    def _first_group(self, stacks: Stacks, focus: str) -> Group:
        if self._view == "top-down":
            return {ROOT: stacks.subtotals[ROOT]}
        if self._view == "bottom-up":
            return {node: stacks.weights[node] for node in compress(count(), stacks.weights)}
        wanted = {index for index, name in enumerate(stacks.names) if index and name == focus}
        calls = compress(count(), map(wanted.__contains__, stacks.functions))
        return {node: stacks.subtotals[node] for node in calls if stacks.outermost[node]}

    def _frame(self, name: str, depth: int, groups: list[Group]) -> FlameFrame:
        totals, owns, width = [], [], 0.0
        for side, group in zip(self.sides, groups, strict=True):
            total = sum(group.values()) * side.scale
            if self._view in ("top-down", "callees") or (depth == 0 and self._view == "callers"):
                own = sum(map(side.stacks.weights.__getitem__, group)) * side.scale
            else:
                own = total if (depth, self._view) == (1, "bottom-up") else 0.0
            totals.append(total)
            owns.append(own)
            width += total * side.breadth
        return FlameFrame(name, depth, 0.0, width, totals, owns, groups)

    def _steps(self, stacks: Stacks, group: Group, depth: int) -> Iterator[tuple[int, float]]:
        """The nodes one row further on, with their weights."""
        if self._view in ("top-down", "callees"):
            totals = stacks.subtotals
            return ((child, totals[child]) for node in group for child in stacks.children(node))
        if self._view == "bottom-up" and depth == 0:
            return ((node, weight) for node, weight in group.items() if node != ROOT)
        parents = stacks.parents
        return ((parents[node], weight) for node, weight in group.items() if parents[node] != ROOT)

    def _open(self, frame: FlameFrame) -> None:
        """Finds what is one row below a frame, and how wide, without making frames of it yet."""
        widths: defaultdict[str, float] = defaultdict(float)
        for side, group in zip(self.sides, frame.groups, strict=True):
            names, functions = side.stacks.names, side.stacks.functions
            worth = side.scale * side.breadth
            by_name: defaultdict[str, Group] = defaultdict(dict)
            for node, weight in self._steps(side.stacks, group, frame.depth):
                name = names[functions[node]]
                by_name[name][node] = by_name[name].get(node, 0.0) + weight
                widths[name] += weight * worth
            frame.groups_below.append(by_name)
        # They are taken from the end: widest first, and those of one width by name.
        frame.unmade = sorted((name for name, width in widths.items() if width), reverse=True)
        frame.unmade.sort(key=widths.__getitem__)
        frame.groups, frame.below = [], sum(widths.values())

    def children(self, frame: FlameFrame) -> Iterator[FlameFrame]:
        """Widest first, each starting where the one before it ends."""
        if frame.groups:
            self._open(frame)
        yield from frame.children
        while frame.unmade:
            name = frame.unmade.pop()
            groups = [by_name.pop(name, {}) for by_name in frame.groups_below]
            child = self._frame(name, frame.depth + 1, groups)
            last = frame.children[-1] if frame.children else None
            child.start = last.start + last.width if last else frame.start
            frame.children.append(child)
            yield child

    def frames_in(self, window: Viewport, limit: int) -> "VisibleFrames":
        """Up to `limit` frames in a window, the widest first."""
        left, right = window.left * self.root.width, window.right * self.root.width
        narrowest = (right - left) / window.columns
        visible = VisibleFrames(self.root, [])
        order = count()
        pending = [(0.0, next(order), self.root)]
        effort = 0
        while pending and len(visible.frames) < limit and effort < EFFORT:
            frame = heapq.heappop(pending)[2]
            visible.rows = max(visible.rows, frame.depth + 1)
            if frame.depth >= window.top:
                visible.frames.append(frame)
            effort += 10 + sum(map(len, frame.groups))
            for child in self.children(frame):
                if child.width < narrowest or child.start >= right:
                    visible.whole = False
                    break
                if child.depth > window.bottom:
                    visible.whole, visible.deeper = False, True
                elif child.start + child.width > left:
                    heapq.heappush(pending, (-child.width, next(order), child))
        visible.whole &= not pending and (window.left, window.right, window.top) == (0, 1, 0)
        return visible

    def find(self, names: Collection[str], limit: int) -> list[FlameFrame]:
        """Up to `limit` frames with one of these names, however narrow, the widest first.

        It needs a flame that nothing has looked at, as an opened frame forgets its nodes.
        """
        leads = [self._leading_to(side.stacks, names) for side in self.sides]
        found: list[FlameFrame] = []
        order = count()
        pending = [(0.0, next(order), self.root)]
        effort = 0
        while pending and len(found) < limit and effort < EFFORT:
            frame = heapq.heappop(pending)[2]
            if frame.name in names and (frame.depth or self._view in ("callers", "callees")):
                found.append(frame)
            effort += 10 + sum(map(len, frame.groups))
            for child in self.children(frame):
                effort += 10
                if any(on[n] for on, group in zip(leads, child.groups, strict=True) for n in group):
                    heapq.heappush(pending, (-child.width, next(order), child))
        return found

    def _leading_to(self, stacks: Stacks, names: Collection[str]) -> bytearray:
        """1 for each node that has one of the names, or has one in the rows below it."""
        wanted = [False, *(name in names for name in stacks.names[1:])]
        leads, parents = bytearray(map(wanted.__getitem__, stacks.functions)), stacks.parents
        if self._view in ("top-down", "callees"):
            for node in range(len(parents) - 1, ROOT, -1):
                leads[parents[node]] |= leads[node]
        else:
            for node in range(1, len(parents)):
                leads[node] |= leads[parents[node]]
        return leads


@dataclass
class VisibleFrames:
    root: FlameFrame
    frames: list[FlameFrame]
    rows: int = 0  # how far down the frames that were reached go
    deeper: bool = False  # frames wide enough to see go on below the window
    whole: bool = True  # nothing at all was left out
