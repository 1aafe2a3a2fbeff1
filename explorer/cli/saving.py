"""Writing a command's output files."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from allocator.errors import InputError, Problem
from explorer.cli.options import DASH


def check_outputs(*outputs: Path | None, inputs: Iterable[Path | None] = ()) -> None:
    """Refuses, before the work and not after it, a file that cannot or should not be written."""
    taken = {_target(path) for path in inputs if path}
    for output in outputs:
        if output is None or output == DASH or _is_stream(output):
            continue
        target = _target(output)
        if target in taken:
            raise _refusal(output, "this command also reads or writes that file")
        if not os.access(target.parent, os.W_OK):
            raise _refusal(output, "its folder is missing, or is not writable")
        taken.add(target)


def write(text: str, output: Path) -> None:
    with writing(output) as file:
        file.write(text.encode())


def write_file_or_dash(pieces: Iterable[bytes], output: Path) -> None:
    if output == DASH:
        sys.stdout.buffer.writelines(pieces)
        return
    with writing(output) as file:
        file.writelines(pieces)


@contextmanager
def writing(output: Path) -> Iterator[BinaryIO]:
    try:
        with output.open("wb") if _is_stream(output) else _replacing(output) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _refusal(output, error.strerror) from None


@contextmanager
def _replacing(output: Path) -> Iterator[BinaryIO]:
    """Beside the file and then over it, so that no failure or Ctrl-C destroys what was there."""
    target = _target(output)
    partial = target.with_name(f".{target.name}.partial")
    try:
        with partial.open("wb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _target(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def _is_stream(output: Path) -> bool:
    """Such as /dev/stdout or a named pipe, which cannot be replaced."""
    return output.exists() and not output.is_file()


def _refusal(output: Path, cause: str | None) -> InputError:
    return InputError(Problem(f"Cannot write it: {cause}.", file=str(output)))
