"""Immutable sets of integers, such as ports, kept as sorted spans."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator


class Ranges:
    """A set of integers.

    Invariant: `_edges` strictly increases, and alternates between the first member of a span and
    the first integer past it. So a number is a member when an odd count of edges is at or below it.

    Cost: combining sets of k and n spans takes 2k bisections and one copy. Nothing is re-sorted.
    """

    __slots__ = ("_edges",)

    def __init__(self, edges: tuple[int, ...] = ()) -> None:
        self._edges = edges

    @classmethod
    def of(cls, spans: Iterable[tuple[int, int]]) -> "Ranges":
        """The union of inclusive (begin, end) spans, given in any order."""
        edges: list[int] = []
        for begin, end in sorted(spans):
            if not edges or begin > edges[-1]:
                edges += (begin, end + 1)
            elif end >= edges[-1]:
                edges[-1] = end + 1
        return cls(tuple(edges))

    def spans(self) -> Iterator[tuple[int, int]]:
        """The inclusive (begin, end) spans, in order."""
        return ((begin, past - 1) for begin, past in self._half_open())

    @property
    def span_count(self) -> int:
        return len(self._edges) // 2

    @property
    def size(self) -> int:
        """How many integers are in the set."""
        return sum(self._edges[1::2]) - sum(self._edges[::2])

    def first(self, count: int) -> "Ranges":
        """The `count` lowest members, or all if there are fewer."""
        edges: list[int] = []
        for begin, past in self._half_open():
            if count <= 0:
                break
            edges += (begin, min(past, begin + count))
            count -= past - begin
        return Ranges(tuple(edges))

    def contains(self, other: "Ranges") -> bool:
        edges = self._edges
        if edges == other._edges:
            return True
        at = 0
        for begin, past in other._half_open():
            at = bisect_right(edges, begin, at)
            if not at & 1 or past > edges[at]:
                return False
        return True

    def __or__(self, other: "Ranges") -> "Ranges":
        if len(other._edges) > len(self._edges):
            return other._painted(self, member=True)
        return self._painted(other, member=True)

    def __sub__(self, other: "Ranges") -> "Ranges":
        return Ranges() if self._edges == other._edges else self._painted(other, member=False)

    def _painted(self, other: "Ranges", member: bool) -> "Ranges":
        """A copy in which every integer of `other` is a member, or none is."""
        edges, copied = self._edges, 0
        result: list[int] = []
        for begin, past in other._half_open():
            start = bisect_left(edges, begin, copied)
            result += edges[copied:start]
            copied = bisect_right(edges, past, start)
            # An edge is needed only where the paint differs from what lies beside it.
            if start & 1 != member:
                result.append(begin)
            if copied & 1 != member:
                result.append(past)
        result += edges[copied:]
        return Ranges(tuple(result))

    def _half_open(self) -> Iterator[tuple[int, int]]:
        edges = iter(self._edges)
        return zip(edges, edges)  # noqa: B905  (a keyword would double the cost of this call)

    def __bool__(self) -> bool:
        return bool(self._edges)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ranges) and self._edges == other._edges

    def __hash__(self) -> int:
        return hash(self._edges)

    def __str__(self) -> str:
        # One formatting call for all spans: an offer of fragmented ports has thousands.
        bounds = list(self._edges)
        bounds[1::2] = [past - 1 for past in bounds[1::2]]
        template = "%d-%d," * (len(bounds) // 2)
        return f"[{template[:-1] % tuple(bounds)}]"

    def __repr__(self) -> str:
        return f"Ranges({self})"
