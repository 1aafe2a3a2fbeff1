"""Keeps SQLite usable on a disk that is nearly or wholly full.

SQLite needs free space even to delete, or to record that a job has failed: each change is first
added to a log. So new data is refused a little before the disk is full, and a reserve file is held
that can be given up when something else has filled it.
"""

import errno
import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

RESERVE_BYTES = 16 * 2**20  # or a tenth of a smaller disk
NEARLY_FULL_BYTES = 64 * 2**20
SMALL_WRITE_BYTES = 4096
PAGES_AT_ONCE = 32
SECONDS_FOR_A_CHECKPOINT = 2
# Without these, nobody could log in to delete anything, and workers would count as dead.
ALWAYS_STORED = ('INSERT INTO "django_session"', 'INSERT INTO "jobs_worker"')


def database_file() -> Path | None:
    """None for PostgreSQL, which looks after its own disk."""
    file = Path(connection.settings_dict["NAME"] or "")
    return file if connection.vendor == "sqlite" and file.is_file() else None


def reserve_size(file: Path) -> int:
    return min(RESERVE_BYTES, shutil.disk_usage(file).total // 10)


def watch_writes(connection: BaseDatabaseWrapper, **_: object) -> None:
    """Receives `connection_created`."""
    watched = refuse_without_room in connection.execute_wrappers
    if connection.alias == DEFAULT_DB_ALIAS and database_file() and not watched:
        connection.execute_wrappers.insert(0, refuse_without_room)


def refuse_without_room(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any
) -> Any:
    if not sql.startswith(("INSERT", "UPDATE")) or sql.startswith(ALWAYS_STORED):
        return execute(sql, params, many, context)
    params = list(params) if many else params
    values = chain.from_iterable(params) if many else params or ()
    size = sum(len(v) if isinstance(v, str | bytes | memoryview) else 8 for v in values)
    if (sql.startswith("INSERT") or size > SMALL_WRITE_BYTES) and not has_room_for(size):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    result = execute(sql, params, many, context)
    if size > SMALL_WRITE_BYTES:
        transaction.on_commit(make_room)  # moves it out of the log while there is room for it
    return result


def has_room_for(size: int) -> bool:
    """New pages are written twice: to the log, and later to the database's own file."""
    if not (file := database_file()):
        return True
    pages, page_size = (pragma(connection.connection, name) for name in ("page_count", "page_size"))
    not_in_file_yet = max(0, pages * page_size - file.stat().st_size)
    return shutil.disk_usage(file).free > 2 * (size + not_in_file_yet) + reserve_size(file)


def make_room() -> None:
    """Gives up or restores the reserve. On a nearly full disk, also keeps the log from growing."""
    if not (file := database_file()):
        return
    reserve, size = file.with_name(f"{file.name}-reserve"), reserve_size(file)
    free = shutil.disk_usage(file).free
    with suppress(OSError, sqlite3.OperationalError):  # busy or full: the next call tries again
        if free < size // 2:
            reserve.unlink(missing_ok=True)
        elif free > 2 * size and not reserve.exists():
            reserve.write_bytes(os.urandom(size))  # zeros would be compressed by some file systems
        if free < NEARLY_FULL_BYTES:
            with closing(sqlite3.connect(file, timeout=0.1)) as database:
                pragma(database, "wal_checkpoint(TRUNCATE)")


def shrink_database() -> None:
    """Gives the pages of deleted rows back to the disk, in steps as small as its room requires."""
    if not (file := database_file()) or connection.in_atomic_block:
        return
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(file, timeout=1)) as database:
        while pragma(database, "auto_vacuum") and pragma(database, "freelist_count"):
            roomy = shutil.disk_usage(file).free > NEARLY_FULL_BYTES
            database.executescript(f"PRAGMA incremental_vacuum({2048 if roomy else PAGES_AT_ONCE})")
            make_room()
        # Only a checkpoint shortens the file, and SQLite skips ours while another is under way.
        deadline = time.monotonic() + SECONDS_FOR_A_CHECKPOINT
        while pragma(database, "wal_checkpoint(PASSIVE)") and time.monotonic() < deadline:
            time.sleep(0.02)
    make_room()


def allow_shrinking() -> None:
    """An older database is rewritten once for this. Without room for that, it reuses its pages."""
    if file := database_file():
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(file, timeout=1)) as old:
            roomy = shutil.disk_usage(file).free > 3 * file.stat().st_size
            if roomy and not pragma(old, "auto_vacuum"):
                old.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
                pragma(old, "wal_checkpoint(TRUNCATE)")


def pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchall()[0][0])
