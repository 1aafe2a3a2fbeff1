"""Loading much at once, as a process does when it starts: its code, or a command's scenario."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting_garbage() -> Iterator[None]:
    """Loading leaves next to no garbage, and looking for it takes up to a fifth of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
