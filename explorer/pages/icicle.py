"""One resource divided among the roles that hold it, level by level."""

from collections.abc import Iterator
from heapq import nlargest
from typing import Any, NamedTuple

from allocator.resources.lineage import ROOT
from explorer.pages.role_tree import RoleRows

LEVELS = 3
# Thinner roles are drawn as one block. At its tallest, an icicle has one line of text for this.
THINNEST = 0.008
# Such a block names its largest roles: this many, if it were the whole icicle.
NAMES_IN_WHOLE = 120


def icicle(tree: RoleRows, resource: str, within: str) -> dict[str, Any]:
    """Blocks for the whole cluster, or for what the role `within` holds. Amounts are in units."""
    held = tree.held_by_all(resource)
    # An agent that was shrunk may hold more than its total.
    whole = tree.held(within, resource) if within else max(held, tree.total.get(resource, 0))
    division = Division(tree, resource, within, whole)
    blocks = list(division.blocks([within] if within else tree.children[ROOT], 0, 0))
    if not within and whole > held:
        blocks.append(block("free", 0, held, whole - held))
    return {"resource": resource, "within": within, "whole": whole / 1000, "blocks": blocks}


class Division(NamedTuple):
    """Not a closure: one that calls itself would keep the whole tree alive until a collection."""

    tree: RoleRows
    resource: str
    within: str
    whole: int

    def blocks(self, paths: list[str], start: int, level: int) -> Iterator[dict[str, Any]]:
        tree, resource, within, whole = self
        sizes = {path: size for path in paths if (size := tree.held(path, resource))}
        thin = {path: size for path, size in sizes.items() if size < THINNEST * whole}
        for path, size in sizes.items():
            if size >= THINNEST * whole:
                children = tree.children[path]
                below = list(self.blocks(children, start, level + 1)) if level + 1 < LEVELS else []
                if all(each["kind"] == "rest" for each in below) and path != within:
                    below = []
                details = {"role": path, "subroles": tree.subroles(path), "divided": bool(below)}
                yield block("role", level, start, size) | details
                yield from below
                start += size
        if thin:
            size = sum(thin.values())
            largest = nlargest(NAMES_IN_WHOLE * size // whole, thin, key=thin.__getitem__)
            yield block("rest", level, start, size) | {"roles": len(thin), "largest": largest}


def block(kind: str, level: int, start: int, size: int) -> dict[str, Any]:
    return {"kind": kind, "level": level, "start": start / 1000, "size": size / 1000}
