"""The ways in which storage fails: it is out of reach or full, or two transactions clash."""

import errno
import time
from collections.abc import Callable
from typing import TypeVar

from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction

from explorer.database.disk_space import make_room

T = TypeVar("T")

DATABASE_FAULTS = (OperationalError, InterfaceError)
DISK_FULL = (
    "The database's disk is full, so nothing was saved. "
    "Delete some runs or scenarios, or free other space on it, and try again."
)

TRIES_AFTER_A_CONFLICT = 4

POSTGRESQL_DISK_FULL, POSTGRESQL_DEADLOCK, POSTGRESQL_FOREIGN_KEY = "53100", "40P01", "23503"
SQLITE_DISK_FULL = {"SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"}


def is_disk_full(error: BaseException) -> bool:
    cause = error.__cause__ or error  # Django wraps the driver's own error
    return (
        getattr(cause, "errno", None) in {errno.ENOSPC, errno.EDQUOT}
        or getattr(cause, "sqlstate", None) == POSTGRESQL_DISK_FULL
        or getattr(cause, "sqlite_errorname", None) in SQLITE_DISK_FULL
    )


def is_deadlock(error: BaseException) -> bool:
    return getattr(error.__cause__, "sqlstate", None) == POSTGRESQL_DEADLOCK


def breaks_foreign_key(error: BaseException) -> bool:
    """Whether one transaction deleted a row while another added one that refers to it."""
    return (
        getattr(error.__cause__, "sqlstate", None) == POSTGRESQL_FOREIGN_KEY
        or getattr(error.__cause__, "sqlite_errorname", None) == "SQLITE_CONSTRAINT_FOREIGNKEY"
    )


def retry_after_conflicts(change: Callable[[], T]) -> T:
    """Makes a change in one transaction, which starts again if it clashes with another."""
    for _ in range(TRIES_AFTER_A_CONFLICT):
        try:
            return transaction.atomic(change)()
        except DatabaseError as error:
            if not (is_deadlock(error) or breaks_foreign_key(error)):
                raise
    return transaction.atomic(change)()


def retry_until_connected(query: Callable[[], T]) -> T:
    """The query's result, however long the database takes to come back."""
    while True:
        try:
            return query()
        except DATABASE_FAULTS:
            if connection.in_atomic_block:
                raise
            connection.close()
            make_room()
            time.sleep(0.5)
