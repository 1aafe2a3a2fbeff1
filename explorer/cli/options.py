"""The options and the kinds of path that several commands take."""

from pathlib import Path

import click

DASH = Path("-")  # standard input or output

INPUT = click.Path(path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
FILE_OR_DASH = click.Path(dir_okay=False, allow_dash=True, path_type=Path)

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
