"""The program that a `Pool` runs: a prefork Celery worker with one task.

Standard input is a socket to the supervisor. One byte sent says "ready"; its closing says that
the supervisor is gone.
"""

import gc
import os
import signal
import sys
import threading
import time
import warnings

import django
from celery import signals

from allocator.engine import relax_garbage_collector


def follow_supervisor(supervisor_socket: int) -> None:
    try:
        os.read(supervisor_socket, 1)
    finally:
        os.killpg(0, signal.SIGKILL)


def main(worker: str, processes: str) -> None:
    supervisor_socket = os.dup(sys.stdin.fileno())
    threading.Thread(target=follow_supervisor, args=[supervisor_socket], daemon=True).start()
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    relax_garbage_collector()
    django.setup()

    from explorer.database.faults import retry_until_connected
    from explorer.jobs.broker import TASK, app, wake_workers
    from explorer.jobs.claims import claimable
    from explorer.jobs.performing import load_performers, perform_next

    def perform() -> None:
        if perform_next(worker) and retry_until_connected(lambda: claimable().exists()):
            wake_workers(1)

    app.task(name=TASK)(perform)
    load_performers()
    gc.freeze()  # so that the forked processes go on sharing what has been loaded
    signals.worker_ready.connect(lambda **_: os.write(supervisor_socket, b"!"), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Django has set it up
    while not wake_workers(0):  # Celery would wait too, but longer each time
        time.sleep(2)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=prefork", f"--concurrency={processes}", *alone])


if __name__ == "__main__":
    main(*sys.argv[1:])
