"""Other tools' profiles, recognised by their content. Each event or thread stays its own."""

import re

from allocator.errors import InputError
from allocator.formats import Evidence, InputFile, Purpose, read_as, reader, refuse
from allocator.profiling.readers import folded, perf_report, perf_script, speedscope  # noqa: F401
from allocator.profiling.stacks import Stacks

__all__ = ["read_profiles"]

# A marshalled dict whose first key is a tuple of three, with or without the reference flags.
_PSTATS = re.compile(rb"[{\xfb](?:[)\xa9]\x03|[(\xa8]\x03\0\0\0|0\Z)")
_SUPPORTED = "folded stacks, `perf script`, `perf report --stdio` or speedscope JSON"
_NO_STACKS = f"No stacks with any cost were found. A profile must be {_SUPPORTED}."


def read_profiles(data: bytes) -> list[Stacks]:
    """The profiles in a file, the main one first."""
    file = InputFile(data)
    profiles = [stacks for stacks in read_as(Purpose.PROFILE, file) if stacks.total > 0]
    if not profiles:
        raise InputError(_NO_STACKS)
    if any(stacks.total == float("inf") for stacks in profiles):
        raise InputError("The weights add up to more than a number can hold.")
    for stacks in profiles:
        stacks.notes += file.decoded.warnings
    return profiles


@reader("", Purpose.PROFILE, Evidence.NONE, bool)
def read_unnested(text: str) -> list[Stacks]:
    """Folded stacks of one frame each look like any other text."""
    profiles = folded.read(text)
    if not any(stacks.total for stacks in profiles):
        raise InputError(_NO_STACKS)
    return profiles


refuse(
    Purpose.PROFILE,
    Evidence.BYTES,
    lambda file: _PSTATS.match(file.head),
    "This is a .pstats file. It is not opened here, because its format (Python's marshal) "
    "is unsafe to load from other people, and it holds caller-callee pairs rather than "
    "stacks. Record the program with a sampler, such as `py-spy record --format raw`.",
)
refuse(
    Purpose.PROFILE,
    Evidence.BYTES,
    lambda file: file.head.startswith((b"PERFILE2", b"2ELIFREP")),
    "This is a raw perf.data file, which needs the symbols of the machine that recorded "
    "it. There, run `perf script > profile.txt`, and use that file.",
)
refuse(Purpose.PROFILE, Evidence.HINT, lambda file: not file.start, "The file is empty.")
refuse(
    Purpose.PROFILE,
    Evidence.HINT,
    lambda file: file.start.startswith(("<?xml", "<svg", "<!DOCTYPE", "<!doctype", "<html")),
    f"This is a picture or a web page. Use the data behind it: {_SUPPORTED}.",
)
