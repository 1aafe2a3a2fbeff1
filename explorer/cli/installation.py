"""What the commands that use the database share. Django loads only when one of them runs."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from allocator.engine import relax_garbage_collector
from allocator.engine.plugins import ENVIRONMENT_VARIABLE, files_in_environment
from allocator.errors import InputError
from allocator.scenario.phrases import plural, series


def _name_plugins(context: click.Context, option: click.Parameter, files: tuple[Path, ...]) -> None:
    """In the environment, so that every process of the server and the worker loads them."""
    if files:
        named = [*files_in_environment(), *files]
        os.environ[ENVIRONMENT_VARIABLE] = os.pathsep.join(str(file.absolute()) for file in named)


server_plugin_option = click.option(
    "--plugin",
    metavar="FILE",
    type=click.Path(path_type=Path),
    multiple=True,
    expose_value=False,
    callback=_name_plugins,
    help="Load this file of sorters or placements, besides those in OFFERSCOPE_PLUGINS.",
)
data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="The data folder.  [default: OFFERSCOPE_DATA, or your user's data folder]",
)
concurrency_option = click.option(
    "--concurrency",
    type=click.IntRange(1, 256),
    default=min(os.cpu_count() or 1, 4),
    envvar="OFFERSCOPE_CONCURRENCY",
    show_default="one a core, up to 4",
    help="How many jobs the worker performs at once.",
)


@contextmanager
def database(data: Path | None) -> Iterator[None]:
    """Sets Django up on a data folder, with its database migrated."""
    if data:
        os.environ["OFFERSCOPE_DATA"] = str(data.absolute())
    os.environ["DJANGO_SETTINGS_MODULE"] = "explorer.settings"
    import django
    from django.db import DatabaseError

    relax_garbage_collector()  # Loading Django leaves no garbage to find.
    django.setup()
    from explorer.database.migrating import migrate

    try:
        migrate()
        yield
    except DatabaseError as error:
        raise InputError(f"The database cannot be used: {error}") from error


def stop_signal() -> threading.Event:
    """Set by Ctrl-C, by a request to terminate, or when the terminal closes."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
            # From another thread, as the one interrupted may be holding the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


def contents(counts: dict[str, int]) -> str:
    """What a backup holds, given its number of rows for each model."""
    nouns = {"scenarios.Scenario": "scenario", "runs.Run": "run", "auth.User": "account"}
    parts = [plural(counts[model], noun) for model, noun in nouns.items()]
    return series([*parts, "all other results"])
