"""Receives requests' bodies into memory, never to disk, and only so many bytes at a time.

A large body that does not fit beside those already here is left unread, so its sender waits.
"""

import socket
import time
from io import BytesIO

from django.conf import settings
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

SMALL_BODY_BYTES = 2**20
ALL_BODIES_BYTES = settings.REQUEST_BYTES + 64 * 2**20


class Body(BytesIO):
    """A request's `wsgi.input`. Closing it frees its memory for the bodies that wait."""

    admitted: dict["Body", int] = {}  # the bytes set aside for each large body
    outlives_request = False

    def admit(self, size: int) -> bool:
        if (
            self not in Body.admitted
            and sum(Body.admitted.copy().values()) + size <= ALL_BODIES_BYTES
        ):
            Body.admitted[self] = size
        return self in Body.admitted

    def close(self) -> None:
        super().close()
        Body.admitted.pop(self, None)


class BodyBuffer:
    """What waitress appends to. Past the limit it only counts, so that Django can answer 413."""

    def __init__(self, announced: int) -> None:
        self.announced = announced  # 0 if it comes in chunks
        self.received = 0
        self.body = Body()

    @property
    def size(self) -> int:
        return max(self.announced, self.received)

    def has_room(self) -> bool:
        if SMALL_BODY_BYTES < self.size <= settings.REQUEST_BYTES:
            return self.body.admit(self.announced or settings.REQUEST_BYTES)
        return True

    def append(self, data: bytes) -> None:
        self.received += len(data)
        if self.size <= settings.REQUEST_BYTES:
            self.body.write(data)

    def __len__(self) -> int:
        return self.received

    def getfile(self) -> Body:
        self.body.seek(0)
        return self.body

    def close(self) -> None:
        if not self.body.outlives_request:
            self.body.close()


class RequestParser(HTTPRequestParser):  # type: ignore[misc]
    buffer: BodyBuffer | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = self.buffer = BodyBuffer(self.content_length)


class ClientChannel(HTTPChannel):  # type: ignore[misc]
    """One client's connection."""

    parser_class = RequestParser

    def readable(self) -> bool:
        if (
            (request := self.request)
            and request.buffer is not None
            and not request.buffer.has_room()
        ):
            self.last_activity = time.time()  # or waitress would close it as idle
            return False
        return bool(super().readable())

    def handle_close(self) -> None:
        if self.request:  # it was cut off in the middle
            self.request.close()
        super().handle_close()

    def check_client_disconnected(self) -> bool:
        """Waitress itself would not notice until it next reads, which is after the reply."""
        try:
            return not self.connected or not self.socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
