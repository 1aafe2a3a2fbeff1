"""Two bundles that differ in one thing: whether a result owns its resources or shares them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self


@dataclass(slots=True)
class CopiedResource:
    name: str
    role: str | None
    labels: list[list[str]]
    amount: int


def copy_resource(resource: CopiedResource) -> CopiedResource:
    labels = [[key, value] for key, value in resource.labels]
    return CopiedResource(resource.name, resource.role, labels, resource.amount)


class Sharing:
    """Never changes a resource, so any number of bundles can hold the same one.

    Resources are keyed by a number for their kind, so that neither variant pays for a search.
    """

    def __init__(self, parts: dict[int, CopiedResource]) -> None:
        self.parts = parts

    def filter(self, keep: Callable[[CopiedResource], object]) -> Self:
        return type(self)({kind: part for kind, part in self.parts.items() if keep(part)})

    def combine(self, other: Self, sign: int) -> Self:
        parts = dict(self.parts)
        for kind, part in other.parts.items():
            if kind not in parts:
                parts[kind] = part
            elif amount := parts[kind].amount + sign * part.amount:
                parts[kind] = CopiedResource(part.name, part.role, part.labels, amount)
            else:
                del parts[kind]
        return type(self)(parts)

    def contains(self, other: Self) -> bool:
        mine = self.parts
        return all(k in mine and mine[k].amount >= part.amount for k, part in other.parts.items())


class Copying(Sharing):
    """Changes resources in place, so every bundle needs copies of its own."""

    def filter(self, keep: Callable[[CopiedResource], object]) -> Self:
        return type(self)({k: copy_resource(part) for k, part in self.parts.items() if keep(part)})

    def combine(self, other: Self, sign: int) -> Self:
        parts = {kind: copy_resource(part) for kind, part in self.parts.items()}
        for kind, part in other.parts.items():
            if kind not in parts:
                parts[kind] = copy_resource(part)
                continue
            parts[kind].amount += sign * part.amount
            if not parts[kind].amount:
                del parts[kind]
        return type(self)(parts)
