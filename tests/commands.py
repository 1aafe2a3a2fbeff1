"""Runs the `offerscope` command, or a snippet of Python, in a process of its own.

Most of a short command's time goes on imports, so each is forked from a process that has done the
slowest of them. Servers, and the tests of starting and ending, run the installed program itself.
"""

import multiprocessing
import os
import sys
from importlib.metadata import entry_points
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

# Nothing that reads Django's settings, and none of our packages that register readers or commands:
# a command that forgot to import one must still fail.
PRELOADED = """
    allocator.analysis bs4 celery.app.base click
    django.core.management.commands.migrate django.forms django.test django.views.generic
    filelock jinja2 psycopg rich.console rich.progress rich.table ruamel.yaml
"""
FORK_SERVER = multiprocessing.get_context("forkserver")
FORK_SERVER.set_forkserver_preload([__name__, *PRELOADED.split()])


def environment(**settings):
    """This process's environment, with no database or broker but those given."""
    unset = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE", "DJANGO_ALLOW_ASYNC_UNSAFE")
    return {k: v for k, v in os.environ.items() if k not in unset} | {
        name: str(value) for name, value in settings.items() if value
    }


def offerscope(*arguments, **settings):
    (program,) = entry_points(group="console_scripts", name="offerscope")
    source = f"from {program.module} import {program.attr} as main; main(prog_name='offerscope')"
    return python(source, *arguments, **settings)


def python(source, *arguments, **settings):
    """As `python -c` in the current folder, with `settings` in its environment."""
    words = ["-c", *map(str, arguments)]
    with TemporaryDirectory() as scratch:
        outputs = Path(scratch, "stdout"), Path(scratch, "stderr")
        process = FORK_SERVER.Process(
            target=execute, args=[source, words, environment(**settings), outputs]
        )
        process.start()
        process.join()
        return CompletedProcess(words, process.exitcode, *(file.read_text() for file in outputs))


def execute(source, words, variables, outputs):
    for stream, file in zip((sys.stdout, sys.stderr), outputs, strict=True):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), stream.fileno())
    os.environ.clear()
    os.environ.update(variables)
    multiprocessing.set_start_method(None, force=True)
    sys.argv = words
    exec(source, vars(sys.modules["__main__"]))
