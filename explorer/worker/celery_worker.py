"""What a `Pool` runs: a prefork Celery worker with one task."""

import gc
import os
import time
import warnings
from multiprocessing.connection import Connection

from celery import signals

from explorer.database.faults import retry_until_connected
from explorer.jobs.broker import TASK, app, wake_workers
from explorer.jobs.claims import claimable
from explorer.jobs.performing import perform_next


def run_worker(worker: str, processes: int, supervisor: Connection) -> None:
    """Sends the supervisor one message, once it listens to the broker."""
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.filterwarnings("ignore", "You're running the worker with superuser")

    def perform() -> None:
        if perform_next(worker) and retry_until_connected(lambda: claimable().exists()):
            wake_workers(1)

    app.task(name=TASK)(perform)
    gc.freeze()  # so that the forked processes go on sharing what has been loaded
    signals.worker_ready.connect(lambda **_: supervisor.send("ready"), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Django has set it up
    while not wake_workers(0):  # Celery would wait too, but longer each time
        time.sleep(2)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=prefork", f"--concurrency={processes}", *alone])
