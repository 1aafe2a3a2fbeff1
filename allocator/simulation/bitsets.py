"""Sets of numbered things as the bits of an integer, and a column of values to query them by.

Python combines two such sets in one machine instruction for every 30 members. So asking "which of
10,000 agents have 4 cpus free?" takes microseconds, where a loop over them takes a millisecond.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import Self, TypeAlias

Bits: TypeAlias = int
"""The set in which `n` is a member if bit `n` is 1."""

_DOUBLE, _WORD = struct.Struct("d"), struct.Struct("Q")


def bits_of(members: Iterable[int]) -> Bits:
    flags = bytearray()
    for member in members:
        flags.extend(bytes(max(member // 8 + 1 - len(flags), 0)))
        flags[member // 8] |= 1 << member % 8
    return int.from_bytes(flags, "little")


def span(first: int, past: int) -> Bits:
    return (1 << past) - (1 << first)


def first_of(bits: Bits) -> int:
    return (bits & -bits).bit_length() - 1


def members(bits: Bits) -> Iterator[int]:
    """Lowest first."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def sortable(key: float | tuple[float, ...]) -> int:
    """A whole number that sorts as the key does, among keys of the same length."""
    number = 0
    for part in key if isinstance(key, tuple) else (key,):
        (word,) = _WORD.unpack(_DOUBLE.pack(part + 0.0))  # Adding zero turns -0.0 into 0.0.
        number = number << 64 | (word ^ 2**64 - 1 if word >> 63 else word | 2**63)
    return number


class Column:
    """A whole number for each member, 0 at first. It is known as a bit-sliced index.

    Invariant: `_digits[d]` is the set of members whose value has the binary digit `d`.

    Cost: each method does a few operations on sets for each binary digit of the values.
    """

    __slots__ = ("_digits",)

    def __init__(self, values: Iterable[int] = ()) -> None:
        numbered = list(enumerate(values))
        width = max((value for _, value in numbered), default=0).bit_length()
        self._digits = [bits_of(n for n, v in numbered if v >> d & 1) for d in range(width)]

    def copy(self) -> Self:
        copy = object.__new__(type(self))
        copy._digits = self._digits.copy()
        return copy

    def change(self, among: Bits, old: int, new: int) -> None:
        """Give `new` to members that all have `old`."""
        digits, differing = self._digits, old ^ new
        digits += [0] * (differing.bit_length() - len(digits))
        while differing:
            digit = differing.bit_length() - 1
            digits[digit] ^= among
            differing ^= 1 << digit

    def set(self, among: Bits, value: int) -> None:
        self._digits = [ones & ~among for ones in self._digits]
        self.change(among, 0, value)

    def at_least(self, value: int, among: Bits) -> Bits:
        if value <= 0:
            return among
        digits = self._digits
        if value >> len(digits):
            return 0
        # From the lowest digit up: those whose digits so far are at least the value's.
        lowest = first_of(value)
        enough = digits[lowest]
        for digit in range(lowest + 1, len(digits)):
            enough = enough & digits[digit] if value >> digit & 1 else enough | digits[digit]
        return among & enough

    def at_most(self, value: int, among: Bits) -> Bits:
        return among ^ self.at_least(value + 1, among)

    def lowest(self, among: Bits) -> tuple[Bits, int]:
        """The members with the lowest value, and that value."""
        value = 0
        for ones in reversed(self._digits):
            high = among & ones
            if high == among:
                value += value + 1
            else:
                value += value
                among ^= high
        return among, value

    def split_at_lowest(self, among: Bits, chosen: Bits) -> tuple[Bits, Bits]:
        """Those with less than the lowest value of any chosen member, and those with that value."""
        less = 0
        for ones in reversed(self._digits):
            high = among & ones
            if high and high != among:
                low = among ^ high
                less, among = (less, low) if low & chosen else (less | low, high)
        return less, among

    def highest(self, among: Bits) -> tuple[Bits, int]:
        value = 0
        for ones in reversed(self._digits):
            if high := among & ones:
                among, value = high, value + value + 1
            else:
                value += value
        return among, value
