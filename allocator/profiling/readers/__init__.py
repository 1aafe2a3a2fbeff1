"""Other tools' profiles, recognised by their content. Each event or thread stays its own."""

from allocator.errors import InputError
from allocator.formats import Evidence, InputFile, Purpose, read_as, reader, refuse
from allocator.profiling.readers import (  # noqa: F401
    folded,
    perf_report,
    perf_script,
    speedscope,
    unread_formats,
)
from allocator.profiling.stacks import Stacks

__all__ = ["read_profiles"]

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


refuse(Purpose.PROFILE, Evidence.HINT, lambda file: not file.start, "The file is empty.")
refuse(
    Purpose.PROFILE,
    Evidence.HINT,
    lambda file: file.start.startswith(("<?xml", "<svg", "<!DOCTYPE", "<!doctype", "<html")),
    f"This is a picture or a web page. Use the data behind it: {_SUPPORTED}.",
)
