"""Digests of a run's inputs, to find an equal run, and of its offers, to check a rerun."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2b, sha256
from typing import Any

import orjson

from allocator.engine import Offer
from allocator.engine.plugins import PLUGINS
from allocator.scenario import Scenario, plugin_digests

VERSION = 2
"""Goes up whenever the same scenario and seed may run differently."""


def digest_of_document(document: Mapping[str, Any]) -> str:
    return sha256(orjson.dumps(document)).hexdigest()


def run_fingerprint(
    document: str, load: Callable[[], Scenario], changes: Mapping[str, Any], seed: int, engine: str
) -> str:
    """Equal for runs that give equal results.

    `document` is the scenario's digest. The scenario is loaded only if it might name a plug-in.
    """
    plugins = plugin_digests(load(), changes) if PLUGINS else {}
    inputs = [VERSION, document, changes, seed, engine, *plugins.values()]
    return sha256(orjson.dumps(inputs, default=repr)).hexdigest()


def digest(offers: Sequence[Offer]) -> int:
    """Of one round's offers, in any order; 0 for none. It fits a JavaScript number."""
    if not offers:
        return 0
    lines = [
        f"{agent}\t{role}\t{framework}\t{bundle.text or bundle}"
        for framework, role, agent, bundle in offers
    ]
    lines.sort()
    return int.from_bytes(_hash(lines, size=6))


def digest_of_run(digests: Mapping[int, int]) -> str:
    return _hash([f"{round}\t{each}" for round, each in digests.items()], size=8).hex()


def _hash(lines: list[str], size: int) -> bytes:
    return blake2b("\n".join(lines).encode(errors="replace"), digest_size=size).digest()
