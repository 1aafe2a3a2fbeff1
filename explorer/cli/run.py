"""`offerscope run`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import orjson

from allocator.engine import relax_garbage_collector
from allocator.errors import InputError
from allocator.scenario import edit_scenario, to_offers
from allocator.simulation import simulate
from allocator.simulation.job_log import JOB_COLUMNS, job_rows
from explorer.api.spreadsheets import csv_lines
from explorer.cli.options import (
    INPUT,
    OUTPUT,
    engine_option,
    json_option,
    plugin_option,
    seed_option,
    set_option,
)
from explorer.cli.reading import open_scenario
from explorer.cli.run_summary import describe
from explorer.cli.saving import check_outputs, write_file_or_dash, writing
from explorer.cli.terminal import print_json, progress_bar, warn


@click.command("run")
@click.argument("file", metavar="SCENARIO", type=INPUT)
@seed_option
@engine_option
@click.option(
    "--trace",
    metavar="OUT",
    type=OUTPUT,
    help="Also write the calls made to the allocator, for `offerscope replay`.",
)
@click.option(
    "--job-rows",
    "rows_file",
    metavar="OUT",
    type=OUTPUT,
    help="Also write a CSV row for each job: when it started, where, and how long it waited.",
)
@set_option
@plugin_option
@json_option
def command(
    file: Path,
    seed: int | None,
    engine: str,
    trace: Path | None,
    rows_file: Path | None,
    changes: dict[str, Any],
    as_json: bool,
) -> None:
    """Simulate a scenario, and say who launched what.

    \b
    Examples:
      offerscope run cluster.yaml
      offerscope run cluster.yaml --seed 7 --json
      offerscope run cluster.yaml --plugin mine.py --set allocator.sorter=cpu-share
      offerscope run cluster.yaml --set allocator.mode=direct --job-rows jobs.csv
      offerscope run cluster.yaml --trace calls.jsonl
    """
    relax_garbage_collector()
    scenario = open_scenario(file, changes)
    check_outputs(trace, rows_file, inputs=[file])
    if trace and scenario.is_direct:
        changed, notes = to_offers(scenario)
        why = "A trace lists calls to Mesos's allocator, so this runs with offers."
        warn(" ".join([why, *notes]))
        scenario = edit_scenario(scenario, changed)
    with _tracing(trace) as write, progress_bar("Simulating") as progress:
        try:
            result = simulate(scenario, seed, engine, trace=write, progress=progress)
        except InputError as error:
            raise error.in_file(str(file)) from None
    if rows_file:
        lines = csv_lines(job_rows(result.attempts), JOB_COLUMNS)
        write_file_or_dash(map(str.encode, lines), rows_file)
    if as_json:
        print_json(result.summary())
    else:
        describe(scenario.name or file.name, result)


@contextmanager
def _tracing(path: Path | None) -> Iterator[Callable[[dict[str, Any]], object] | None]:
    if path is None:
        yield None
        return
    with writing(path) as file:
        yield lambda call: file.write(orjson.dumps(call, option=orjson.OPT_APPEND_NEWLINE))
