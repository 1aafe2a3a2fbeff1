"""What happens inside a `Pool`: a prefork Celery worker with one task."""

import gc
import os
import signal
import threading
import time
import warnings
from multiprocessing import current_process, parent_process, set_start_method
from multiprocessing.connection import Connection

import django
from celery import signals

from allocator.engine import relax_garbage_collector


def follow_supervisor() -> None:
    if supervisor := parent_process():
        supervisor.join()
        os.killpg(0, signal.SIGKILL)


def consume(worker: str, processes: int, readiness: Connection) -> None:
    """Sends a message through `readiness` once it listens to the broker."""
    os.setsid()
    set_start_method(None, force=True)  # Jobs start their processes alike, however this one began.
    threading.Thread(target=follow_supervisor, daemon=True).start()
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    relax_garbage_collector()
    django.setup()

    from allocator.scenario import Scenario
    from explorer.database.faults import retry_until_connected
    from explorer.jobs.broker import TASK, app, wake_workers
    from explorer.jobs.claims import claimable
    from explorer.jobs.performing import load_performers, perform_next

    def perform() -> None:
        current_process().daemon = False  # A job may start processes. They end when it does.
        if perform_next(worker) and retry_until_connected(lambda: claimable().exists()):
            wake_workers(1)

    app.task(name=TASK)(perform)
    load_performers()
    Scenario.model_rebuild()  # or each process would build the validators for itself
    gc.freeze()  # so that the forked processes go on sharing what has been loaded
    signals.worker_ready.connect(lambda **_: readiness.send(None), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Django has set it up
    while not wake_workers(0):  # Celery would wait too, but longer each time
        time.sleep(2)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=prefork", f"--concurrency={processes}", *alone])
