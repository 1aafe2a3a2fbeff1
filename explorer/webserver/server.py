"""Starts waitress on a socket."""

import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.urls import get_resolver
from waitress.server import create_server
from waitress.task import ThreadedTaskDispatcher

from allocator.engine import relax_garbage_collector
from explorer.importing import without_collecting_garbage
from explorer.webserver.bodies import ClientChannel
from explorer.webserver.middleware import WAITING
from explorer.webserver.processes import POOL
from explorer.wsgi import application

THREADS = 8


class Threads(ThreadedTaskDispatcher):  # type: ignore[misc]
    """Keeps `THREADS` threads free for requests, however many others wait for a process."""

    def __init__(self) -> None:
        super().__init__()
        self._wanted = 0
        self._resizing = threading.Lock()
        self._add(THREADS)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        self._add(1)
        try:
            yield
        finally:
            self._add(-1)

    def _add(self, count: int) -> None:
        with self._resizing:
            self._wanted += count
            self.set_thread_count(self._wanted)


def serve_in_background(listener: socket.socket) -> None:
    POOL.warm_up()
    with without_collecting_garbage():
        get_resolver().check()  # imports every view now, not during the first request
    # A full collection scans all of Django, which would make every few replies 100 ms late.
    relax_garbage_collector()
    threads = Threads()

    def offloading_application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        return application(environ | {WAITING: threads.waiting}, start_response)

    server = create_server(
        offloading_application,
        _dispatcher=threads,
        sockets=[listener],
        ident="offerscope",
        asyncore_use_poll=True,
        connection_limit=500,
        recv_bytes=2**18,
        max_request_body_size=4 * settings.REQUEST_BYTES,
        # Django believes X-Forwarded-Proto only when it is told that a proxy stands in front.
        clear_untrusted_proxy_headers=not settings.BEHIND_TLS,
    )
    server.channel_class = ClientChannel
    threading.Thread(target=server.run, daemon=True).start()
