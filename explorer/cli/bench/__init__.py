"""`offerscope bench`: time the allocator, and say whether it got slower."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from shutil import which
from typing import Any

import click

from allocator.benchmarks.catalogue import GROWABLE
from allocator.benchmarks.runner import REPEATS
from allocator.engine import ENGINES
from allocator.errors import InputError
from allocator.limits import MAX_BENCHMARK_REPEATS
from allocator.profiling import to_folded
from explorer.cli.bench import tables
from explorer.cli.bench.choosing import applicable_benchmarks, choose_setups, read_baseline
from explorer.cli.bench.timing import Bench
from explorer.cli.options import DASH, FILE_OR_DASH, INPUT, json_option
from explorer.cli.saving import check_outputs, write_file_or_dash
from explorer.cli.terminal import print_json


def _count(name: str, help: str) -> Callable[[Any], Any]:
    return click.option(f"--{name}", type=click.IntRange(min=1), metavar="N", help=help)


@click.command("bench")
@click.argument("names", nargs=-1)
@_count("agents", "Agents in a workload.")
@_count("frameworks", "Frameworks in a workload.")
@_count("roles", "Roles in a workload.")
@_count("resources", "Resources or ranges in a micro-benchmark's bundle.")
@click.option(
    "--scale", type=click.FloatRange(1e-6, 1e6), metavar="X", help="Multiply the usual sizes."
)
@click.option(
    "--engine", type=click.Choice(list(ENGINES)), help="The engine to time.  [default: fast]"
)
@click.option(
    "--repeats",
    type=click.IntRange(1, MAX_BENCHMARK_REPEATS),
    default=REPEATS,
    show_default=True,
    metavar="N",
    help="Timed repeats.",
)
@click.option(
    "--warmups",
    type=click.IntRange(0, MAX_BENCHMARK_REPEATS),
    default=1,
    show_default=True,
    metavar="N",
    help="Untimed repeats. The first measures memory.",
)
@click.option(
    "--against",
    type=INPUT,
    metavar="FILE",
    help="Compare with saved --json output; exit with 1 if slower.",
)
@click.option(
    "--versus",
    metavar="OTHER",
    help="Compare, in turns, with an engine or another offerscope command; exit with 1 if slower.",
)
@click.option("--grow", type=click.Choice(GROWABLE), help="Time four sizes, and fit an exponent.")
@click.option(
    "--folded",
    type=FILE_OR_DASH,
    metavar="FILE",
    help="Also write one more repeat's sampled stacks.",
)
@click.option("--list", "listing", is_flag=True, help="Describe the benchmarks, and run none.")
@json_option
def command(
    names: tuple[str, ...],
    scale: float | None,
    engine: str | None,
    repeats: int,
    warmups: int,
    against: Path | None,
    versus: str | None,
    grow: str | None,
    folded: Path | None,
    listing: bool,
    as_json: bool,
    **counts: int | None,
) -> None:
    """Time the allocator on its workloads and micro-benchmarks.

    With no NAMES, runs them all, or all that the --against file holds.

    \b
    Examples:
      offerscope bench suppress-offers --agents 500 --frameworks 2000
      offerscope bench --json > baseline.json
      offerscope bench --against baseline.json
      offerscope bench mixed-fleet --versus ../main/.venv/bin/offerscope
      offerscope bench large-and-small-quota --grow roles
    """
    if listing:
        tables.print_catalogue(as_json)
        return
    if sum(option is not None for option in (against, versus, grow)) > 1:
        raise click.UsageError("Use only one of --against, --versus and --grow.")
    if folded == DASH and as_json:
        raise click.UsageError("Use only one of --json and --folded -.")
    if versus is not None and versus not in ENGINES and not which(versus):
        raise InputError(f'--versus: "{versus}" is not fast, literal, or a command that can run.')
    if scale is not None and math.isnan(scale):
        raise click.BadParameter("nan is not a number.", param_hint="--scale")
    if against and repeats < 2:
        raise InputError("One repeat can never show a change. Raise --repeats.")
    check_outputs(folded, inputs=[against])
    size = {part: count for part, count in counts.items() if count is not None}
    saved = read_baseline(against, names) if against else {}
    chosen = names or applicable_benchmarks(saved, size, grow, versus)
    setups = choose_setups(chosen, size, scale, engine, saved)

    bench = Bench(repeats, warmups, quiet=as_json)
    stacks: list[str] = []
    for setup in setups:
        if grow:
            bench.grow(grow, setup)
        elif versus:
            bench.versus(versus, setup)
        elif against:
            bench.against(saved, setup)
        else:
            bench.alone(setup)
        if folded:
            stacks += to_folded(bench.sample(setup))
    if folded:
        write_file_or_dash(map(str.encode, stacks), folded)
    if as_json:
        print_json(bench.report())
    if any(comparison.verdict == "slower" for comparison in bench.comparisons):
        sys.exit(1)
