"""`offerscope run`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click
import orjson

from allocator.engine import relax_garbage_collector
from allocator.errors import InputError
from allocator.scenario import edit_scenario, to_offers
from allocator.simulation import Recording, simulate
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
from explorer.cli.saving import check_outputs, write_file_or_dash, writing
from explorer.cli.terminal import print_json, progress_bar, warn


def _series_option(subject: str, what: str) -> Callable[[Any], Any]:
    text = f"Also write a CSV row for {what}."
    return click.option(f"--{subject}-series", metavar="OUT", type=OUTPUT, help=text)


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
@_series_option("cluster", "the cluster's totals in each round")
@_series_option("role", "each change of a role's share, holdings and quota")
@_series_option("framework", "each change of a framework's share and holdings")
@set_option
@plugin_option
@json_option
def command(
    file: Path,
    seed: int | None,
    engine: str,
    trace: Path | None,
    rows_file: Path | None,
    cluster_series: Path | None,
    role_series: Path | None,
    framework_series: Path | None,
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
      offerscope run cluster.yaml --role-series roles.csv
      offerscope run cluster.yaml --trace calls.jsonl
    """
    relax_garbage_collector()
    scenario = open_scenario(file, changes)
    series_files = {"cluster": cluster_series, "roles": role_series, "frameworks": framework_series}
    check_outputs(trace, rows_file, *series_files.values(), inputs=[file])
    if trace and scenario.is_direct:
        changed, notes = to_offers(scenario)
        why = "A trace lists calls to Mesos's allocator, so this runs with offers."
        warn(" ".join([why, *notes]))
        scenario = edit_scenario(scenario, changed)
    record = any(series_files.values())
    with _tracing(trace) as write, progress_bar("Simulating") as progress:
        try:
            result = simulate(scenario, seed, engine, record=record, trace=write, progress=progress)
        except InputError as error:
            raise error.in_file(str(file)) from None
    if rows_file:
        lines = csv_lines(job_rows(result.attempts), JOB_COLUMNS)
        write_file_or_dash(map(str.encode, lines), rows_file)
    for subject, output in series_files.items():
        if output:
            _write_series(Recording.of(result.chunks), subject, output)
    if as_json:
        print_json(result.summary())
    else:
        from explorer.cli.run_summary import describe  # which imports the analyses

        describe(scenario.name or file.name, result)


def _write_series(recording: Recording, subject: str, output: Path) -> None:
    from allocator.analysis.series_rows import series_rows  # A plain run needs no analysis.

    rows = series_rows(recording, subject)
    first = list(islice(rows, 1))
    lines = csv_lines(chain(first, rows), [column for row in first for column in row])
    write_file_or_dash(map(str.encode, lines), output)


@contextmanager
def _tracing(path: Path | None) -> Iterator[Callable[[dict[str, Any]], object] | None]:
    if path is None:
        yield None
        return
    with writing(path) as file:
        yield lambda call: file.write(orjson.dumps(call, option=orjson.OPT_APPEND_NEWLINE))
