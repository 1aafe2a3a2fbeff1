"""Attempts as they are stored: in blocks, with an array of numbers for each field.

So a million can be searched and sorted without making an object of each. A chunk is its array's
type code and then its little-endian bytes, in zlib's format.
"""

import math
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count, groupby, islice, repeat
from typing import Any

from allocator.simulation.history import Loader, pack, unpack
from allocator.simulation.job_log import Attempt

ATTEMPTS_IN_A_BLOCK = 32768
SECONDS = (
    *("duration", "arrival", "queued", "start", "stop"),
    *("wait", "lost_seconds", "recorded_wait"),
)
"""None is stored as NaN."""
CODED = ("framework", "role", "tasks", "resources", "priority", "fate", "evicted_by", "agents")
"""Stored as places in a list of the distinct values."""
COLUMNS = (*Attempt._fields, "agent_count")
"""`agents` runs on from one attempt to the next, and `agent_count` cuts it up."""


def store_attempts(attempts: Iterable[Attempt], chunks: dict[str, bytes]) -> int:
    """Adds to `chunks`, and returns the number of blocks."""
    codes: dict[str, dict[Any, int]] = {name: defaultdict(count().__next__) for name in CODED}
    rest, blocks = iter(attempts), 0
    while part := list(islice(rest, ATTEMPTS_IN_A_BLOCK)):
        block: dict[str, Any] = dict(zip(Attempt._fields, zip(*part, strict=True), strict=True))
        block["agent_count"] = list(map(len, block["agents"]))
        block["agents"] = chain.from_iterable(block["agents"])
        block["resources"] = (tuple(each.items()) for each in block["resources"])
        for name, values in block.items():
            if name in SECONDS:
                column: array[Any] = array("d", [math.nan if v is None else v for v in values])
            else:
                column = _narrowest([codes[name][v] for v in values] if name in CODED else values)
            chunks[f"attempts/{blocks}/{name}"] = _packed(column)
        blocks += 1
    distinct = {name: list(known) for name, known in codes.items()}
    distinct["resources"] = list(map(dict, distinct["resources"]))
    chunks["attempts/values"] = pack(distinct)
    return blocks


def _narrowest(numbers: Sequence[int]) -> "array[int]":
    most = max(numbers, default=0)
    return array(next(c for c in "bhiq" if most < 1 << 8 * array(c).itemsize - 1), numbers)


def _packed(column: "array[Any]") -> bytes:
    """Random times hardly compress, and inflating them would be most of a reader's work."""
    plain = column.typecode.encode() + column.tobytes()
    small = zlib.compress(plain, 1)
    return small if len(small) < 0.7 * len(plain) else zlib.compress(plain, 0)


def _unpacked(chunk: bytes) -> memoryview:
    plain = zlib.decompress(chunk, bufsize=8 * ATTEMPTS_IN_A_BLOCK + 64)
    code: Any = chr(plain[0])
    numbers: memoryview = memoryview(plain)[1:].cast(code)
    return numbers


class AttemptColumns:
    """In the order in which the attempts ended."""

    def __init__(self, load: Loader, blocks: int) -> None:
        self._load = load
        self.blocks = blocks

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        """What the numbers of each coded column stand for."""
        distinct: dict[str, list[Any]] = unpack(self._load(["attempts/values"])["attempts/values"])
        return distinct

    @property
    def block_size(self) -> int:
        return ATTEMPTS_IN_A_BLOCK

    def column(self, name: str, blocks: Iterable[int] | None = None) -> Iterator[memoryview]:
        """Its part in each block, or in those given. Equal parts in a row are one object."""
        numbers = range(self.blocks) if blocks is None else blocks
        names = [f"attempts/{block}/{name}" for block in numbers]
        for chunk, equal in groupby(map(self._load(names).__getitem__, names)):
            yield from repeat(_unpacked(chunk), len(list(equal)))

    def __iter__(self) -> Iterator[Attempt]:
        for block in range(self.blocks):
            arrays = self._arrays([f"attempts/{block}/{name}" for name in COLUMNS])
            yield from self.decoded(dict(zip(COLUMNS, arrays, strict=True)).__getitem__)

    def decoded(self, column: Callable[[str], Iterable[Any]]) -> Iterator[Attempt]:
        """The attempts whose stored numbers `column` gives, by name."""
        fields = {name: column(name) for name in Attempt._fields}
        for name in CODED:
            fields[name] = map(self.values[name].__getitem__, fields[name])
        for name in ("duration", "queued", "start", "recorded_wait"):
            fields[name] = [None if math.isnan(value) else value for value in fields[name]]
        agents = fields["agents"]
        fields["agents"] = (list(islice(agents, size)) for size in column("agent_count"))
        return map(Attempt, *fields.values())

    def _arrays(self, names: list[str]) -> list[memoryview]:
        chunks = self._load(names)
        return [_unpacked(chunks[name]) for name in names]
