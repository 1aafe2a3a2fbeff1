"""`perf report --stdio`, flat or with call trees, as stacks.

A report does not say which way its trees run, or what their percentages are of, so both are worked
out from the figures. Each row's own share is then spread over its callers. Weights are percentages.
"""

import re
from collections.abc import Iterator

from allocator.errors import InputError
from allocator.formats import Evidence, Purpose, reader
from allocator.profiling.readers.events import check_profile_count, perf_unit
from allocator.profiling.readers.report_levels import rows_of_levels
from allocator.profiling.readers.report_rows import Row, Section, read_sections
from allocator.profiling.stacks import Stacks

__all__ = ["read", "recognises"]

GAP = "[calls not shown]"
_ADDRESS = re.compile(r"0x[0-9a-f]+|0+")

Chain = tuple[list[str], float]


def recognises(head: str) -> bool:
    return "%" in head and bool(read_sections(head))


@reader(
    "the output of `perf report`",
    Purpose.PROFILE,
    Evidence.SYNTAX,
    lambda file: recognises(file.start),
)
def read(text: str) -> list[Stacks]:
    sections = read_sections(text)
    check_profile_count(sum(len(section.events) for section in sections))
    profiles = []
    for section in sections:
        if "Baseline" in section.costs:
            raise InputError(
                "This is the output of `perf diff`, which is not a profile. Open `perf script` or "
                "`perf report --stdio` of each recording, and compare the two here."
            )
        if section.levels:
            section.rows = rows_of_levels(section)
        profiles += [_collect(section, event) for event in range(len(section.events))]
    return profiles


def _collect(section: Section, event: int) -> Stacks:
    stacks = Stacks(section.events[event], "percent", format="perf report")
    # A group's header adds its events up, which says nothing about any one of them.
    if len(section.events) == 1:
        _describe(stacks, section)
    report = Report(section, event)
    for row, frames, weight in report.stacks():
        stacks.add([*row.outer, *frames], weight)
        if row.module:
            stacks.modules[row.symbol] = row.module
    covered = sum(stacks.weights)
    if covered < 99.5:
        stacks.notes.append(f"The report accounts for {covered:.2f}% of what was recorded.")
    elif covered > 110:
        stacks.notes.append(
            f"The rows add up to {covered:.0f}%: they include their callees, or come from several "
            "reports. Use `perf report --stdio --no-children`, one report to a file."
        )
    stacks.notes += report.notes()
    return stacks


def _describe(stacks: Stacks, section: Section) -> None:
    if section.event_count:
        stacks.unit, per_event = perf_unit(stacks.event)
        stacks.scale = per_event * section.event_count / 100
    if section.samples.isdigit() and len(section.samples) < 20:
        stacks.samples = int(section.samples)
    elif section.samples:
        stacks.notes.append(f"perf gives the sample count only as {section.samples}.")


class Report:
    """One event's rows, with what their trees turn out to mean."""

    def __init__(self, section: Section, event: int) -> None:
        self.rows = section.rows
        self.has_levels = bool(section.levels)
        own, total = section.cost_columns
        self.has_children = own != total
        # In a group, each column has a share for every event, and the trees belong to the first.
        self._own_place = own * len(section.events) + event
        self._total_place = total * len(section.events) + event
        self._owns_trees = event == 0
        self.drawn = [row for row in self.rows if self._owns_trees and _has_tree(row)]
        self.scale = self._find_scale()
        self.callers_first = self._runs_from_callers()

    def own(self, row: Row) -> float:
        return row.shares[self._own_place] if self._own_place < len(row.shares) else 0.0

    def total(self, row: Row) -> float:
        return row.shares[self._total_place] if self._total_place < len(row.shares) else 0.0

    def _find_scale(self) -> float | None:
        if counted := [row for row in self.drawn if row.tree.counted and row.tree.root.taken]:
            largest = max(counted, key=self.total)
            return self.total(largest) / largest.tree.root.taken
        return None if any(row.tree.overflows(self.total(row)) for row in self.drawn) else 1.0

    def _chains(self, row: Row, whole: float) -> list[Chain]:
        return list(row.tree.chains(whole, self.scale)) if self._owns_trees else [([], whole)]

    def _runs_from_callers(self) -> bool:
        leading = ending = 0.0
        for row in self.drawn:
            for frames, weight in self._chains(row, self.total(row)):
                if len(frames) < 2:
                    continue
                if not _is(frames[0], row):
                    ending += weight * _is(frames[-1], row)
                elif 2 * self.own(row) > self.total(row):
                    leading += weight
        return ending > leading or (self.has_children and not leading)

    @property
    def is_cut_off(self) -> bool:
        """Sorted by cost with callees, the top of a report has trees but hardly any own cost."""
        own = sum(map(self.own, self.rows))
        top = max(map(self.total, self.drawn), default=0)
        return self.has_children and self.callers_first and own < 0.7 * top

    def stacks(self) -> Iterator[tuple[Row, list[str], float]]:
        if self.is_cut_off:
            yield from self._from_callees()
            return
        for row in self.rows:
            if not self.own(row) and self.has_children:
                continue
            chains = self._outer_first(row) if self.callers_first else self._inner_first(row)
            for frames, weight in chains or [([row.symbol], 0.0)]:
                yield row, frames if row.is_function else frames[:-1] or frames, weight

    def _inner_first(self, row: Row) -> list[Chain]:
        part = self.own(row) / (self.total(row) or 1)
        chains = []
        for frames, weight in self._chains(row, self.total(row)):
            callers = frames[1:] if frames and _is(frames[0], row) else frames
            chains.append(([*reversed(callers), row.symbol], weight * part))
        return chains

    def _outer_first(self, row: Row) -> list[Chain]:
        """With children, the chains that start at the symbol are its callees, not its own cost."""
        own, root = self.own(row), row.tree.root.frames
        chains = []
        for frames, weight in self._chains(row, own if root else self.total(row)):
            if frames and not (self.has_children and _is(frames[0], row)):
                gap = [GAP] if row.is_function else []
                callers = frames[:-1] if _is(frames[-1], row) else [*frames, *gap]
                chains.append(([*callers, row.symbol], weight))
        placed = sum(weight for _, weight in chains)
        if placed > own:
            return [(frames, weight * own / placed) for frames, weight in chains]
        return [*chains, ([row.symbol], own - placed)] if own - placed > 1e-9 else chains

    def _from_callees(self) -> Iterator[tuple[Row, list[str], float]]:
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
                yield from ((row, frames, weight) for frames, weight in chains)
            seen |= inside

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
            notes.append("The report is cut off, so own costs include callees that it omits.")
        elif self.has_children and not self.callers_first:
            notes.append("Own costs are split among callers in proportion to total costs.")
        if any(row.tree.guessed for row in self.drawn):
            notes.append("The indentation is lost, so branches were placed by their percentages.")
        return notes


def _has_tree(row: Row) -> bool:
    return bool(row.tree.root.frames or row.tree.root.branches)


def _is(frame: str, row: Row) -> bool:
    """Trees may add a source line to a name, and print an address differently from its row."""
    if _ADDRESS.fullmatch(frame):
        return _ADDRESS.fullmatch(row.symbol) is not None
    return frame == row.symbol or frame.startswith(f"{row.symbol} ")
