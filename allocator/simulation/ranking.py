"""The offer order at a recorded round, rebuilt from the figures that the engine sorts by."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from allocator.engine.fairness import ShareBasis, dominant_share
from allocator.resources.lineage import parent_of

# A role's grants, whether it has competing subroles, and its stand-in's holding and grants.
Standing = list[Any]
# Weighted share, grants and path, by which siblings sort, and whether there are roles below.
Place = tuple[float, int, str, bool]


def rank_roles(
    competing: Mapping[str, tuple[float, Standing]], basis: ShareBasis
) -> dict[str, int]:
    """Each role with frameworks of its own and its place, given weighted shares and standings."""
    below: defaultdict[str, list[Place]] = defaultdict(list)
    for path, (weighted_share, (grants, has_subroles, own)) in competing.items():
        below[parent_of(path)].append((weighted_share, grants, path, has_subroles))
        if own:
            below[path].append((dominant_share(own[0], basis), own[1], f"{path}/.", False))
    return {path: rank for rank, path in enumerate(_walk(below, ""), start=1)}


def _walk(below: Mapping[str, list[Place]], parent: str) -> Iterator[str]:
    for _, _, path, has_subroles in sorted(below[parent]):
        if has_subroles:
            yield from _walk(below, path)
        else:
            yield path.removesuffix("/.")
