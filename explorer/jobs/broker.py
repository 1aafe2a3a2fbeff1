"""The Celery application. docs/operating.md gives the reasons for its main settings."""

import logging
from hashlib import sha256
from typing import Any

from celery import Celery
from django.conf import settings
from kombu.exceptions import KombuError

logger = logging.getLogger(__name__)

# A question forks the process, and a job's limit on memory counts both.
MEGABYTES_KEPT = min(512, settings.JOB_MEGABYTES // 3)
"""A process that has grown past this is replaced after its job."""
TASK = "offerscope.perform_next"
MESSAGES_AT_ONCE = 32


def broker_settings() -> dict[str, Any]:
    if settings.REDIS_URL:
        timeouts = {"socket_connect_timeout": 2, "socket_timeout": 5, "socket_keepalive": True}
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": timeouts}
    folder = settings.DATA_FOLDER / "queue"
    folder.mkdir(exist_ok=True)
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "explorer.jobs.transport:Transport",
        "broker_transport_options": {
            "data_folder_in": str(folder),
            "data_folder_out": str(folder),
            "polling_interval": 0.05,
        },
    }


def queue_name() -> str:
    """Named after the database, so that installations can share one Redis."""
    database = str(settings.DATABASES["default"]["NAME"])
    return "offerscope-" + sha256(database.encode()).hexdigest()[:8]


app = Celery("offerscope")
app.conf.update(
    **broker_settings(),
    task_default_queue=queue_name(),
    task_acks_late=True,
    task_ignore_result=True,
    broker_connection_max_retries=None,  # for ever
    broker_connection_retry_on_startup=True,
    worker_prefetch_multiplier=1,
    # A job does not need the broker once it has started, so losing it changes nothing.
    worker_enable_prefetch_count_reduction=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_lost_wait=0.1,  # a killed process has no late result to wait for
    worker_proc_alive_timeout=60,
    CELERY_DB_REUSE_MAX=1000,  # or each of a sweep's points would connect to the database anew
    # In KiB. A process that a large job has swollen is replaced before the next one.
    worker_max_memory_per_child=MEGABYTES_KEPT * 1024,
)


def wake_workers(jobs: int) -> bool:
    """Sends one message a job. If the broker is down, a supervisor sends them later.

    A long queue gets only its first few now: each job that ends sends the next.
    """
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            for _ in range(min(jobs, MESSAGES_AT_ONCE)):
                app.send_task(TASK, connection=connection, retry=False, ignore_result=True)
    except (KombuError, OSError) as error:
        logger.warning("Jobs stay queued until the broker answers: %s", error)
        return False
    return True
