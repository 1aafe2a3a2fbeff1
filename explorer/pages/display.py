"""Choices that every page must make alike: which resources it shows, and which roles it colours."""

from collections.abc import Iterable

from allocator.resources.quantities import in_units as in_units
from allocator.resources.quantities import resources_in_order as resources_in_order

# These keep a reply small however odd the scenario. Downloads leave nothing out.
MOST_RESOURCES = 8
MOST_COLOURED_ROLES = 400


def shown_resources(names: Iterable[str]) -> list[str]:
    return resources_in_order(names)[:MOST_RESOURCES]


def coloured_roles(paths: Iterable[str]) -> list[str]:
    """The roles whose colours a page keeps apart: those nearest the top of the tree."""
    return sorted(paths, key=lambda path: (path.count("/"), path))[:MOST_COLOURED_ROLES]
