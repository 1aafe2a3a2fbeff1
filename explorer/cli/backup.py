"""`offerscope backup`: all data, in one file."""

import os
from pathlib import Path

import click

from allocator.errors import InputError, Problem
from explorer.cli.installation import contents, data_option, database
from explorer.cli.options import OUTPUT
from explorer.cli.terminal import progress_bar


@click.command("backup")
@click.argument("file", type=OUTPUT)
@data_option
@click.option("--replace", is_flag=True, help="Overwrite FILE if it exists.")
def command(file: Path, data: Path | None, replace: bool) -> None:
    """Write all scenarios, results and accounts to FILE. The server may keep running.

    \b
    Example:
      offerscope backup offerscope.backup
    """
    if file.exists() and not replace:
        raise InputError(Problem("This file exists. --replace overwrites it.", file=str(file)))
    if not file.parent.is_dir():
        raise InputError(Problem("There is no such folder.", file=str(file.parent)))
    if data and not os.environ.get("DATABASE_URL") and not any(data.glob("*.sqlite3")):
        raise InputError(Problem("This folder holds no Offerscope database.", file=str(data)))
    with database(data), progress_bar("Copying") as progress:
        from explorer.database.backups import back_up

        counts = back_up(file, progress)
    click.echo(f"Wrote {contents(counts)} to {file}.")
