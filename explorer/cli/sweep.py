"""`offerscope sweep`."""

import os
from pathlib import Path
from typing import Any

import click

from allocator.analysis.sweeps.figures import DEFAULT_FIGURE
from allocator.analysis.sweeps.results import Sweep
from allocator.analysis.sweeps.resuming import FinishedPoints
from allocator.analysis.sweeps.running import sweep
from allocator.durations import duration
from allocator.engine import relax_garbage_collector
from allocator.errors import InputError, Problem
from allocator.scenario.phrases import MEASURED_IN_MEGABYTES, number
from explorer.api.spreadsheets import to_csv
from explorer.cli.options import INPUT, OUTPUT, engine_option, json_option, plugin_option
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
    default=DEFAULT_FIGURE,
    show_default=True,
    help="What to judge by, such as launched, makespan, utilisation.cpus or roles.prod.p95_wait.",
)
@click.option("--jobs", type=click.IntRange(1, 256), help="Processes.  [default: one a core]")
@click.option("--resume", type=OUTPUT, help="Keep finished points here, and reuse those it has.")
@click.option("--csv", type=OUTPUT, help="Also write every point's figures to this file.")
@engine_option
@plugin_option
@json_option
def command(
    file: Path,
    vary: tuple[str, ...],
    seeds: int,
    figure: str,
    jobs: int | None,
    resume: Path | None,
    csv: Path | None,
    engine: str,
    as_json: bool,
) -> None:
    """Run a scenario with many settings, and say which is best.

    \b
    Examples:
      offerscope sweep cluster.yaml --vary roles.prod.weight=1..4 --figure roles.prod.p95_wait
      offerscope sweep trace.yaml --vary scale.cluster=0.02 --vary roles.LS.weight=1,2,4
      offerscope sweep cluster.yaml --vary 'scale.cluster=0.5..2 by 0.25' \\
          --vary allocator.sorter=drf,random --seeds 10 --resume points.jsonl --csv points.csv
    """
    relax_garbage_collector()
    scenario = open_scenario(file)
    check_outputs(resume, csv, inputs=[file])
    with progress_bar("Sweeping") as progress:
        done = sweep(
            scenario,
            _fields(vary),
            seeds=seeds,
            figure=figure,
            engine=engine,
            processes=jobs or os.cpu_count() or 1,
            finished=FinishedPoints(resume) if resume else None,
            progress=progress,
        )
    failures = list(done.errors)
    if all(reading.error for reading in done.readings):
        raise InputError(f"Every point failed. The first: {failures[0]}")
    for warning in done.warnings:
        warn(f"warning: {warning}")
    for failure in failures:
        warn(f"Some points failed: {failure}")
    if csv:
        write(to_csv(done.rows()), csv)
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
    verdict = done.verdict
    return {
        "figure": done.figure.name,
        "best": verdict and {"changes": verdict.best.changes, "mean": verdict.best.mean},
        "not_clearly_worse": [rival.changes for rival in verdict.rivals] if verdict else [],
        "tied": bool(verdict and verdict.tied),
        "reused": done.reused,
        "warnings": done.warnings,
        "points": done.rows(),
    }


def _describe(done: Sweep) -> None:
    verdict = done.verdict
    label, unit, _ = done.figure.measure
    marks = {}
    if verdict is None:
        say(f"No setting has a value for {label} on every seed.")
    elif verdict.tied:
        value = _shown(verdict.best.mean, unit)
        say(f"These settings make no difference to {label}: {value}.")
        say("Try another --figure, or a lower scale.cluster if nothing contends.")
    else:
        best = ", ".join(f"{f} = {_typed(verdict.best.changes[f])}" for f in done.grid.varied)
        value = _shown(verdict.best.mean, unit)
        say(f"The best setting is {best}, with {label} at {value}.")
        marks = {rival.first_point: "not clearly worse" for rival in verdict.rivals}
        marks[verdict.best.first_point] = "best"
    rows = []
    totals = done.totals
    for place, each in enumerate(done.settings):
        spread = each.mean, min(each.known, default=None), max(each.known, default=None)
        figures = [_shown(value, unit) for value in spread]
        values = map(_typed, each.changes.values())
        sizes = [None if (n := of[place]) is None else number(n) for of in totals.values()]
        rows.append([*values, *sizes, *figures, marks.get(each.first_point, "")])
    fields = [f"{axis.field}>" for axis in done.grid.axes]
    fields += [f"{name} (MB)>" if name in MEASURED_IN_MEGABYTES else f"{name}>" for name in totals]
    print_table([*fields, "Mean>", "Least>", "Most>", ""], rows)
    say(f"Points: {len(done.readings):,}, of which {done.reused:,} were reused.")


def _typed(value: object) -> str:
    """As it is given to --vary. A table would round 0.0075 and 0.008 to the same number."""
    if value is None:
        return "default"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _shown(value: float | None, unit: str) -> str:
    if value is None or unit == "seconds":
        return duration(value)
    if unit == "count":
        return f"{value:,.1f}".removesuffix(".0")
    return f"{value:.1%}" if unit == "fraction" else f"{value:,.3f}"
