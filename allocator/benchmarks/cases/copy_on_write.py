"""Rounds and filters on labelled reservations, with bundles that copy or share."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from allocator.benchmarks.cases.copied_bundles import (
    CopiedResource,
    Copying,
    Sharing,
    copy_resource,
)
from allocator.benchmarks.cases.study import Experiment, Study, TextTable, Variant, Work
from allocator.engine import Allocator, Config
from allocator.resources import Bundle, Kind, Reservation

ROLE = "role1"
FRAMEWORKS = [f"fw{f}" for f in range(8)]
ROUNDS = 10

Offer = tuple[int, str, str, Any]


def run_rounds(available: dict[str, Sharing]) -> list[Offer]:
    """Every offer is declined for good, so each round must pass over more frameworks."""
    offers: list[Offer] = []
    refused: dict[tuple[str, str], Sharing] = {}
    counts: Counter[str] = Counter()
    for number in range(ROUNDS):
        made = offer_agents(available, refused, counts)
        for agent, framework, offer in made:
            available[agent] = available[agent].combine(offer, 1)
            refused[framework, agent] = offer
            offers.append((number, agent, framework, offer))
    return offers


def offer_agents(
    available: dict[str, Sharing], refused: dict[tuple[str, str], Sharing], counts: Counter[str]
) -> list[tuple[str, str, Sharing]]:
    made = []
    # Agents are alike, so the number of them that a framework holds stands for its share.
    held: Counter[str] = Counter()
    for agent in available:
        for _, _, framework in sorted((held[f], counts[f], f) for f in FRAMEWORKS):
            free = available[agent].filter(is_usable)
            if (framework, agent) not in refused or not refused[framework, agent].contains(free):
                available[agent] = available[agent].combine(free, -1)
                held[framework] += 1
                counts[framework] += 1
                made.append((agent, framework, free))
                break
    return made


def run_engine_rounds(allocator: Allocator) -> list[Offer]:
    offers: list[Offer] = []
    for number in range(ROUNDS):
        offers += ((number, o.agent, o.framework, o.resources) for o in allocator.allocate().offers)
        allocator.decline_all(3600)
    return offers


def is_usable(resource: CopiedResource | Kind) -> bool:
    return resource.role is None or resource.role == ROLE


def apply_filters(bundle: Sharing | Bundle) -> list[Sharing | Bundle]:
    """The reserved part, the unreserved part, and what a role may use."""
    reserved = bundle.filter(lambda resource: resource.role)
    return [reserved, bundle.filter(lambda resource: not resource.role), bundle.filter(is_usable)]


def _resources(agent: str, reservations: int) -> dict[int, CopiedResource]:
    """Three plain resources, and reservations with twelve labels each, as in Mesos's benchmark."""
    resources = [CopiedResource(name, None, [], 4096_000) for name in ("cpus", "mem", "disk")]
    for index in range(reservations):
        labels = [[f"key{i:02}", f"value{i}"] for i in range(11)] + [[f"unique{index}", agent]]
        resources.append(CopiedResource("cpus", ROLE, labels, 8000))
    return dict(enumerate(resources))


def _as_bundle(parts: dict[int, CopiedResource]) -> Bundle:
    def kind(part: CopiedResource) -> Kind:
        labels = tuple((key, value) for key, value in part.labels)
        stack = (Reservation("DYNAMIC", part.role, None, labels),) if part.role else ()
        return Kind.of(part.name, reservations=stack)

    return Bundle.of((kind(part), part.amount) for part in parts.values())


def _contents(bundle: Sharing | Bundle) -> Bundle:
    return bundle if isinstance(bundle, Bundle) else _as_bundle(bundle.parts)


def _offers(offers: list[Offer]) -> set[Offer]:
    return {(number, agent, f, _contents(offer)) for number, agent, f, offer in offers}


def _agents(count: int) -> dict[str, dict[int, CopiedResource]]:
    return {name: _resources(name, 2) for name in (f"agent{a:04}" for a in range(count))}


def _rounds_with(bundle: type[Sharing]) -> Callable[[int], Work]:
    return lambda n: partial(run_rounds, {a: bundle(parts) for a, parts in _agents(n).items()})


def _engine_rounds(agents: int) -> Work:
    allocator = Allocator(Config())
    for framework in FRAMEWORKS:
        allocator.add_framework(framework, [ROLE])
    for agent, parts in _agents(agents).items():
        allocator.add_agent(agent, _as_bundle(parts))
    return partial(run_engine_rounds, allocator)


def _filters(name: str, part: Any, build: Callable[[Any], Sharing | Bundle]) -> Variant:
    return Variant(
        name,
        part,
        lambda count: partial(apply_filters, build(_resources("agent", count))),
        lambda results: [_contents(bundle) for bundle in results],
    )


STUDY = Study(
    slug="copy-on-write",
    title="Copy-on-write",
    summary="Merely looking at an agent's resources copied them, labels and all.",
    ticket="MESOS-6765",
    problem=(
        "A round asks the same things of an agent's resources again and again: which are reserved, "
        "which may this role use, what is left after this offer? In Mesos each answer was a new "
        "bundle with its own copy of every resource in it.",
        "A reservation can carry a dozen labels, so most of a round went into building copies "
        "that were read once and thrown away. The remedy is to let bundles point at the same "
        "resources, and to make a new one only where an amount changes.",
    ),
    slow="Copy every resource, with its labels, on each filter and sum.",
    fast="Share resources that never change, and replace only those whose amount does.",
    reported=TextTable(
        "ResourceLabels, with 1,000 agents and 50 frameworks; about a third faster overall",
        ("Step", "Copying", "Sharing"),
        (
            ("Add agents", "461 ms", "262 ms"),
            ("Round 0", "156 ms", "122 ms"),
            ("Round 25", "211 ms", "153 ms"),
            ("Round 48", "960 ms", "711 ms"),
            ("Round 50, with no offers", "2.16 s", "1.21 s"),
        ),
    ),
    source="Meng Zhu, in review 68490 for MESOS-6765",
    experiments=(
        Experiment(
            title="Ten rounds of refused offers",
            note="Each agent has two reservations of twelve labels. Eight frameworks decline all "
            "that they are offered.",
            axis="agents",
            sizes=(50, 100, 200, 400),
            variants=(
                Variant("Copying", "slow", _rounds_with(Copying), _offers),
                Variant("Sharing", "fast", _rounds_with(Sharing), _offers),
                Variant("Offerscope's engine", "engine", _engine_rounds, _offers),
            ),
        ),
        Experiment(
            title="Three filters on one bundle",
            note="The reserved part, the unreserved part, and what one role may use.",
            axis="reservations",
            sizes=(4, 250, 1000, 4000),
            variants=(
                _filters("Copying", "slow", Copying),
                _filters("Sharing", "fast", Sharing),
                _filters("Offerscope's engine", "engine", _as_bundle),
            ),
            repeatable=True,
        ),
    ),
    headline_size=400,
    cause=copy_resource,
)
