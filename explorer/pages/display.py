"""Choices that every page must make alike: which resources it shows, and which roles it colours."""

from collections.abc import Iterable

# These keep a reply small however odd the scenario. Downloads leave nothing out.
MOST_RESOURCES = 8
MOST_COLOURED_ROLES = 400

USUAL_RESOURCES = {"cpus": 0, "mem": 1, "gpus": 2, "disk": 3}


def resources_in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (USUAL_RESOURCES.get(name, len(USUAL_RESOURCES)), name))


def shown_resources(names: Iterable[str]) -> list[str]:
    return resources_in_order(names)[:MOST_RESOURCES]


def coloured_roles(paths: Iterable[str]) -> list[str]:
    """The roles whose colours a page keeps apart: those nearest the top of the tree."""
    return sorted(paths, key=lambda path: (path.count("/"), path))[:MOST_COLOURED_ROLES]


def in_units(thousandths: float | None) -> float | None:
    return None if thousandths is None else thousandths / 1000
