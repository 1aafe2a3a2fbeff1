"""The options and the kinds of path that several commands take."""

from pathlib import Path
from typing import Any

import click

DASH = Path("-")  # standard input or output

INPUT = click.Path(path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
FILE_OR_DASH = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def _load_plugins(context: click.Context, option: click.Parameter, files: tuple[Path, ...]) -> None:
    from allocator.engine.plugins import load_plugins  # `bench-log` would load the engine.

    load_plugins(files)


def _read_changes(
    context: click.Context, option: click.Parameter, settings: tuple[str, ...]
) -> dict[str, Any]:
    if not settings:
        return {}
    from allocator.scenario.assignments import read_assignments

    return read_assignments(settings)


plugin_option = click.option(
    "--plugin",
    metavar="FILE",
    type=INPUT,
    multiple=True,
    expose_value=False,
    callback=_load_plugins,
    help="Load a Python file with sorters or placements of your own. May be repeated.",
)
set_option = click.option(
    "--set",
    "changes",
    metavar="PATH=VALUE",
    multiple=True,
    callback=_read_changes,
    help="Change a field for this command alone, as in roles.prod.weight=3. May be repeated.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    metavar="N",
    help="Use this seed instead of the scenario's.",
)
engine_option = click.option(
    "--engine",
    type=click.Choice(["fast", "literal"]),  # Not `ENGINES`: `bench-log` would load the engine.
    default="fast",
    show_default=True,
    help="Both make the same offers; the literal one recomputes everything in every round.",
)
