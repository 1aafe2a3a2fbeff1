"""The one model that every sampler and reader fills: weighted call stacks, kept as a tree."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from allocator.errors import InputError
from allocator.limits import MAX_PROFILE_FRAMES, MAX_STACK_DEPTH

ROOT = 0
# Alone, this stands for cost that a partial file leaves out. It is the root's own weight.
NOT_SHOWN = "[rows not shown]"


class Weights(NamedTuple):
    """For each group of nodes: its own weight, and that with all below it, counted once."""

    own: list[float]
    total: list[float]


@dataclass(eq=False)
class Stacks:
    """The stacks of one event, with what each one cost.

    A node is one call path. Nodes are numbered so that a parent comes before its children, which
    turns every roll-up into one loop, whatever the depth. Memory grows with distinct paths, not
    with samples. The roll-ups are cached until the next `add`.
    """

    event: str = ""
    unit: str = "samples"
    scale: float = 1.0  # how many of `unit` one weight is worth
    samples: int | None = None  # None where the source does not say
    format: str = ""
    notes: list[str] = field(default_factory=list)
    modules: dict[str, str] = field(default_factory=dict, repr=False)  # a name's library, if known
    names: list[str] = field(default_factory=lambda: ["all"], repr=False)
    # One entry a node: its parent, its function (an index into `names`), and its own weight.
    parents: "array[int]" = field(default_factory=lambda: array("i", [ROOT]), repr=False)
    functions: "array[int]" = field(default_factory=lambda: array("i", [0]), repr=False)
    weights: "array[float]" = field(default_factory=lambda: array("d", [0]), repr=False)

    def __post_init__(self) -> None:
        self._last_stack: Sequence[str] = ()
        self._last_nodes = [ROOT]

    def add(self, stack: Sequence[str], weight: float) -> None:
        """Count `weight` against a stack, outermost frame first."""
        check_depth(len(stack))
        if len(stack) == 1 and stack[0] == NOT_SHOWN:
            stack = ()
        # Neighbouring stacks share most of their frames, so only the rest is looked up.
        differences = compress(count(), map(ne, stack, self._last_stack))
        shared = next(differences, min(len(stack), len(self._last_stack)))
        nodes = self._last_nodes
        del nodes[shared + 1 :]
        for name in stack[shared:]:
            nodes.append(self.child(nodes[-1], name))
        self.weights[nodes[-1]] += weight
        self._last_stack = tuple(stack)
        for roll_up in ("subtotals", "depths", "_links", "outermost", "function_weights"):
            self.__dict__.pop(roll_up, None)

    def child(self, parent: int, name: str) -> int:
        """The node for a call of `name` from `parent`, made if it is new."""
        function = self._function_ids.get(name)
        if function is None:
            function = self._function_ids[name] = len(self.names)
            self.names.append(name)
        edge = parent * MAX_PROFILE_FRAMES + function
        node = self._edges.get(edge)
        if node is None:
            node = self._edges[edge] = len(self.parents)
            if node >= MAX_PROFILE_FRAMES:
                raise InputError(f"a profile may have at most {MAX_PROFILE_FRAMES:,} call paths")
            self.parents.append(parent)
            self.functions.append(function)
            self.weights.append(0)
        return node

    @cached_property
    def _function_ids(self) -> dict[str, int]:
        return {name: function for function, name in enumerate(self.names) if function}

    @cached_property
    def _edges(self) -> dict[int, int]:
        """Nodes by parent and function, packed into one number to halve the memory."""
        parents, functions = self.parents, self.functions
        return {parents[n] * MAX_PROFILE_FRAMES + functions[n]: n for n in range(1, len(parents))}

    @property
    def total(self) -> float:
        """The cost of everything, in `unit`."""
        return self.subtotals[ROOT] * self.scale

    @cached_property
    def subtotals(self) -> "array[float]":
        """Each node's weight with that of all below it."""
        totals, parents = self.weights[:], self.parents
        for node in range(len(totals) - 1, ROOT, -1):
            totals[parents[node]] += totals[node]
        return totals

    @cached_property
    def depths(self) -> "array[int]":
        depths = array("i", [0])
        for parent in self.parents[1:]:
            depths.append(depths[parent] + 1)
        return depths

    @cached_property
    def _links(self) -> tuple["array[int]", "array[int]"]:
        """Each node's first child and next sibling, with ROOT for none."""
        parents = self.parents
        first = array("i", [ROOT]) * len(parents)
        following = first[:]
        for node in range(len(parents) - 1, ROOT, -1):
            following[node] = first[parents[node]]
            first[parents[node]] = node
        return first, following

    def children(self, parent: int) -> Iterator[int]:
        first, following = self._links
        node = first[parent]
        while node != ROOT:
            yield node
            node = following[node]

    @cached_property
    def outermost(self) -> bytearray:
        """1 for each node with no call of the same function above it: recursion counts once."""
        return self._outermost_of(self.functions, len(self.names))

    def _outermost_of(self, groups: Sequence[int], size: int) -> bytearray:
        """1 for each node with no node of its group above it. One walk, depth first."""
        first, following = self._links
        parents = self.parents
        outermost, is_open = bytearray(len(parents)), bytearray(size)
        node = first[ROOT]
        while node != ROOT:
            if not is_open[group := groups[node]]:
                is_open[group] = outermost[node] = 1
            successor = first[node]
            while successor == ROOT and node != ROOT:
                if outermost[node]:
                    is_open[groups[node]] = 0
                successor, node = following[node], parents[node]
            node = successor
        return outermost

    @cached_property
    def function_weights(self) -> Weights:
        return self._add_up(self.functions, len(self.names), self.outermost)

    def group_weights(self, groups: Sequence[int], size: int) -> Weights:
        """The weights of `size` groups, given the group of each node."""
        return self._add_up(groups, size, self._outermost_of(groups, size))

    def _add_up(self, groups: Sequence[int], size: int, outermost: bytearray) -> Weights:
        own, total = [0.0] * size, [0.0] * size
        for group, weight in compress(zip(groups, self.weights, strict=True), self.weights):
            own[group] += weight
        for group, weight in compress(zip(groups, self.subtotals, strict=True), outermost):
            total[group] += weight
        return Weights(own, total)

    def items(self) -> Iterator[tuple[tuple[str, ...], float]]:
        """Every distinct stack that has a weight, or that nothing else extends."""
        first, following = self._links
        path: list[str] = []
        pending = [(first[ROOT], 0)]
        while pending:
            node, depth = pending.pop()
            if node == ROOT:
                continue
            path[depth:] = [self.names[self.functions[node]]]
            if self.weights[node] or first[node] == ROOT:
                yield tuple(path), self.weights[node]
            pending += (following[node], depth), (first[node], depth + 1)
        if self.weights[ROOT]:
            yield (NOT_SHOWN,), self.weights[ROOT]


def check_depth(depth: int) -> None:
    if depth > MAX_STACK_DEPTH:
        raise InputError(f"a stack may be at most {MAX_STACK_DEPTH:,} frames deep")
