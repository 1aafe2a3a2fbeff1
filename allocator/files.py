"""Turning an uploaded or named file into text, whatever saved it."""

import gzip
import json
import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import BinaryIO, NamedTuple

from allocator.errors import InputError, Problem
from allocator.limits import MAX_FILE_BYTES

__all__ = ["Decoded", "read_bytes", "read_json_lines", "read_text", "stream_text"]

GZIP_MAGIC = b"\x1f\x8b"
NOT_TEXT = "This is not text in UTF-8, or in UTF-16 with a BOM. Unpack or save it so."
DAMAGED_GZIP = "This gzip file is truncated or damaged. Copy it again."
BLOCK_CHARACTERS = 2**18

Content = bytes | Path
"""A file's bytes, or where they are if they may be too many to hold."""

# It logs that it replaced characters, and `read_text` has its own message for that.
logging.getLogger("bs4.dammit").disabled = True


class Decoded(NamedTuple):
    text: str
    warnings: list[str]
    """For the user to see: which encoding was taken, if the file was not in Unicode."""


def read_bytes(path: str | Path) -> bytes:
    """A file's content. One past the size limit is refused without being read."""
    path = Path(path)
    try:
        check_size(path.stat().st_size, MAX_FILE_BYTES)
        with path.open("rb") as file:
            # A pipe has no size to check beforehand.
            data = file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(Problem(f"cannot be read: {error.strerror}.", str(path))) from None
    except InputError as error:
        raise error.in_file(str(path)) from None
    return data


def content_of(path: str) -> Content:
    """A pipe can be read only once, so its bytes are held."""
    return Path(path) if Path(path).is_file() else read_bytes(path)


def read_content(content: Content) -> bytes:
    return content if isinstance(content, bytes) else read_bytes(content)


def size_of(content: Content) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size


@contextmanager
def opened(content: Content) -> Iterator[BinaryIO]:
    try:
        with BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(DAMAGED_GZIP) from None
    except OSError as error:
        raise InputError(Problem(f"cannot be read: {error.strerror}.", str(content))) from None


def encoding_of(start: bytes) -> str:
    """For text that is read in pieces: a BOM decides, and otherwise it is UTF-8."""
    from bs4.dammit import EncodingDetector

    return EncodingDetector.strip_byte_order_mark(start)[1] or "utf-8"


def stream_text(content: Content, progress: Callable[[int], object]) -> Iterator[str]:
    """Its text in blocks, gunzipped if need be. `progress` gets the bytes that each one took."""
    with opened(content) as file:
        is_packed = file.read(2) == GZIP_MAGIC
        file.seek(0)
        plain = gzip.GzipFile(fileobj=file) if is_packed else file
        encoding = encoding_of(plain.read(4))
        plain.seek(0)
        # Other programs write to the same log, in any encoding.
        text, position = TextIOWrapper(plain, encoding, errors="replace"), 0
        while block := text.read(BLOCK_CHARACTERS):
            progress(file.tell() - position)
            position = file.tell()
            yield block


def read_text(data: bytes, limit: int = MAX_FILE_BYTES) -> Decoded:
    """The text in `data`, gunzipped if need be, with no BOM and with plain line ends."""
    from bs4 import UnicodeDammit  # slow to import, and `replay` has no use for it

    # A BOM decides, and otherwise the first that fits. Statistical detectors misread valid UTF-8.
    read = UnicodeDammit(unpack(data, limit), user_encodings=["utf-8", "cp1252"])
    text, encoding = read.unicode_markup, read.original_encoding or ""
    if text is None or "\0" in text or (text and read.contains_replacement_characters):
        raise InputError(NOT_TEXT)
    name = encoding.replace("cp125", "Windows-125")
    warning = (
        f"The file is not valid UTF-8, so it was read as {name}. "
        "If names with letters outside ASCII look wrong, save it as UTF-8."
    )
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, [] if encoding.startswith("utf") else [warning])


def read_json_lines(data: bytes) -> list[str]:
    """The lines of a file of JSON, which by its standard is in Unicode."""
    data = unpack(data, MAX_FILE_BYTES)
    try:
        return data.decode(json.detect_encoding(data)).split("\n")
    except UnicodeDecodeError:
        raise InputError(NOT_TEXT) from None


def unpack(data: bytes, limit: int) -> bytes:
    check_size(len(data), limit)
    return gunzip(data, limit) if data.startswith(GZIP_MAGIC) else data


def gunzip(data: bytes, limit: int) -> bytes:
    try:
        with gzip.GzipFile(fileobj=BytesIO(data)) as file:
            # Measured first and kept second, so that a file past the limit takes no memory.
            size = 0
            while block := file.read(2**20):
                size += len(block)
                check_size(size, limit, " once decompressed")
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error):
        raise InputError(DAMAGED_GZIP) from None


def check_size(size: int, limit: int, state: str = "") -> None:
    if size > limit:
        raise InputError(f"The file is larger than the limit of {limit / 2**20:g} MB{state}.")
