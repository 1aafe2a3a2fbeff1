"""`offerscope bench-log`: the timings in Mesos benchmark logs, side by side."""

from dataclasses import asdict
from pathlib import Path

import click

from allocator.benchmarks.logs import NO_TIMINGS, Log, LogComparison, read_logs, side_by_side
from allocator.durations import duration
from explorer.cli.options import FILE_OR_DASH, json_option
from explorer.cli.reading import read_file_or_dash
from explorer.cli.terminal import print_json, print_table, say, warn

_UNREAD_SHOWN = 10


@click.command("bench-log")
@click.argument("files", nargs=-1, required=True, type=FILE_OR_DASH)
@json_option
def command(files: tuple[Path, ...], as_json: bool) -> None:
    """Show a Mesos benchmark log's series side by side.

    The log may be wrapped, quoted or run together, and have headings such as Before and After.
    Several files of one series each are compared with the first, unless two have names that tell
    which came before. A file named - is standard input.

    \b
    Examples:
      offerscope bench-log review.txt
      offerscope bench-log before.txt after.txt --json
      git log -1 --format=%B | offerscope bench-log -
    """
    log = read_logs((str(path), read_file_or_dash(path)) for path in files)
    for warning in log.warnings:
        warn(warning)
    comparisons = side_by_side(log.measurements)
    if as_json:
        print_json({**asdict(log), "comparisons": comparisons})
        return
    if not comparisons:
        say(NO_TIMINGS)
    for comparison in comparisons:
        _print_comparison(comparison)
    _print_unread(log)


def _print_comparison(comparison: LogComparison) -> None:
    for finding in comparison.findings:
        say(finding)
    columns = ["step", f"{comparison.series[0]}>"]
    for name in comparison.series[1:]:
        columns += [f"{name}>", "ratio>"]
    settings: dict[str, list[list[str]]] = {}
    for row in comparison.rows:
        cells = [row.label, duration(row.seconds[0])]
        for seconds, ratio in zip(row.seconds[1:], row.ratios[1:], strict=True):
            cells += [duration(seconds), "-" if ratio is None else f"{ratio:.3g}×"]
        settings.setdefault(row.setting, []).append(cells)
    for setting, rows in settings.items():
        print_table(columns, rows, title=setting or comparison.title or None)


def _print_unread(log: Log) -> None:
    if log.unread:
        places = [f"{unread.written} (line {unread.line})" for unread in log.unread[:_UNREAD_SHOWN]]
        more = f" and {len(log.unread) - len(places):,} more" if log.unread[_UNREAD_SHOWN:] else ""
        say(f"Left out, as no benchmark's line states them: {', '.join(places)}{more}.")
