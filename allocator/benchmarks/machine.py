"""The machine that does the timing: what it is, and having it to oneself."""

import gc
import os
import platform
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from allocator.engine import relax_garbage_collector
from allocator.errors import InputError


def describe_machine() -> dict[str, str]:
    return {
        "host": platform.node(),
        "processor": f"{_processor()}, {os.cpu_count()} cores",
        "system": f"{platform.system()} {platform.release()}",
        "python": f"{platform.python_implementation()} {platform.python_version()}",
    }


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


@contextmanager
def benchmark_lock(waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Wait until no other benchmark is timing here, calling `waiting` meanwhile; it may raise.

    The lock is the operating system's, so a process that is killed gives it up.
    """
    default = Path(tempfile.gettempdir(), "offerscope-benchmark.lock")
    lock = FileLock(os.environ.get("OFFERSCOPE_BENCHMARK_LOCK") or default, mode=0o666)
    while not _acquired(lock):
        waiting()
    try:
        yield
    finally:
        lock.release()


def _acquired(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=0.2)
    except Timeout:
        return False
    except OSError as error:
        raise InputError(
            f"{lock.lock_file} cannot be locked: {error.strerror}. "
            "Name another file in OFFERSCOPE_BENCHMARK_LOCK."
        ) from None
    return True


@contextmanager
def frozen_heap() -> Iterator[None]:
    """Collect garbage as the commands do, and only among what is made from here on."""
    thresholds = gc.get_threshold()
    relax_garbage_collector()
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
