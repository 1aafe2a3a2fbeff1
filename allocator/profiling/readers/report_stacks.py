"""The stacks that the rows and trees of a `perf report` stand for.

A report does not say which way its trees run, or what their percentages are of, so both are worked
out from the figures. Each row's own share is then spread over its callers.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from allocator.profiling.readers.call_trees import INLINED, with_prefixes
from allocator.profiling.readers.report_rows import ReportRow, ReportSection

GAP = "[calls not shown]"
_ADDRESS = re.compile(r"0x[0-9a-f]+|0+")

Chain = tuple[list[str], float]


class RowStack(NamedTuple):
    """Frames from the outermost in, their share of the whole, and the row that showed them."""

    row: ReportRow
    frames: list[str]
    weight: float


class EventReport:
    """One event's rows, with what their trees turn out to mean."""

    def __init__(self, section: ReportSection, event: int) -> None:
        self.rows = section.rows
        self.has_levels = bool(section.levels)
        own, total = section.cost_columns
        self.has_children = own != total
        # In a group, each column has a share for every event, and the trees belong to the first.
        self._own_place = own * len(section.events) + event
        self._total_place = total * len(section.events) + event
        self._owns_trees = event == 0
        self.drawn = [row for row in self.rows if self._owns_trees and _has_tree(row)]
        for row in self.drawn:
            row.tree.separate_flat_chains(self.total(row))
        self.scale = self._find_scale()
        self.callers_first = self._runs_from_callers()
        self.lacks_first_frames = self.callers_first and section.titles[:1] == ["Symbol"]
        if self.lacks_first_frames:
            self._restore_first_frames()

    def own(self, row: ReportRow) -> float:
        return row.shares[self._own_place] if self._own_place < len(row.shares) else 0.0

    def total(self, row: ReportRow) -> float:
        return row.shares[self._total_place] if self._total_place < len(row.shares) else 0.0

    def _find_scale(self) -> float | None:
        """What percentage of the whole a value of 1 is. None if values are of the parent."""
        if counted := [row for row in self.drawn if row.tree.counted and row.tree.root.taken]:
            # A row's branches come to all of it at most, so the fullest row gives the true scale.
            return min((self.total(row) + 0.005) / row.tree.root.taken for row in counted)
        return None if any(row.tree.overflows(self.total(row)) for row in self.drawn) else 1.0

    def _chains(self, row: ReportRow, whole: float) -> list[Chain]:
        root, scale = row.tree.root, self.scale
        if row.tree.counted and root.taken and not root.frames:
            scale = whole / root.taken  # samples may have unlike periods in different rows
        return list(row.tree.chains(whole, scale)) if self._owns_trees else [([], whole)]

    def _runs_from_callers(self) -> bool:
        leading = ending = 0.0
        for row in self.drawn:
            for frames, weight in self._chains(row, self.total(row)):
                if len(frames) < 2:
                    continue
                if not _starts_at(row, frames):
                    ending += weight * _starts_at(row, frames[::-1])
                elif 2 * self.own(row) > self.total(row):
                    leading += weight
        return ending > leading or (self.has_children and not leading)

    def _restore_first_frames(self) -> None:
        """Sorted by symbol, perf leaves out the first frame of a tree that has only one root."""
        roots = [(row, row.tree.root) for row in self.drawn]
        callers = {
            root.frames[0]: row.symbol
            for row, root in roots
            if root.frames and not self.own(row) and root.frames[0] != row.symbol
        }
        whole = (b.frames for _, root in roots if not root.frames for b in root.branches)
        callers |= {frames[1]: frames[0] for frames in whole if len(frames) > 1}
        for row, root in roots:
            if not self.own(row) and self.has_children:
                root.frames[:0] = [row.symbol] * (root.frames[:1] != [row.symbol])
            elif root.frames and root.frames[0] in callers:
                root.frames.insert(0, callers[root.frames[0]])

    @property
    def is_cut_off(self) -> bool:
        """Sorted by cost with callees, the top of a report has trees but not all the own costs."""
        own = sum(map(self.own, self.rows))
        top = max(map(self.total, self.drawn), default=0)
        return self.has_children and own < 0.95 * top and self.total(self.rows[-1]) > 0.01

    def stacks(self) -> list[RowStack]:
        if self.is_cut_off and self.callers_first:
            return list(self._within_own_costs(list(self._from_callees())))
        if self.has_children and not self.callers_first:
            return list(self._within_own_costs(self._from_totals()))
        chains_of = self._outer_first if self.callers_first else self._inner_first
        return [
            RowStack(row, frames if row.is_function else frames[:-1] or frames, weight)
            for row in self.rows
            if self.own(row) or not self.has_children
            for frames, weight in chains_of(row) or [([row.symbol], 0.0)]
        ]

    def _inner_first(self, row: ReportRow) -> list[Chain]:
        return [
            (frames[::-1] if _starts_at(row, frames) else [*frames[::-1], row.symbol], weight)
            for frames, weight in self._chains(row, self.total(row))
        ]

    def _outer_first(self, row: ReportRow) -> list[Chain]:
        """With children, the chains that start at the symbol are its callees, not its own cost."""
        own, root = self.own(row), row.tree.root.frames
        rest = [GAP, row.symbol] if row.is_function else [row.symbol]
        chains = [
            (frames if _starts_at(row, frames[::-1]) else [*frames, *rest], weight)
            for frames, weight in self._chains(row, own if root else self.total(row))
            if frames and not (self.has_children and _is(frames[0], row))
        ]
        placed = sum(weight for _, weight in chains)
        if placed and placed > own - 0.005 * (len(chains) + 1):  # to within perf's rounding
            return [(frames, weight * own / placed) for frames, weight in chains]
        return [*chains, ([row.symbol], own - placed)] if own - placed > 1e-9 else chains

    def _from_totals(self) -> list[RowStack]:
        """Each row's chains hold its callees' cost too, so what their rows show is taken off."""
        rows = [row for row in self.rows if self.own(row) or not row.symbol.endswith(INLINED)]
        found = [RowStack(row, *chain) for row in rows for chain in self._inner_first(row)]
        left = [each.weight for each in found]
        for place, callers in with_prefixes([[*each.row.outer, *each.frames] for each in found]):
            others = (each for each in reversed(callers) if found[each].row is not found[place].row)
            if (caller := next(others, None)) is not None:
                left[caller] -= found[place].weight
        return [
            each._replace(weight=max(weight, each.weight * 1e-9))
            for each, weight in zip(found, left, strict=True)
        ]

    def _from_callees(self) -> Iterator[RowStack]:
        """The trees of the outermost rows, which hold all the rows below them."""
        seen: set[tuple[tuple[str, ...], str]] = set()
        room = 100.5
        for row in sorted(self.drawn, key=self.total, reverse=True):
            chains = [
                (frames if frames and _is(frames[0], row) else [row.symbol], weight)
                for frames, weight in self._chains(row, self.total(row))
            ]
            inside = {(row.outer, frame) for frames, _ in chains for frame in frames}
            if (row.outer, row.symbol) not in seen and self.total(row) <= room:
                room -= self.total(row)
                yield from (RowStack(row, *chain) for chain in chains)
            seen |= inside

    def _within_own_costs(self, found: list[RowStack]) -> Iterator[RowStack]:
        """Gives each function the own cost that its row states. Any more is in omitted callees."""
        stated: defaultdict[object, float] = defaultdict(float)
        placed: defaultdict[object, float] = defaultdict(float)
        for row in self.rows:
            stated[row.outer, row.symbol] += self.own(row)
        functions = [(row.outer, _innermost_function(frames)) for row, frames, _ in found]
        for function, each in zip(functions, found, strict=True):
            placed[function] += each.weight
        cut_off = self.is_cut_off
        for function, (row, frames, weight) in zip(functions, found, strict=True):
            part = stated[function] / (placed[function] or 1) if function in stated else 1
            own = weight * (min(part, 1) if self.callers_first else part)
            if own > 1e-6:
                yield RowStack(row, frames, own)
            if cut_off and weight - own > 0.02:
                yield RowStack(row, [*frames, GAP], weight - own)

    def notes(self) -> list[str]:
        if self.has_levels and not self.drawn:
            return ["The frames are the report's levels. It does not say what called a function."]
        if not self.drawn:
            return ["This is a flat report: it names functions, but not their callers."]
        notes = ["A report leaves small branches out. `perf script` keeps every stack whole."]
        if self.has_levels:
            notes.append("The outermost frames are the report's levels, and not callers.")
        if not self.callers_first:
            notes.append("Its trees run from callee to caller, as the bottom-up view does.")
        if self.is_cut_off:
            notes.append("The report is cut off. A function with no row may include its callees.")
        if self.lacks_first_frames:
            notes.append("Sorted by symbol, perf may leave out a stack's outermost frame.")
        if self.scale is None:
            notes.append("Its percentages are of the parent, which hides cost inside a recursion.")
        if any(row.tree.guessed for row in self.drawn):
            notes.append("The indentation is lost, so branches were placed by their percentages.")
        return notes


def _has_tree(row: ReportRow) -> bool:
    return bool(row.tree.root.frames or row.tree.root.branches)


def _innermost_function(frames: list[str]) -> str:
    """Code that was inlined into a function counts towards that function's row."""
    return next((frame for frame in reversed(frames) if not frame.endswith(INLINED)), frames[-1])


def _starts_at(row: ReportRow, frames: list[str]) -> bool:
    """Whether a chain starts at the row's function, or at code that was inlined into it."""
    return bool(frames) and (_is(frames[0], row) or _is(_innermost_function(frames[::-1]), row))


def _is(frame: str, row: ReportRow) -> bool:
    """Trees may add to a name, and print an address differently from its row."""
    if _ADDRESS.fullmatch(frame):
        return _ADDRESS.fullmatch(row.symbol) is not None
    return frame == row.symbol or frame.startswith(f"{row.symbol} ")


def without_doubled_frames(found: list[RowStack]) -> list[RowStack]:
    """When perf resolves inlining, it prints some innermost frames twice. That is no recursion."""
    if not any(frame.endswith(INLINED) for each in found for frame in each.frames):
        return found
    repeats = (Counter(each.frames[:-1]) for each in found)
    recursive = {name for counts in repeats for name, count in counts.items() if count > 1}
    for _, frames, _ in found:
        if len(frames) > 1 and frames[-1] == frames[-2] and frames[-1] not in recursive:
            frames.pop()
    return found
