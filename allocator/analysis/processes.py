"""Calling one function on many inputs in several processes, none of which outlives its caller."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import Pipe, get_start_method
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from allocator.engine import relax_garbage_collector
from allocator.engine.plugins import LOADED_FILES, load_plugins
from allocator.errors import InputError

Input = TypeVar("Input")
Output = TypeVar("Output")

_function: Callable[[Any], Any]  # Set in a pool's processes only, so that it is sent just once.


class Calls(Generic[Input, Output]):
    """Iterate for each input's number with its output, in the order in which they are ready.

    More inputs may be added meanwhile.
    """

    def __init__(self, function: Callable[[Input], Output], processes: int) -> None:
        self._function, self._processes = function, processes
        self._waiting: deque[tuple[int, Input]] = deque()

    def add(self, number: int, input: Input) -> None:
        self._waiting.append((number, input))

    def __iter__(self) -> Iterator[tuple[int, Output]]:
        return self._in_a_pool() if self._processes > 1 else self._in_this_process()

    def _in_this_process(self) -> Iterator[tuple[int, Output]]:
        while self._waiting:
            number, input = self._waiting.popleft()
            yield number, self._function(input)

    def _in_a_pool(self) -> Iterator[tuple[int, Output]]:
        their_end, our_end = Pipe(duplex=False)
        arguments = self._function, LOADED_FILES, their_end, our_end
        pool = ProcessPoolExecutor(self._processes, initializer=_start, initargs=arguments)
        numbers: dict[Future[Output], int] = {}
        ready: SimpleQueue[Future[Output]] = SimpleQueue()
        with pool, their_end, our_end:  # The pipe closes first, or the pool would finish its queue.
            try:
                while self._waiting or numbers:
                    while self._waiting:
                        number, input = self._waiting.popleft()
                        numbers[call := pool.submit(_call, input)] = number
                        call.add_done_callback(ready.put)
                    call = ready.get()
                    yield numbers.pop(call), call.result()
            except BrokenProcessPool:
                raise InputError(
                    "One of its processes was killed, perhaps for want of memory. "
                    "Try it with fewer."
                ) from None


def as_finished(
    function: Callable[[Input], Output], inputs: Mapping[int, Input], processes: int
) -> Iterator[tuple[int, Output]]:
    calls = Calls(function, min(processes, len(inputs)))
    for number, input in inputs.items():
        calls.add(number, input)
    return iter(calls)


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
