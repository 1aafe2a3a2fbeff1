"""Calling one function on many inputs in several processes, none of which outlives its caller."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import Pipe, get_start_method
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from allocator.engine import relax_garbage_collector
from allocator.engine.plugins import LOADED_FILES, load_plugins
from allocator.errors import InputError

Input = TypeVar("Input")
Output = TypeVar("Output")

_function: Callable[[Any], Any]  # Set in a pool's processes only, so that it is sent just once.


def as_finished(
    function: Callable[[Input], Output], inputs: Mapping[int, Input], processes: int
) -> Iterator[tuple[int, Output]]:
    """Each input's number with its output, in the order in which they are ready."""
    processes = min(processes, len(inputs))
    if processes <= 1:
        yield from ((number, function(each)) for number, each in inputs.items())
        return
    their_end, our_end = Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        processes, initializer=_start, initargs=(function, LOADED_FILES, their_end, our_end)
    )
    with pool, their_end, our_end:  # The pipe closes first, or the pool would finish its queue.
        try:
            numbers = {pool.submit(_call, each): number for number, each in inputs.items()}
            yield from ((numbers[done], done.result()) for done in as_completed(numbers))
        except BrokenProcessPool:
            raise InputError(
                "One of its processes was killed, perhaps for want of memory. Try it with fewer."
            ) from None


def _start(
    function: Callable[[Any], Any], plugins: list[Path], their_end: Connection, our_end: Connection
) -> None:
    global _function
    _function = function
    our_end.close()
    threading.Thread(target=_exit_when_closed, args=[their_end], daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle.
    relax_garbage_collector()
    if get_start_method() != "fork":  # Only a fork inherits them.
        load_plugins(plugins)


def _exit_when_closed(pipe: Connection) -> None:
    pipe.poll(None)
    os._exit(0)


def _call(each: Any) -> Any:
    return _function(each)
