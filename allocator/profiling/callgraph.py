"""Call graphs: costs summed from stacks, and calls counted by cProfile."""

import cProfile
import marshal
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from types import CodeType
from typing import Self, TypeVar

from allocator.profiling.names import code_name, is_comprehension, split_name
from allocator.profiling.stacks import ROOT, Stacks

Key = TypeVar("Key")


@dataclass(slots=True)
class Calls:
    """The calls of a function, or those from one caller. Recursive ones count once in `total`."""

    count: int = 0  # 0 where calls were not counted
    recursive: int = 0  # how many of them began inside another
    own: float = 0.0
    total: float = 0.0


@dataclass
class CallGraph:
    functions: dict[str, Calls] = field(default_factory=dict)
    edges: dict[tuple[str, str], Calls] = field(default_factory=dict)  # by (caller, callee)
    lines: dict[str, int] = field(default_factory=dict)

    @property
    def total(self) -> float:
        return sum(calls.own for calls in self.functions.values())

    def with_counts(self, counted: "CallGraph") -> "CallGraph":
        """These costs, with the counts of a cProfile pass. What only that pass saw costs nothing.

        cProfile's own times are left behind, as it slows short functions many times over.
        """
        return CallGraph(
            _with_counts(self.functions, counted.functions),
            _with_counts(self.edges, counted.edges),
            counted.lines,
        )

    def pruned(
        self, threshold: float, focus: str | None = None, keep: str | None = None, limit: int = 120
    ) -> "CallGraph":
        """The costliest functions that take at least `threshold` of the whole, and their calls.

        With a focus, the whole is that function's total, and only what it calls or is called by,
        however indirectly, is kept. `keep` is there whatever it costs, with a way to it.
        """
        if focus in self.functions:
            floor = threshold * self.functions[focus].total
            costly = [edge for edge, calls in self.edges.items() if calls.total >= floor]
            above, below = _distances(focus, map(reversed, costly)), _distances(focus, costly)
            # Nearest first, so that a limit never cuts the focus off from what is kept.
            distance = above | below
            names = sorted(distance, key=lambda n: (distance[n], -self.functions[n].total))
        else:
            floor = threshold * self.total
            names = [name for name, calls in self.functions.items() if calls.total >= floor]
            names.sort(key=lambda name: -self.functions[name].total)
        functions = {name: self.functions[name] for name in names[:limit]}
        while keep in self.functions and keep not in functions and len(functions) < limit + 20:
            functions[keep] = self.functions[keep]
            keep = next(iter(self.callers(keep)), None)
        return CallGraph(functions, self._edges_among(functions, floor / 5, 3 * limit))

    def callers(self, name: str) -> dict[str, Calls]:
        """The calls of a function from each of its callers, costliest first."""
        return _costliest_first({a: calls for (a, b), calls in self.edges.items() if b == name})

    def callees(self, name: str) -> dict[str, Calls]:
        return _costliest_first({b: calls for (a, b), calls in self.edges.items() if a == name})

    def _edges_among(
        self, names: dict[str, Calls], floor: float, limit: int
    ) -> dict[tuple[str, str], Calls]:
        """Costly edges, with every function's costliest caller and its recursion however cheap.

        A caller with under a thousandth of a function's cost is left out even so.
        """
        inside = [edge for edge in self.edges if edge[0] in names and edge[1] in names]
        inside.sort(key=lambda edge: -self.edges[edge].total)
        kept = [edge for edge in inside[:limit] if self.edges[edge].total >= floor]
        costliest = {edge[1]: edge for edge in reversed(inside) if edge[0] != edge[1]}
        for callee, edge in costliest.items():
            if self.edges[edge].total >= names[callee].total / 1000:
                kept.append(edge)
        kept += [edge for edge in inside if edge[0] == edge[1]]
        return {edge: self.edges[edge] for edge in kept}


def _with_counts(costs: dict[Key, Calls], counted: dict[Key, Calls]) -> dict[Key, Calls]:
    return costs | {
        key: replace(costs.get(key, Calls()), count=calls.count, recursive=calls.recursive)
        for key, calls in counted.items()
    }


def _distances(start: str, steps: Iterable[Iterable[str]]) -> dict[str, int]:
    """How many steps from `start` each function is. A step is a pair: from, and to."""
    neighbours = defaultdict(list)
    for source, target in steps:
        neighbours[source].append(target)
    distance, queue = {start: 0}, [start]
    for name in queue:
        for other in neighbours[name]:
            if other not in distance:
                distance[other] = distance[name] + 1
                queue.append(other)
    return distance


def _costliest_first(calls: dict[str, Calls]) -> dict[str, Calls]:
    return dict(sorted(calls.items(), key=lambda item: -item[1].total))


class CallCounter:
    """Counts every call, with its CPU time, inside `with`, which may be entered many times."""

    def __init__(self) -> None:
        self._profiler = cProfile.Profile(time.thread_time_ns, 1e-9)

    def __enter__(self) -> Self:
        self._profiler.enable()
        return self

    def __exit__(self, *exception: object) -> None:
        self._profiler.disable()

    def graph(self) -> CallGraph:
        """Named as the sampler names its frames, with comprehensions inside their functions."""
        functions: defaultdict[str, Calls] = defaultdict(Calls)
        edges: defaultdict[tuple[str, str], Calls] = defaultdict(Calls)
        lines = {}
        entries = [entry for entry in self._profiler.getstats() if not _is_counter(entry.code)]
        for entry in entries:
            name = _name(entry.code)
            functions[name].own += entry.inlinetime
            if not _is_inline(entry.code):
                _count(functions[name], entry.callcount, entry.reccallcount, entry.totaltime)
                lines[name] = getattr(entry.code, "co_firstlineno", 0)
            for call in entry.calls or ():
                if not _is_inline(call.code) and not _is_counter(call.code):
                    edge = edges[name, _name(call.code)]
                    edge.own += call.inlinetime
                    _count(edge, call.callcount, call.reccallcount, call.totaltime)
        for calls in functions.values():
            calls.total = max(calls.total, calls.own)
        return CallGraph(dict(functions), dict(edges), lines)


def _count(calls: Calls, count: int, recursive: int, total: float) -> None:
    calls.count += count
    calls.recursive += recursive
    calls.total += total


def _name(code: CodeType | str) -> str:
    return code if isinstance(code, str) else code_name(code)


def _is_inline(code: CodeType | str) -> bool:
    return not isinstance(code, str) and is_comprehension(code)


def _is_counter(code: CodeType | str) -> bool:
    return "_lsprof" in code if isinstance(code, str) else code is CallCounter.__exit__.__code__


def graph_of(stacks: Stacks) -> CallGraph:
    """The call graph that stacks imply: it has costs, but no counts."""
    names, scale = stacks.names, stacks.scale
    callers = map(stacks.functions.__getitem__, stacks.parents)
    numbers: defaultdict[tuple[int, int], int] = defaultdict(count().__next__)
    edge_of_node = [numbers[edge] for edge in zip(callers, stacks.functions, strict=True)]
    edges = zip(numbers, *stacks.group_weights(edge_of_node, len(numbers)), strict=True)
    functions = zip(names, *stacks.function_weights, strict=True)
    next(functions)  # the root is no function
    return CallGraph(
        {name: Calls(0, 0, own * scale, total * scale) for name, own, total in functions},
        {
            (names[caller], names[callee]): Calls(0, 0, own * scale, total * scale)
            for (caller, callee), own, total in edges
            if caller != ROOT
        },
    )


def to_pstats(graph: CallGraph) -> bytes:
    """The file that `pstats.Stats`, SnakeViz and gprof2dot open."""

    def key(name: str) -> tuple[str, int, str]:
        function, file = split_name(name)
        return file or "~", graph.lines.get(name, 0), function

    callers: dict[str, dict[object, object]] = {name: {} for name in graph.functions}
    for (caller, callee), c in graph.edges.items():
        callers[callee][key(caller)] = (c.count, c.count - c.recursive, c.own, c.total)
    return marshal.dumps(
        {
            key(name): (c.count - c.recursive, c.count, c.own, c.total, callers[name])
            for name, c in graph.functions.items()
        }
    )
