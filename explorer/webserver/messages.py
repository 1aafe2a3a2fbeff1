"""What the web process and a request process say to each other, over their pipe."""

from collections.abc import Iterable, Iterator
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

BLOCK_BYTES = 2**20


class RequestHead(NamedTuple):
    """Its body follows in blocks."""

    environ: dict[str, Any]
    has_turn: bool


class TurnWanted:
    """The request has proved to be large. Its process waits until it is sent anything."""


class ProgressReport(NamedTuple):
    stage: str
    progress: float


class ReplyHead(NamedTuple):
    """Its body follows in blocks."""

    status: int
    headers: list[tuple[str, str]]


def send_blocks(pipe: Connection, pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        for start in range(0, len(piece), BLOCK_BYTES):
            pipe.send_bytes(piece, start, min(BLOCK_BYTES, len(piece) - start))
    pipe.send_bytes(b"")


def receive_blocks(pipe: Connection) -> Iterator[bytes]:
    return iter(pipe.recv_bytes, b"")
