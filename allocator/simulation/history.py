"""The rows of many subjects over many rounds, stored so that either can be read without the other.

A row is stored only in the rounds in which it changed. Rounds are cut into *spans* and subjects
into *bands*; one compressed *tile* holds one band for one span, and starts with every row in
force. So one round is read from one span's tiles, and one subject from one band's. A span ends
only after several changes for each subject, so repeated rows are a small part of the whole.
"""

import json
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, Generic, TypeVar

import orjson

Loader = Callable[[list[str]], Mapping[str, bytes]]
# For each subject of a band: the rounds in which its row changed, and those rows.
Tile = list[tuple[list[int], list[bytes]]]
Row = TypeVar("Row")

BAND = 128
CHANGES_PER_SUBJECT = 6
LEAST_CHANGES = 8192
SPANS_KEPT_OPEN = 3
NO_CHANGES: tuple[list[int], list[bytes]] = ([], [])


@lru_cache(maxsize=16384)
def _decoded_row(as_row: Callable[..., Any], line: bytes) -> Any:
    """Most rows of one round are those of the round before. Readers share them, and change none."""
    return as_row(*orjson.loads(line))


def pack(value: object) -> bytes:
    return zlib.compress(_encode(value), 1)


def unpack(chunk: bytes) -> Any:
    return orjson.loads(zlib.decompress(chunk))


class HistoryWriter:
    """Collects rows, round by round, and adds finished tiles to `chunks`."""

    def __init__(self, name: str, chunks: dict[str, bytes]) -> None:
        self._name = name
        self._chunks = chunks
        self._numbers: dict[Any, int] = {}
        self._rounds: list[list[int]] = []
        self._rows: list[list[bytes]] = []
        self._changes = 0
        self._first_round = 1
        self._spans: list[tuple[int, int]] = []

    def put(self, round: int, subject: object, row: object) -> None:
        """Note a subject's row, at most once a round. An unchanged row is not stored."""
        # orjson leaves a kilobyte of spare room in what it returns; a copy has none.
        line = bytes(memoryview(_encode(row, orjson.OPT_SORT_KEYS)))
        number = self._numbers.get(subject)
        if number is None:
            self._numbers[subject] = len(self._rows)
            self._rounds.append([round])
            self._rows.append([line])
        elif line != self._rows[number][-1]:
            self._rounds[number].append(round)
            self._rows[number].append(line)
            self._changes += 1

    def end_round(self, round: int) -> None:
        if self._changes >= max(LEAST_CHANGES, CHANGES_PER_SUBJECT * len(self._rows)):
            self._close_span()
            self._first_round = round + 1

    def close(self) -> dict[str, Any]:
        """Write the last span, and return the index that a `History` needs."""
        self._close_span()
        return {"name": self._name, "subjects": list(self._numbers), "spans": self._spans}

    def _close_span(self) -> None:
        for band, start in enumerate(range(0, len(self._rows), BAND)):
            lines = [orjson.dumps(self._rounds[start : start + BAND])]
            for rows in self._rows[start : start + BAND]:
                lines += rows
            name = _tile_name(self._name, len(self._spans), band)
            self._chunks[name] = zlib.compress(b"\n".join(lines), 1)
        self._spans.append((self._first_round, len(self._rows)))
        self._rounds = [rounds[-1:] for rounds in self._rounds]
        self._rows = [rows[-1:] for rows in self._rows]
        self._changes = 0


class History(Generic[Row]):
    """Reads what a `HistoryWriter` wrote, with at most one call of `load` for each question."""

    def __init__(self, index: Mapping[str, Any], load: Loader, as_row: Callable[..., Row]) -> None:
        self._as_row = as_row
        self.subjects: list[Any] = index["subjects"]
        self._name: str = index["name"]
        self._spans: list[list[int]] = index["spans"]
        self._load = load
        # A slider asks for one round after another, mostly from the same span.
        self._open_tiles: Callable[[int], dict[int, Tile]]
        self._open_tiles = lru_cache(SPANS_KEPT_OPEN)(lambda span: {})

    def at(self, round: int, numbers: Sequence[int] | None = None) -> list[Row | None]:
        """The rows of all subjects, or of those numbered, at the end of `round`.

        A subject that had no row yet gives None.
        """
        every = numbers is None
        numbers = range(len(self.subjects)) if numbers is None else numbers
        span = bisect_right(self._spans, round, key=lambda span: span[0]) - 1
        stored = self._spans[span][1]
        tiles = self._open_tiles(span)
        sampled = range(0, stored, BAND) if every else numbers
        if closed := {number // BAND for number in sampled if number < stored}.difference(tiles):
            tiles |= zip(closed, self._tiles([(span, band) for band in closed]), strict=True)
        if every:
            bands = (tiles[band] for band in range(len(tiles)))
            changes = [*chain.from_iterable(bands), *[NO_CHANGES] * (len(numbers) - stored)]
        else:
            changes = [tiles[n // BAND][n % BAND] if n < stored else NO_CHANGES for n in numbers]
        found = [
            lines[known - 1] if (known := bisect_right(rounds, round)) else b""
            for rounds, lines in changes
        ]
        rows = {line: _decoded_row(self._as_row, line) if line else None for line in set(found)}
        return list(map(rows.__getitem__, found))

    def of(self, subject: object) -> list[tuple[int, Row]]:
        """One subject's rows, each with the round from which it holds."""
        number = self.subjects.index(subject)
        band, place = divmod(number, BAND)
        return self._rows_at(place, self._tiles_of(band))

    def of_each(self) -> Iterator[tuple[Any, list[tuple[int, Row]]]]:
        """As `of` for every subject, but each tile is opened once."""
        for band, start in enumerate(range(0, len(self.subjects), BAND)):
            tiles = list(self._tiles_of(band))
            for place, subject in enumerate(self.subjects[start : start + BAND]):
                yield subject, self._rows_at(place, tiles)

    def _tiles_of(self, band: int) -> Iterator[Tile]:
        spans = [span for span, (_, known) in enumerate(self._spans) if band * BAND < known]
        return self._tiles([(span, band) for span in spans])

    def _rows_at(self, place: int, tiles: Iterable[Tile]) -> list[tuple[int, Row]]:
        lines: dict[int, bytes] = {}
        for tile in tiles:
            if place < len(tile):
                lines.update(zip(*tile[place], strict=True))
        return [(round, self._as_row(*orjson.loads(line))) for round, line in lines.items()]

    def _tiles(self, places: list[tuple[int, int]]) -> Iterator[Tile]:
        names = [_tile_name(self._name, span, band) for span, band in places]
        chunks = self._load(names)
        for name in names:
            header, *lines = zlib.decompress(chunks[name]).split(b"\n")
            tile, start = [], 0
            for rounds in orjson.loads(header):
                tile.append((rounds, lines[start : start + len(rounds)]))
                start += len(rounds)
            yield tile


def _encode(value: object, option: int = 0) -> bytes:
    try:
        return orjson.dumps(value, default=list, option=option)
    except orjson.JSONEncodeError:  # Thousandths of a cluster's total can pass 64 bits.
        return json.dumps(value, sort_keys=bool(option)).encode()


def _tile_name(history: str, span: int, band: int) -> str:
    return f"{history}/{span}/{band}"
