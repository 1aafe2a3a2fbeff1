"""Calling one function on many inputs in several processes, none of which outlives its caller."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from multiprocessing.context import BaseContext
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from allocator.engine import relax_garbage_collector
from allocator.engine.plugins import LOADED_FILES, load_plugins
from allocator.errors import InputError

Key = TypeVar("Key")
Input = TypeVar("Input")
Output = TypeVar("Output")

HEARTBEAT_SECONDS = 0.25
SECONDS_TO_SEND = 2

# These two are set in a pool's processes only, so that the function is sent just once.
_function: Callable[[Any], Any]
_may_exit: threading.Semaphore


class Calls(Generic[Key, Input, Output]):
    """Inputs may be added while the outputs of earlier ones are being read."""

    def __init__(
        self,
        function: Callable[[Input], Output],
        processes: int,
        context: BaseContext | None = None,
    ) -> None:
        self._function, self._processes = function, processes
        self._context = context or get_context()
        self._waiting: deque[tuple[Key, Input]] = deque()

    def add(self, key: Key, input: Input) -> None:
        self._waiting.append((key, input))

    def as_finished(
        self, heartbeat: Callable[[], None] = lambda: None
    ) -> Generator[tuple[Key, Output], None, None]:
        """Each input's key with its output, in the order in which they are ready.

        `heartbeat` is called while none is, and may raise to stop them all.
        """
        their_end, our_end = Pipe(duplex=False)
        inherits = self._context.get_start_method() == "fork"
        arguments = self._function, [] if inherits else LOADED_FILES, their_end, our_end
        pool = ProcessPoolExecutor(self._processes, self._context, _start, arguments)
        keys: dict[Future[Output], Key] = {}
        ready: SimpleQueue[Future[Output]] = SimpleQueue()
        with pool, their_end, our_end:  # The pipe closes first, or the pool would finish its queue.
            try:
                while self._waiting or keys:
                    while self._waiting:
                        key, input = self._waiting.popleft()
                        keys[call := pool.submit(_call, input)] = key
                        call.add_done_callback(ready.put)
                    try:
                        call = ready.get(timeout=HEARTBEAT_SECONDS)
                    except Empty:
                        heartbeat()
                    else:
                        yield keys.pop(call), call.result()
            except BrokenProcessPool:
                advice = " Try it with fewer." if self._processes > 1 else ""
                raise InputError(
                    f"One of its processes was killed, perhaps for want of memory.{advice}"
                ) from None


def as_finished(
    function: Callable[[Input], Output], inputs: Mapping[int, Input], processes: int
) -> Iterator[tuple[int, Output]]:
    """Each input's number with its output, in the order in which they are ready."""
    if min(processes, len(inputs)) <= 1:
        yield from ((number, function(each)) for number, each in inputs.items())
        return
    calls: Calls[int, Input, Output] = Calls(function, min(processes, len(inputs)))
    for number, input in inputs.items():
        calls.add(number, input)
    yield from calls.as_finished()


def _start(
    function: Callable[[Any], Any], plugins: list[Path], their_end: Connection, our_end: Connection
) -> None:
    global _function, _may_exit
    _function, _may_exit = function, threading.Semaphore(0)
    our_end.close()
    threading.Thread(target=_exit_when_closed, args=[their_end], daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle.
    relax_garbage_collector()
    load_plugins(plugins)


def _exit_when_closed(pipe: Connection) -> None:
    """Not while an output is being sent, or the pool would wait forever for the rest of it."""
    pipe.poll(None)
    _may_exit.acquire(timeout=SECONDS_TO_SEND)
    os._exit(0)


def _call(each: Any) -> Any:
    _may_exit.release()
    try:
        return _function(each)
    finally:
        _may_exit.acquire()
