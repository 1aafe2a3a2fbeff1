"""Where the boxes and arrows of a call graph go: callers above, callees below."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from operator import add, sub
from statistics import fmean
from typing import NamedTuple

from fast_sugiyama import from_edges

from allocator.profiling.callgraph import CallGraph

Point = tuple[float, float]
Node = int  # a box if negative, and otherwise a bend that the library put in an arrow
Segment = tuple[Node, Node]
SWEEPS = 12
SLACK = 0.3
LONE_BOXES_A_ROW = 5


class Layout(NamedTuple):
    """In columns and rows, each with room for one box."""

    places: dict[str, Point]
    bends: dict[tuple[str, str], list[Point]]  # where an arrow crosses the rows between its ends


def lay_out(graph: CallGraph) -> Layout:
    # The library keeps nodes in a set, where names would be in another order in each process.
    ids = {name: -number for number, name in enumerate(graph.functions, 1)}
    names = {number: name for name, number in ids.items()}
    links = [(ids[caller], ids[callee]) for caller, callee in _downward(graph)]
    parts = from_edges(links, dummy_size=0.01) if links else []
    layout = Layout({}, {})
    left = 0.0
    for positions, _, _, edges in parts:
        segments = [(int(source), int(target)) for source, target in edges or []]
        points = _points([(int(node), at) for node, at in positions], segments, left)
        layout.places.update({names[node]: at for node, at in points.items() if node in names})
        for source, bends, target in _arrows(segments):
            layout.bends[names[source], names[target]] = [points[bend] for bend in bends]
            layout.bends[names[target], names[source]] = [points[bend] for bend in bends[::-1]]
        left = max(x for x, _ in points.values()) + 1
    alone = [name for name in graph.functions if name not in layout.places]
    for index, name in enumerate(alone):
        row, column = divmod(index, LONE_BOXES_A_ROW)
        layout.places[name] = (left + column, row)
    return layout


def _points(
    positions: Sequence[tuple[Node, Point]], segments: Sequence[Segment], left: float
) -> dict[Node, Point]:
    """One connected part, in the library's rows and order, with `left` as its first column."""
    levels = sorted({y for _, (_, y) in positions}, reverse=True)
    rows: list[list[Node]] = [[] for _ in levels]
    for node, (_, y) in sorted(positions, key=lambda position: position[1]):
        rows[levels.index(y)].append(node)
    columns = _drawn_together(rows, segments)
    shift = left - min(columns.values())
    return {node: (columns[node] + shift, y) for y, row in enumerate(rows) for node in row}


def _arrows(segments: Sequence[Segment]) -> Iterator[tuple[Node, list[Node], Node]]:
    """Each arrow's first box, its bends, and its last box."""
    onward = {source: target for source, target in segments if source >= 0}
    for source, target in segments:
        if source < 0:
            bends = []
            while target >= 0:
                bends.append(target)
                target = onward[target]
            yield source, bends, target


def _drawn_together(rows: list[list[Node]], segments: Iterable[Segment]) -> dict[Node, float]:
    """Columns that keep each row's order and make the arrows short.

    The library's own are several screens wide, since it keeps arrows straight at any cost.
    """
    neighbours = defaultdict(list)
    for source, target in segments:
        neighbours[source].append(target)
        neighbours[target].append(source)
    columns: defaultdict[Node, float] = defaultdict(float)

    def pull(node: Node) -> float:
        """The nearest neighbours pull hardest, which makes a chain of calls straight."""
        others = [columns[other] for other in neighbours[node]]
        return fmean(others, [1 / (SLACK + abs(other - columns[node])) for other in others])

    for row in [*rows, *reversed(rows)] * SWEEPS:
        half_widths = [0.5 if node < 0 else 0.08 for node in row]
        packed = [0, *accumulate(map(sum, pairwise(half_widths)))]
        shifts = _nearest_rising(map(sub, map(pull, row), packed))
        columns.update(zip(row, map(add, packed, shifts), strict=True))
    return columns


def _nearest_rising(values: Iterable[float]) -> list[float]:
    """The closest sequence that never falls: neighbours that are out of order share their mean."""
    runs: list[tuple[float, int]] = []
    for total in values:
        length = 1
        while runs and runs[-1][0] / runs[-1][1] > total / length:
            earlier, count = runs.pop()
            total, length = total + earlier, length + count
        runs.append((total, length))
    return [total / length for total, length in runs for _ in range(length)]


def _downward(graph: CallGraph) -> list[tuple[str, str]]:
    """The calls, with those that close a cycle turned round, so that the first caller is on top."""
    callees = defaultdict(list)
    for caller, callee in graph.edges:
        callees[caller].append(callee)
    called = {callee for caller, callee in graph.edges if caller != callee}
    finished: dict[str, int] = {}
    seen = set()
    for root in sorted(graph.functions, key=called.__contains__):
        path = [] if root in seen else [root]
        seen.add(root)
        while path:
            fresh = next((name for name in callees[path[-1]] if name not in seen), None)
            if fresh is None:
                finished[path.pop()] = len(finished)
            else:
                seen.add(fresh)
                path.append(fresh)
    pairs = ((a, b) if finished[a] > finished[b] else (b, a) for a, b in graph.edges if a != b)
    return list(dict.fromkeys(pairs))
