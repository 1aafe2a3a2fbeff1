"""Lets a few threads do something at once, in the order in which they came."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TICK_SECONDS = 0.25


class Turns:
    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self.queue: list[object] = []  # those whose turn it is, then those that wait
        self._moved = threading.Condition()

    @contextmanager
    def take(self, while_waiting: Callable[[], None]) -> Iterator[None]:
        """`while_waiting` is called at every tick, and may raise to give up."""
        ticket = object()
        with self._moved:
            self.queue.append(ticket)
        try:
            while not self._comes_up(ticket):
                while_waiting()
            yield
        finally:
            with self._moved:
                self.queue.remove(ticket)
                self._moved.notify_all()

    def _comes_up(self, ticket: object) -> bool:
        with self._moved:
            return self._moved.wait_for(lambda: ticket in self.queue[: self.at_once], TICK_SECONDS)
