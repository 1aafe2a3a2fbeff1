"""`offerscope compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from allocator.analysis import Change, Comparison, compare
from allocator.analysis.changes import DEFAULT_SEEDS, worth_showing
from allocator.analysis.comparison import Timing, switch_mode
from allocator.durations import duration
from allocator.scenario import edit_scenario
from allocator.scenario.difference import in_full
from allocator.scenario.phrases import number, plural
from explorer.cli.options import INPUT, json_option, plugin_option, set_option
from explorer.cli.reading import open_scenario
from explorer.cli.terminal import print_json, print_table, progress_bar, say

ROWS_SHOWN = 40


@click.command("compare")
@click.argument("before", type=INPUT)
@click.argument("after", type=INPUT, required=False)
@click.option(
    "--other-mode",
    is_flag=True,
    help="In place of AFTER: BEFORE under direct scheduling or, if it is direct, under offers.",
)
@click.option("--seeds", default=DEFAULT_SEEDS, show_default=True, help="Pairs of runs to make.")
@click.option("--all", "everything", is_flag=True, help="List the unchanged figures too.")
@set_option
@plugin_option
@json_option
def command(
    before: Path,
    after: Path | None,
    other_mode: bool,
    seeds: int,
    everything: bool,
    changes: dict[str, Any],
    as_json: bool,
) -> None:
    """Run two scenarios on paired seeds, and say who gains and loses.

    Changed quota and weights are printed as requests for the Mesos master at $MASTER.
    --set applies to both scenarios.

    \b
    Examples:
      offerscope compare cluster.yaml fixed.yaml
      offerscope compare cluster.yaml fixed.yaml --seeds 30 --json
      offerscope compare cluster.yaml --other-mode
    """
    if other_mode == (after is not None):
        raise click.UsageError("Give either a second scenario, AFTER, or --other-mode.")
    old = open_scenario(before, changes)
    new = open_scenario(after, changes) if after else edit_scenario(old, switch_mode(old).changes)
    with progress_bar("Comparing") as progress:
        found = compare(old, new, seeds=seeds, progress=progress)
    if as_json:
        print_json(found.as_json())
        return
    say(f"{found.sentence}{_pace(found.timing)}\n")
    for note in found.notes:
        say(f"Note: {note}")
    most = None if everything else ROWS_SHOWN
    differences = [(one.path, in_full(one.before), in_full(one.after)) for one in found.differences]
    _print_some(["field", "before", "after"], differences, "What differs", most)
    rows = [
        _row(change)
        for change in (found.changes if everything else worth_showing(found.changes))
        if everything or change.scope == "cluster" or change.verdict != "no clear change"
    ]
    columns = ["", "figure", "before", "after", "change", "95% interval>", "verdict"]
    _print_some(columns, rows, f"Means over {found.seeds} paired seeds (times in s)", most)
    _print_offers_and_time(found)
    _print_requests(found)


def _print_requests(found: Comparison) -> None:
    """Commands are echoed, since `say` would fold them. Those for emergencies are comments."""
    for request in found.requests:
        masters = "" if request.masters == "any" else f" (Mesos {request.masters})"
        note = request.note.removeprefix(request.warning).lstrip()
        say(f"\n{request.method} {request.path}{masters}  {note}".rstrip())
        click.echo(request.command)
        if request.undo:
            click.echo(f"# To put the old quota back: {request.undo}")
    for withheld in found.withheld:
        masters = "" if withheld.masters == "any" else f" for Mesos {withheld.masters}"
        say(f"\nNo request is written{masters}. {withheld.reason}")
        if withheld.override:
            click.echo(f"# To force it: {withheld.override}".replace("\n", "\n# "))


def _pace(timing: Timing) -> str:
    if timing.verdict == "no clear change":
        return ""
    return f" The allocator is {max(timing.ratio, 1 / timing.ratio):.3g}× {timing.verdict}."


def _row(change: Change) -> tuple[object, ...]:
    interval = None
    if change.low is not None and change.high is not None and change.low != change.high:
        interval = f"{number(change.low)} to {number(change.high)}"
    subject = f"{change.scope} {change.name}".rstrip()
    figures = change.before, change.after, change.change
    return subject, change.figure, *figures, interval, change.verdict


def _print_some(
    columns: list[str], rows: Sequence[Sequence[object]], title: str, most: int | None
) -> None:
    if rows:
        print_table(columns, rows[:most], title)
    if most and len(rows) > most:
        say(f"... and {plural(len(rows) - most, 'more row')}; --all lists them.\n")


def _print_offers_and_time(found: Comparison) -> None:
    differing = found.seeds - found.seeds_with_same_offers
    start = found.first_different_round
    if len(set(found.modes)) == 1:
        made = "Placements" if "direct" in found.modes else "Offers"
        say(
            f"{made} differ on {differing} of {found.seeds} seeds"
            + (f"; on the first, from round {start:,}." if start else ".")
        )
    timing = found.timing
    say(
        f"Time in the allocator: {duration(timing.before)}, then {duration(timing.after)}"
        f" ({timing.ratio:.3g}×, 99% interval {timing.low:.3g} to {timing.high:.3g}):"
        f" {timing.verdict}."
    )
