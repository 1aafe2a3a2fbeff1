"""Agent attributes, read from text such as `rack:r1;level:3`."""

from collections import Counter
from functools import cached_property, lru_cache
from typing import TypeAlias

from allocator.errors import InputError
from allocator.resources import Ranges
from allocator.resources.mesos_text import is_number, parse_amount

Value: TypeAlias = str | float | Ranges | frozenset[str]


class Attributes(tuple[tuple[str, Value], ...]):
    """In the order given. A name may repeat; a constraint then sees the first."""

    @cached_property
    def first_values(self) -> dict[str, Value]:
        return dict(reversed(self))

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        """A plain tuple works it out each time, and a recording asks for every agent it notes."""
        return self._hash


@lru_cache(maxsize=256)
def parse_attributes(text: str) -> Attributes:
    """Copies of an agent share what this gives."""
    return Attributes(_parse_attribute(term) for term in text.split(";") if term.strip())


def same_attributes(some: Attributes, others: Attributes) -> bool:
    return Counter(some) == Counter(others)


def _parse_attribute(term: str) -> tuple[str, Value]:
    name, colon, value = map(str.strip, term.partition(":"))
    if not (name and colon):
        raise InputError(f'the attribute "{term.strip()}" needs a name and a value: "rack:r1"')
    if is_number(value):
        return name, round(float(value), 3)
    return name, parse_amount(value)[1] if value.startswith(("[", "{")) else value
