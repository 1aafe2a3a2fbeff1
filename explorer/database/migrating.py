"""Brings the database up to this version, safely when several processes start at once."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from allocator.errors import InputError
from explorer.database.disk_space import allow_shrinking, make_room

PATIENCE_SECONDS = 15
ADVISORY_LOCK = 0x0FFE25C0


def migrate() -> None:
    make_room()
    connect()
    with migration_lock():
        allow_shrinking()
        apply_migrations(DEFAULT_DB_ALIAS)


def apply_migrations(alias: str) -> None:
    executor = MigrationExecutor(connections[alias])
    graph = executor.loader.graph
    if set(executor.loader.applied_migrations) - set(graph.nodes):
        raise InputError("This data was written by a newer Offerscope. Upgrade to open it.")
    if executor.migration_plan(graph.leaf_nodes()):
        call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)


def connect() -> None:
    """Waits a little for a database server that was started at the same moment as we were."""
    give_up = time.monotonic() + (PATIENCE_SECONDS if connection.vendor == "postgresql" else 0)
    while True:
        try:
            # Two first connections to SQLite would race to turn on its write-ahead log.
            with FileLock(settings.DATA_FOLDER / "migrate.lock"):
                return connection.ensure_connection()
        except OperationalError:
            if time.monotonic() >= give_up:
                raise
            time.sleep(0.5)


@contextmanager
def migration_lock() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_FOLDER / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
    try:
        yield
    finally:
        connection.close()  # which frees the lock
