"""`offerscope profile`: record, summarise, convert and compare profiles."""

from pathlib import Path
from typing import Any

import click

from allocator.profiling import Stacks, to_folded, to_speedscope, to_svg
from explorer.cli.options import (
    DASH,
    FILE_OR_DASH,
    engine_option,
    json_option,
    plugin_option,
    seed_option,
    set_option,
)
from explorer.cli.profile.opening import Sampling, is_scenario, open_profile
from explorer.cli.profile.tables import print_changes, print_costs
from explorer.cli.saving import check_outputs, write_file_or_dash
from explorer.cli.terminal import warn


@click.command("profile")
@click.argument("file", type=FILE_OR_DASH)
@click.option("--folded", is_flag=True, help="Print the profile as folded stacks.")
@click.option("--svg", type=FILE_OR_DASH, metavar="OUT", help="Write a flamegraph.")
@click.option("--speedscope", type=FILE_OR_DASH, metavar="OUT", help="Write speedscope JSON.")
@click.option("--event", help="Which of the file's events or threads, by name or by number from 1.")
@click.option(
    "--diff", "earlier", type=FILE_OR_DASH, metavar="BEFORE", help="Compare with this profile."
)
@click.option("--normalise", is_flag=True, help="Compare shares of the whole instead of amounts.")
@click.option("--top", type=click.IntRange(1), default=20, show_default=True, help="Rows to show.")
@click.option(
    "--round", "rounds", metavar="N", help="Of a scenario, sample only N, FIRST-LAST or slowest."
)
@seed_option
@engine_option
@set_option
@plugin_option
@json_option
def command(
    file: Path,
    folded: bool,
    svg: Path | None,
    speedscope: Path | None,
    event: str | None,
    earlier: Path | None,
    normalise: bool,
    top: int,
    rounds: str | None,
    seed: int | None,
    engine: str,
    changes: dict[str, Any],
    as_json: bool,
) -> None:
    """Profile a scenario, or summarise, convert or compare a profile.

    FILE is a scenario (.yaml, .json) to run under the sampler, or else folded stacks, the output of
    `perf script` or `perf report --stdio`, or speedscope JSON; - reads standard input. Different
    events are never added together.

    \b
    Examples:
      offerscope profile cluster.yaml --round slowest --svg round.svg
      offerscope profile master.perf.txt
      perf script | offerscope profile - --folded --event cycles
      offerscope profile after.folded --diff before.folded --svg change.svg
    """
    if folded and earlier:
        raise click.UsageError("--folded prints one profile, so cannot go with --diff.")
    if sum([folded, as_json, svg == DASH, speedscope == DASH]) > 1:
        raise click.UsageError("Use only one of --folded, --json, --svg - and --speedscope -.")
    paths = [earlier, file] if earlier else [file]
    if (rounds or seed is not None or engine != "fast") and not any(map(is_scenario, paths)):
        raise click.UsageError("--round, --seed and --engine need a scenario.")
    if changes and not any(map(is_scenario, paths)):
        raise click.UsageError("--set needs a scenario.")
    check_outputs(svg, speedscope, inputs=paths)
    sampling = Sampling(rounds, seed, engine, changes)
    opened: list[Stacks] = []
    for path in paths:
        prefer = opened[0].event if opened else None
        stacks = sampling.stacks(path) if is_scenario(path) else open_profile(path, event, prefer)
        opened.append(stacks)
        for note in stacks.notes:
            warn(f"{path}: {note}")
    before = opened[0] if earlier else None
    if svg:
        write_file_or_dash(map(str.encode, to_svg(stacks, file.name, before, normalise)), svg)
    if speedscope:
        write_file_or_dash(to_speedscope(stacks, file.name), speedscope)
    if folded:
        write_file_or_dash(map(str.encode, to_folded(stacks)), DASH)
    elif DASH in (svg, speedscope):
        return
    elif before:
        print_changes(before, stacks, normalise, top, as_json)
    else:
        print_costs(stacks, top, as_json)
