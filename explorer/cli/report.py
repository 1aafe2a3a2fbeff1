"""`offerscope report`."""

from pathlib import Path
from typing import Any

import click

from allocator.analysis.changes import DEFAULT_SEEDS
from allocator.engine import relax_garbage_collector
from allocator.errors import InputError
from allocator.reports import report
from allocator.scenario import edit_scenario
from allocator.scenario.assignments import read_assignments
from allocator.scenario.difference import changes_in_words
from explorer.cli.options import DASH, FILE_OR_DASH, INPUT, plugin_option, seed_option, set_option
from explorer.cli.reading import open_scenario
from explorer.cli.saving import check_outputs, write_file_or_dash
from explorer.cli.terminal import progress_bar, say


@click.command("report")
@click.argument("file", metavar="SCENARIO", type=INPUT)
@click.argument("after", type=INPUT, required=False)
@click.option(
    "-o",
    "--output",
    metavar="OUT.html",
    type=FILE_OR_DASH,
    required=True,
    help="The file to write.",
)
@click.option(
    "--against",
    metavar="PATH=VALUE",
    multiple=True,
    help="In place of AFTER: the same scenario with this field changed. May be repeated.",
)
@click.option(
    "--framework",
    "frameworks",
    metavar="ID",
    multiple=True,
    help="Explain this framework's wait, and not the worst ones. May be repeated.",
)
@click.option("--no-remedies", is_flag=True, help="Skip their search, which takes many reruns.")
@click.option("--seeds", default=DEFAULT_SEEDS, show_default=True, help="Pairs of runs to compare.")
@seed_option
@set_option
@plugin_option
def command(
    file: Path,
    after: Path | None,
    output: Path,
    against: tuple[str, ...],
    frameworks: tuple[str, ...],
    no_remedies: bool,
    seeds: int,
    seed: int | None,
    changes: dict[str, Any],
) -> None:
    """Write a run, or a comparison of two, as one HTML file that opens without a server.

    In a comparison, --set and --seed apply to both sides.

    \b
    Examples:
      offerscope report cluster.yaml -o cluster.html
      offerscope report cluster.yaml fixed.yaml -o fix.html
      offerscope report cluster.yaml --against allocator.unused_guarantees=reclaim -o reclaim.html
    """
    if after and against:
        raise click.UsageError("Give either a second scenario, AFTER, or --against.")
    relax_garbage_collector()
    scenario = open_scenario(file, changes)
    other = open_scenario(after, changes) if after else None
    check_outputs(output, inputs=[file, after])
    with progress_bar("Reporting") as progress:
        try:
            page = report(
                scenario,
                edit_scenario(scenario, read_assignments(against)) if against else other,
                seed=seed,
                frameworks=frameworks,
                remedies=not no_remedies,
                seeds=seeds,
                note=changes_in_words(changes),
                progress=progress,
            )
        except InputError as error:
            raise (error if after else error.in_file(str(file))) from None
    write_file_or_dash([page.encode()], output)
    if output != DASH:
        say(f"Wrote {output}.")
