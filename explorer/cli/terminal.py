"""How the commands print: text, tables, progress bars and JSON."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
import orjson

if TYPE_CHECKING:
    from rich.console import RenderableType

BYTE_UNITS = {"TB": 2.0**40, "GB": 2.0**30, "MB": 2.0**20, "KB": 2.0**10}
# In a pipe or a file nothing is gained by folding a table's cells.
UNBOUNDED_WIDTH = 10_000
# Names come from users' files, and must not be able to send commands to the terminal.
CONTROL_CHARACTERS = {code: "\ufffd" for code in [*range(32), *range(127, 160)] if code != 10}


def print_json(value: object) -> None:
    click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_NON_STR_KEYS))


def say(text: str = "") -> None:
    click.echo(_drawn(text.translate(CONTROL_CHARACTERS)), nl=False)


def warn(text: str) -> None:
    click.echo(text.translate(CONTROL_CHARACTERS), err=True)


def memory(size: int | None) -> str:
    """Bytes to three significant digits, in the unit that suits them."""
    if size is None or abs(size) < 1024:
        return "-" if size is None else f"{size} B"
    unit = next(unit for unit, least in BYTE_UNITS.items() if abs(size) >= least * 0.9995)
    scaled = size / BYTE_UNITS[unit]
    return f"{scaled:,.{0 if abs(scaled) >= 99.95 else 1 if abs(scaled) >= 9.995 else 2}f} {unit}"


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    """Columns of numbers, and those whose name ends in ">", are aligned to the right."""
    from rich import box
    from rich.table import Table

    body = list(rows)
    table = Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
    for place, name in enumerate(columns):
        numeric = name.endswith(">") or any(isinstance(row[place], int | float) for row in body)
        heading = _cell(name.removesuffix(">"))
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in body:
        table.add_row(*map(_cell, row))
    lines = [line.rstrip() for line in _drawn(table).split("\n")]  # rich pads them all
    click.echo("\n".join(lines).strip("\n") + "\n")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Give a `progress(done, total)` callable, which draws only if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _drawn(content: "RenderableType") -> str:
    from rich.console import Console

    width = None if sys.stdout.isatty() else UNBOUNDED_WIDTH
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    with console.capture() as drawn:
        console.print(content)
    return drawn.get()


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:,.3f}".rstrip("0").rstrip(".")
    if isinstance(value, int):
        return f"{value:,}"
    return str(value).translate(CONTROL_CHARACTERS)
