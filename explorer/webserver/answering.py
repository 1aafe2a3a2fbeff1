"""What happens inside a request process: it answers one request after another, as Django would."""

import os
import signal
import sys
import threading
from contextlib import closing, suppress
from io import BytesIO
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from typing import Any

from django.db import connection as database
from psycopg.pq import TransactionStatus

from explorer.jobs.offloading import request_progress
from explorer.webserver.messages import (
    ProgressReport,
    ReplyHead,
    RequestHead,
    TurnWanted,
    receive_blocks,
    send_blocks,
)

SMALL_REQUEST_SECONDS = 1.0  # of processor time


def answer_requests(pipe: Connection) -> None:
    threading.Thread(target=end_with_web_process, daemon=True).start()
    request_progress.report = lambda stage, done: pipe.send(ProgressReport(stage, done))
    signal.signal(signal.SIGPROF, lambda *_: wait_for_turn(pipe))
    with suppress(EOFError, ConnectionError):
        while True:
            answer(pipe, pipe.recv())


def end_with_web_process() -> None:
    if web_process := parent_process():
        web_process.join()
        os._exit(0)


def answer(pipe: Connection, request: RequestHead) -> None:
    from explorer.wsgi import application  # which imports this module, through its middleware

    def start_response(status: str, headers: list[tuple[str, str]], *_: object) -> Any:
        signal.setitimer(signal.ITIMER_PROF, 0)
        pipe.send(ReplyHead(int(status[:3]), headers))

    with BytesIO() as body:
        body.writelines(receive_blocks(pipe))
        body.seek(0)
        request_progress.stage("")
        if not request.has_turn:
            signal.setitimer(signal.ITIMER_PROF, SMALL_REQUEST_SECONDS, 0.1)
        environ = request.environ | {"wsgi.input": body, "wsgi.errors": sys.stderr}
        with closing(application(environ, start_response)) as reply:
            send_blocks(pipe, reply)


def wait_for_turn(pipe: Connection) -> None:
    # Waiting inside a transaction would keep its locks, so the timer asks again until it is over.
    if not in_transaction() and signal.setitimer(signal.ITIMER_PROF, 0) != (0, 0):
        pipe.send(TurnWanted())
        pipe.recv()


def in_transaction() -> bool:
    """Asks the driver, since a signal may come just as Django begins or commits one."""
    if (driver := database.connection) is None:
        return False
    if database.vendor == "sqlite":
        return bool(driver.in_transaction)
    return bool(driver.info.transaction_status != TransactionStatus.IDLE)
