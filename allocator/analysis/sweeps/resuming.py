"""The file from which a sweep that was stopped goes on."""

from collections import UserDict
from pathlib import Path

import orjson

from allocator.analysis.sweeps.figures import Figures
from allocator.errors import InputError, Problem

HEADER = b'{"offerscope_sweep_points":1}'


class FinishedPoints(UserDict[str, Figures]):
    """Points by fingerprint, each added to a file of JSON lines the moment that it is stored."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        if not path.exists() or not path.stat().st_size:
            path.write_bytes(HEADER)
        header, *lines = path.read_bytes().splitlines()
        if header != HEADER:
            raise InputError(Problem("This is not a file that --resume wrote.", file=str(path)))
        for line in lines:
            try:
                key, figures = orjson.loads(line)
                self.data[key] = dict(figures)
            except (ValueError, TypeError):
                continue  # Cut short when a sweep was killed: that point runs again.

    def __setitem__(self, key: str, figures: Figures) -> None:
        self.data[key] = figures
        with self._path.open("ab") as out:
            out.write(b"\n" + orjson.dumps([key, figures]))
