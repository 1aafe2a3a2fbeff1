"""`offerscope sweep`."""

import os
from pathlib import Path
from typing import Any

import click

from allocator.analysis.sweeps.axes import value_text
from allocator.analysis.sweeps.figures import DEFAULT_FIGURE
from allocator.analysis.sweeps.results import Sweep
from allocator.analysis.sweeps.resuming import FinishedPoints
from allocator.analysis.sweeps.running import sweep
from allocator.engine import relax_garbage_collector
from allocator.errors import InputError, Problem
from allocator.reports import sweep_page
from allocator.scenario.phrases import MEASURED_IN_MEGABYTES, number
from explorer.api.spreadsheets import to_csv
from explorer.cli.options import (
    INPUT,
    OUTPUT,
    engine_option,
    json_option,
    plugin_option,
    set_option,
)
from explorer.cli.reading import open_scenario
from explorer.cli.saving import check_outputs, write
from explorer.cli.terminal import print_json, print_table, progress_bar, say, warn


@click.command("sweep")
@click.argument("file", metavar="SCENARIO", type=INPUT)
@click.option(
    "--vary",
    metavar="FIELD=VALUES",
    multiple=True,
    required=True,
    help="A field and its values: a list (1,2,4) or a range (1..8, '5s..1m by 5s', '1..64 by x2')."
    " A single value holds the field at it.",
)
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, help="Runs of each.")
@click.option(
    "--figure",
    help="What to judge by, such as launched, makespan, utilisation.cpus or roles.prod.p95_wait."
    f"  [default: the target's, or {DEFAULT_FIGURE}]",
)
@click.option(
    "--target",
    metavar="FIGURE<=VALUE",
    help="Search for the least value of the first varied field that meets this on every seed,"
    " such as 'roles.ml.p95_wait<=10m' or 'launched>=100'.",
)
@click.option("--jobs", type=click.IntRange(1, 256), help="Processes.  [default: one a core]")
@click.option("--resume", type=OUTPUT, help="Keep finished points here, and reuse those it has.")
@click.option("--csv", type=OUTPUT, help="Also write every point's figures to this file.")
@click.option("--report", type=OUTPUT, help="Also write the answer to this file, as HTML.")
@engine_option
@set_option
@plugin_option
@json_option
def command(
    file: Path,
    vary: tuple[str, ...],
    seeds: int,
    figure: str | None,
    target: str | None,
    jobs: int | None,
    resume: Path | None,
    csv: Path | None,
    report: Path | None,
    engine: str,
    changes: dict[str, Any],
    as_json: bool,
) -> None:
    """Run a scenario with many settings, and say which is best, or the least that is enough.

    \b
    Examples:
      offerscope sweep cluster.yaml --vary roles.prod.weight=1..4 --figure roles.prod.p95_wait
      offerscope sweep trace.yaml --vary agents.gpu.count=1..64 --target 'p95_wait<=10m'
      offerscope sweep trace.yaml --vary scale.cluster=0.02 --vary roles.LS.weight=1,2,4
      offerscope sweep cluster.yaml --vary 'scale.cluster=0.5..2 by 0.25' \\
          --vary allocator.sorter=drf,random --seeds 10 --resume points.jsonl --csv points.csv
    """
    relax_garbage_collector()
    scenario = open_scenario(file, changes)
    check_outputs(resume, csv, report, inputs=[file])
    with progress_bar("Sweeping") as progress:
        done = sweep(
            scenario,
            _fields(vary),
            seeds=seeds,
            figure=figure,
            target=target,
            engine=engine,
            processes=jobs or os.cpu_count() or 1,
            finished=FinishedPoints(resume) if resume else None,
            progress=progress,
        )
    failures = list(done.errors)
    if not any(reading.figures for reading in done.readings):
        raise InputError(f"Every point failed. The first: {failures[0]}")
    for warning in done.warnings:
        warn(f"warning: {warning}")
    for failure in failures:
        warn(f"Some points failed: {failure}")
    if csv:
        write(to_csv(done.rows()), csv)
    if report:
        write(sweep_page(done, scenario), report)
    if as_json:
        print_json(_as_json(done))
    else:
        _describe(done)


def _fields(vary: tuple[str, ...]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for option in vary:
        field, equals, values = option.partition("=")
        if not equals:
            raise InputError(f'--vary takes FIELD=VALUES, as in scale.cluster=1,2, not "{option}".')
        if field in fields:
            raise InputError(Problem("This field is varied twice.", field=field))
        fields[field] = values
    return fields


def _as_json(done: Sweep) -> dict[str, Any]:
    verdict, smallest = done.verdict, done.smallest
    return {
        "figure": done.figure.name,
        "best": verdict and {"changes": verdict.best.changes, "mean": verdict.best.mean},
        "not_clearly_worse": [rival.changes for rival in verdict.rivals] if verdict else [],
        "tied": bool(verdict and verdict.tied),
        "smallest": smallest and {"changes": smallest.changes, "values": smallest.values},
        "remarks": done.remarks,
        "reused": done.reused,
        "warnings": done.warnings,
        "points": done.rows(),
    }


def _describe(done: Sweep) -> None:
    for sentence in (done.answer, *done.remarks):
        say(sentence)
    rows, totals, marks = [], done.totals, done.marks
    for place, each in enumerate(done.settings):
        spread = each.mean, min(each.known, default=None), max(each.known, default=None)
        figures = map(done.figure.measure.text, spread)
        values = map(value_text, each.changes.values())
        sizes = [None if (n := of[place]) is None else number(n) for of in totals.values()]
        rows.append([*values, *sizes, *figures, marks.get(each.first_point, "")])
    fields = [f"{axis.field}>" for axis in done.grid.axes]
    fields += [f"{name} (MB)>" if name in MEASURED_IN_MEGABYTES else f"{name}>" for name in totals]
    print_table([*fields, "Mean>", "Least>", "Most>", ""], rows)
    run = len(done.settings) * len(done.grid.seeds)
    of_all = f" of a full sweep's {len(done.readings):,}" if done.target else ""
    say(f"Points: {run:,}{of_all}, of which {done.reused:,} were reused.")
