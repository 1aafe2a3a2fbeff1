"""Adding and subtracting bundles that are lists of strings, lists of ids, or maps."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from allocator.benchmarks.cases.study import Experiment, Study, TextTable, Variant, Work
from allocator.resources import Bundle, Kind, Reservation

Labels = tuple[tuple[str, str], ...]
Operation = Callable[[Any, Any], Any]

NAMES = ("cpus", "gpus", "mem", "disk")
ROLES = 50


@dataclass(slots=True, eq=False)
class ListedResource:
    """`pair` is one integer that stands for the name and the role together."""

    name: str
    role: str
    pair: int
    labels: Labels
    amount: int

    def copy(self) -> "ListedResource":
        return ListedResource(self.name, self.role, self.pair, self.labels, self.amount)


class StringList:
    def __init__(self, resources: Iterable[ListedResource]) -> None:
        self.resources: list[ListedResource] = []
        for resource in resources:
            self.insert(resource.copy())

    def find(self, wanted: ListedResource) -> ListedResource | None:
        name, role, labels = wanted.name, wanted.role, wanted.labels
        for held in self.resources:
            if held.name == name and held.role == role and held.labels == labels:
                return held
        return None

    def insert(self, resource: ListedResource) -> None:
        self.resources.append(resource)

    def remove(self, resource: ListedResource) -> None:
        self.resources.remove(resource)

    def __iadd__(self, other: Self) -> Self:
        for resource in other.resources:
            if held := self.find(resource):
                held.amount += resource.amount
            else:
                self.insert(resource.copy())
        return self

    def __isub__(self, other: Self) -> Self:
        for resource in other.resources:
            if held := self.find(resource):
                held.amount -= resource.amount
                if held.amount <= 0:
                    self.remove(held)
        return self

    def __add__(self, other: Self) -> Self:
        return type(self)(self.resources).__iadd__(other)

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.resources).__isub__(other)


class IdList(StringList):
    def find(self, wanted: ListedResource) -> ListedResource | None:
        pair, labels = wanted.pair, wanted.labels
        for held in self.resources:
            if held.pair == pair and held.labels == labels:
                return held
        return None


class IdMap(StringList):
    def __init__(self, resources: Iterable[ListedResource]) -> None:
        self.index: dict[tuple[int, Labels], ListedResource] = {}
        super().__init__(resources)

    def find(self, wanted: ListedResource) -> ListedResource | None:
        return self.index.get((wanted.pair, wanted.labels))

    def insert(self, resource: ListedResource) -> None:
        self.resources.append(resource)
        self.index[resource.pair, resource.labels] = resource

    def remove(self, resource: ListedResource) -> None:
        self.resources.remove(resource)
        del self.index[resource.pair, resource.labels]


def reservations(count: int, amount: int) -> list[ListedResource]:
    resources = []
    for index in range(count):
        name, role = index % len(NAMES), index // len(NAMES) % ROLES
        labels = ((f"key_{index}", f"value_{index}"),)
        resources.append(
            ListedResource(NAMES[name], f"role_{role}", name * ROLES + role, labels, amount)
        )
    return resources


def _as_bundle(resources: list[ListedResource]) -> Bundle:
    return Bundle.of(
        (Kind.of(r.name, reservations=(Reservation("DYNAMIC", r.role, None, r.labels),)), r.amount)
        for r in resources
    )


def _listed(total: StringList) -> set[tuple[object, ...]]:
    return {(r.name, r.role, r.labels, r.amount) for r in total.resources}


def _listed_bundle(total: Bundle) -> set[tuple[object, ...]]:
    return {(k.name, k.role, k.reservations[0].labels, amount) for k, amount in total.items()}


def _experiment(title: str, operation: Operation) -> Experiment:
    def using(build: Callable[[list[ListedResource]], object]) -> Callable[[int], Work]:
        # The total is large enough that no number of subtractions empties it.
        return lambda n: partial(
            operation, build(reservations(n, 10**9)), build(reservations(n, 1))
        )

    return Experiment(
        title=title,
        note="Both sides hold the same labelled reservations. With only 4 there is little to "
        "search, so that row shows the overhead of the map.",
        axis="resources",
        sizes=(4, 250, 1000, 4000),
        variants=(
            Variant("List of strings", "slow", using(StringList), _listed),
            Variant("List of ids", "step", using(IdList), _listed),
            Variant("Map", "fast", using(IdMap), _listed),
            Variant("Offerscope's engine", "engine", using(_as_bundle), _listed_bundle),
        ),
        repeatable=True,
    )


STUDY = Study(
    slug="resource-arithmetic",
    title="Resource arithmetic",
    summary="Adding two bundles compared every resource in one with every resource in the other.",
    ticket="MESOS-5700",
    problem=(
        "A bundle of resources was a list. To add a resource, Mesos walked the list in search of "
        "one with the same name, role and labels, comparing strings all the way. Every "
        "reservation with its own labels is another entry, so busy agents have thousands.",
        "The report tries two remedies in turn. Integers in place of names and roles make each "
        "comparison cheaper, but leave their number alone. A map removes the search, at a price "
        "on the bundles of about four resources that are by far the most common.",
    ),
    slow="Scan a list, comparing names, roles and labels.",
    fast="First give names and roles integer ids; then look each resource up in a map.",
    reported=TextTable(
        "Ten operations each. The map also added 70 ms to 5,000 operations on 4 resources",
        ("Resources", "Version", "+=", "-=", "+", "-"),
        (
            ("1,000", "Names and roles", "577 ms", "647 ms", "620 ms", "694 ms"),
            ("1,000", "Roles only", "279 ms", "648 ms", "324 ms", "682 ms"),
            ("1,000", "Role ids", "175 ms", "599 ms", "222 ms", "616 ms"),
            ("4,000", "List", "4.40 s", "4.73 s", "4.44 s", "4.94 s"),
            ("4,000", "Map for +=", "2.47 s", "4.81 s", "3.04 s", "3.28 s"),
        ),
    ),
    source="Klaus Ma, in MESOS-5700",
    experiments=(
        _experiment("total += r", operator.iadd),
        _experiment("total -= r", operator.isub),
        _experiment("total + r", operator.add),
        _experiment("total - r", operator.sub),
    ),
    headline_size=4000,
    cause=StringList.find,
)
