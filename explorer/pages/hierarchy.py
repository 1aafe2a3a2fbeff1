"""Role paths as a tree. The root is the empty path."""

from collections.abc import Collection, Iterable, Mapping

from allocator.resources.lineage import parent_of

ROOT = ""

Children = Mapping[str, list[str]]


def children_by_parent(paths: Collection[str]) -> Children:
    """`paths` must include every ancestor."""
    children: dict[str, list[str]] = {path: [] for path in (ROOT, *paths)}
    for path in paths:
        children[parent_of(path)].append(path)
    return children


def subtrees(children: Children, tops: Iterable[str]) -> list[str]:
    """These roles and all below them, level by level."""
    paths = list(tops)
    for path in paths:
        paths += children[path]
    return paths
