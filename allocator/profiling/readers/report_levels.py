"""`perf report --hierarchy`, which gives each sort key a line, indented under the key before it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from allocator.errors import InputError, Problem
from allocator.profiling.readers.report_rows import (
    MARK,
    LevelLine,
    ReportRow,
    ReportSection,
    module_name,
)
from allocator.profiling.stacks import NOT_SHOWN

ROUNDING = 0.005  # perf prints shares to two places


@dataclass
class LevelNode:
    entry: LevelLine
    cells: list[tuple[str, str]]  # the title and text of its own cells, after those above it
    is_innermost: bool
    below: list["LevelNode"] = field(default_factory=list)


def rows_of_levels(section: ReportSection) -> list[ReportRow]:
    """A row for each innermost entry, and one for what each other entry does not break down."""
    return [row for node in _nest(section.entries, section.levels) for row in _rows(node)]


def _nest(entries: list[LevelLine], levels: list[list[str]]) -> list[LevelNode]:
    outermost: list[LevelNode] = []
    path: list[LevelNode] = []
    room = 100.5
    for entry in entries:
        # Levels are three columns apart. One column is only the extra digit of 100.00%.
        while path and entry.column <= path[-1].entry.column + 1:
            path.pop()
        if not path:
            room -= entry.shares[0] - ROUNDING
        has_symbol = any(map(MARK.search, entry.cells))
        if room < 0 or len(path) == len(levels) or has_symbol != ("Symbol" in levels[len(path)]):
            raise _misplaced(entry)
        above = path[-1].cells if path else []
        cells = zip(levels[len(path)], entry.cells, strict=False)
        node = LevelNode(entry, [*above, *cells], is_innermost=len(path) == len(levels) - 1)
        (path[-1].below if path else outermost).append(node)
        path.append(node)
    return outermost


def _misplaced(entry: LevelLine) -> InputError:
    message = (
        "This `perf report --hierarchy` has lost its indentation or some lines, so this row's "
        "level cannot be told. Use the report as perf printed it, or leave out --hierarchy."
    )
    return InputError(Problem(message, line=entry.line))


def _rows(node: LevelNode) -> Iterator[ReportRow]:
    if node.is_innermost:
        row = _row(node.entry.shares, node.cells)
        row.tree = node.entry.tree
        yield row
        return
    for below in node.below:
        yield from _rows(below)
    shown = [below.entry.shares for below in node.below]
    rest = [share - sum(parts) for share, *parts in zip(node.entry.shares, *shown, strict=False)]
    if max(rest) > ROUNDING * (len(shown) + 1):
        yield _row([max(share, 0.0) for share in rest], [*node.cells, ("", NOT_SHOWN)])


def _row(shares: list[float], cells: list[tuple[str, str]]) -> ReportRow:
    """The symbol is the innermost frame, wherever it comes among the levels."""
    named = dict(cells)
    if mark := MARK.match(named.get("Symbol", "")):
        outer = tuple(text for title, text in cells if title not in ("Symbol", ""))
        module = module_name(mark, named.get("Shared Object", ""))
        return ReportRow(shares, outer, module, named["Symbol"][mark.end() :])
    *others, last = (text for _, text in cells)
    return ReportRow(shares, tuple(others), "", last, is_function=False)
