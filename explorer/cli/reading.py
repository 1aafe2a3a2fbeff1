"""Reading a command's input files."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from allocator.files import read_bytes, read_text
from allocator.limits import MAX_FILE_BYTES
from explorer.cli.options import DASH
from explorer.cli.terminal import warn
from explorer.importing import without_collecting_garbage

if TYPE_CHECKING:
    from allocator.scenario import Scenario


def open_scenario(path: Path, changes: dict[str, Any] | None = None) -> "Scenario":
    """Read a scenario file, and print its warnings to standard error."""
    from allocator.scenario import review_scenario  # slow to import, for `bench-log`
    from allocator.scenario.footprint import TOO_LARGE

    with without_collecting_garbage():
        scenario, warnings = review_scenario(read_bytes(path), str(path), changes)
    for warning in warnings:
        if not warning.message.startswith(TOO_LARGE):  # a run gives that as its error
            warn(f"warning: {warning}")
    return scenario


def read_file_or_dash(path: Path) -> bytes:
    """Of standard input, one byte past the limit is enough for a reader to refuse it."""
    return sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if path == DASH else read_bytes(path)


def text_of(data: bytes, path: Path) -> str:
    """A file's text. Any warning about its encoding goes to standard error."""
    text, warnings = read_text(data, MAX_FILE_BYTES)
    for warning in warnings:
        warn(f"warning: {path}: {warning}")
    return text
