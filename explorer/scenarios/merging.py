"""A three-way merge of two edits to one text, by Git's own algorithm."""

from tempfile import TemporaryDirectory
from typing import NamedTuple


class Merge(NamedTuple):
    text: str
    conflicts: int


def merge(original: str, yours: str, theirs: str) -> Merge:
    """Where both changed the same lines, the text holds both versions between markers."""
    sides = [t.removesuffix("\n").split("\n") if t else [] for t in (original, yours, theirs)]
    lines, conflicts = merge_lines(sides)
    if conflicts:
        # Git takes a removal to touch the line after it. Backwards, it touches the one before.
        backwards, remaining = merge_lines([side[::-1] for side in sides])
        if not remaining:
            lines, conflicts = backwards[::-1], 0
    return Merge("".join(f"{line}\n" for line in lines), conflicts)


def merge_lines(sides: list[list[str]]) -> tuple[list[str], int]:
    """Git merges the lines' numbers, so that nothing a user typed can pass for a marker.

    An empty line follows each, because Git would call edits to neighbouring lines a conflict.
    """
    import pygit2  # slow to load, and most processes never merge

    distinct = list(dict.fromkeys(line for side in sides for line in side))
    numbered = {line: f"{number}\n\n" for number, line in enumerate(distinct)}
    with TemporaryDirectory() as folder:
        git = pygit2.init_repository(folder, bare=True)
        # One comes first too, since pygit2 fails on a merge that is empty.
        texts = ("\n" + "".join(numbered[line] for line in side) for side in sides)
        blobs = (git.create_blob(text.encode()) for text in texts)
        files = [
            pygit2.IndexEntry(name, blob, pygit2.enums.FileMode.BLOB)
            for name, blob in zip(("original", "yours", "theirs"), blobs, strict=True)
        ]
        merged = git.merge_file_from_index(files[0], files[1], files[2]).contents or ""
    lines = [distinct[int(row)] if row.isdigit() else row for row in merged.split("\n") if row]
    return lines, merged.count("<<<<<<<")
