"""Walking up the role tree by path alone."""

from collections.abc import Collection, Iterable
from functools import lru_cache

ROOT = ""


def parent_of(path: str) -> str:
    """The empty path is the root."""
    return path.rpartition("/")[0]


def top_of(path: str) -> str:
    return path.partition("/")[0]


@lru_cache(maxsize=16384)
def lineage(path: str) -> tuple[str, ...]:
    """A role and its ancestors, without the root."""
    return (path, *lineage(parent_of(path))) if path else ()


def with_ancestors(paths: Iterable[str]) -> list[str]:
    return sorted({above for path in paths for above in lineage(path)})


def children_by_parent(paths: Collection[str]) -> dict[str, list[str]]:
    """`paths` must include every ancestor. Siblings keep their order."""
    children: dict[str, list[str]] = {path: [] for path in (ROOT, *paths)}
    for path in paths:
        children[parent_of(path)].append(path)
    return children
