"""Other tools' profiles, recognised by their content. Each event or thread stays its own."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress

from allocator.errors import InputError
from allocator.files import GZIP_MAGIC, read_text
from allocator.profiling.readers import folded, perf_report, perf_script, speedscope
from allocator.profiling.stacks import Stacks

__all__ = ["looks_like_profile", "read_profiles"]

HEAD_BYTES = 2**18
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
# A marshalled dict whose first key is a tuple of three, with or without the reference flags.
_PSTATS = re.compile(rb"[{\xfb](?:[)\xa9]\x03|[(\xa8]\x03\0\0\0|0\Z)")
_SUPPORTED = "folded stacks, `perf script`, `perf report --stdio` or speedscope JSON"

Reader = Callable[[str], list[Stacks]]


def read_profiles(data: bytes) -> list[Stacks]:
    """The profiles in a file, the main one first."""
    if reason := _refusal(_head(data)):
        raise InputError(reason)
    text, warnings = read_text(data)
    text = _COLOUR.sub("", text)
    if not text.strip():
        raise InputError("The file is empty.")
    head = text.lstrip()[:HEAD_BYTES]
    if head.startswith(("<?xml", "<svg", "<!DOCTYPE", "<!doctype", "<html")):
        raise InputError(f"This is a picture or a web page. Use the data behind it: {_SUPPORTED}.")
    read = _reader(head) or (speedscope.read if re.match(r'\{\s*"', head) else folded.read)
    profiles = [stacks for stacks in read(text) if stacks.total > 0]
    if not profiles:
        raise InputError(f"No stacks with any cost were found. A profile must be {_SUPPORTED}.")
    if any(stacks.total == float("inf") for stacks in profiles):
        raise InputError("The weights add up to more than a number can hold.")
    for stacks in profiles:
        stacks.notes += warnings
    return profiles


def looks_like_profile(data: bytes) -> bool:
    """Whether a file is for `read_profiles`, if only to be refused. Reads just its start."""
    head = _head(data)
    if _refusal(head):
        return True
    # Ending on an ASCII byte, four bytes at a time, cuts no character of any encoding in two.
    if len(head) == HEAD_BYTES:
        head = head[: next((end for end in range(HEAD_BYTES, 0, -4) if head[end - 1] < 128), 0)]
    with suppress(InputError):
        text = _COLOUR.sub("", read_text(head).text).lstrip()
        return _reader(text) is not None or folded.recognises(text)
    return False


def _reader(head: str) -> Reader | None:
    if speedscope.recognises(head):
        return speedscope.read
    if perf_report.recognises(head):
        return perf_report.read
    return perf_script.read if perf_script.recognises(head) else None


def _head(data: bytes) -> bytes:
    if data.startswith(GZIP_MAGIC):
        with suppress(zlib.error):
            return zlib.decompressobj(wbits=31).decompress(data[:HEAD_BYTES], HEAD_BYTES)
    return data[:HEAD_BYTES]


def _refusal(head: bytes) -> str | None:
    if _PSTATS.match(head):
        return (
            "This is a .pstats file. It is not opened here, because its format (Python's marshal) "
            "is unsafe to load from other people, and it holds caller-callee pairs rather than "
            "stacks. Record the program with a sampler, such as `py-spy record --format raw`."
        )
    if head.startswith((b"PERFILE2", b"2ELIFREP")):
        return (
            "This is a raw perf.data file, which needs the symbols of the machine that recorded "
            "it. There, run `perf script > profile.txt`, and use that file."
        )
    return None
