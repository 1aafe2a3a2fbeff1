"""A short cut for the bulk of a large scenario: list items that are simple maps on one line.

    - {count: 4, resources: 'cpus:1', arrival: 90s}

Splitting such a row takes a tenth of the time that the parser's events for it do. So each run of
rows is lifted out, and the parser is given one item with a tag of our own in its place. It still
decides whether that is an item of a list, and not, say, part of a long text.
"""

import re
from collections.abc import Iterator

ROWS_TAG = "!offerscope-rows"
FEWEST_ROWS = 4

# No word has a space, a comma or a quote in it, and none is a null.
_PLAIN = r"(?!null|Null|NULL)-?\w[\w./+-]*+"
_ENTRY = rf"[a-z_]{{1,40}}+: (?:{_PLAIN}|'[\w./+*:;()-]++')"
_ROW = rf"- \{{{_ENTRY}(?:, {_ENTRY})*+\}}\r?\n"
_RUN = re.compile(rf"^( *+){_ROW}(?:\1{_ROW}){{{FEWEST_ROWS - 1},}}+", re.ASCII | re.MULTILINE)

Row = dict[str, str]


def lift_rows(text: str) -> tuple[str, dict[str, list[Row]]]:
    """The text with its lines where they were, and the runs by the value that stands for each."""
    runs: dict[str, list[Row]] = {}

    def lift(run: re.Match[str]) -> str:
        rows, name = list(_rows_in(run[0], run[1])), str(len(runs))
        if sum(map(len, rows)) < run[0].count(": "):
            return run[0]  # A key is repeated, which is for the parser's reader to report.
        runs[name] = rows
        return f"{run[1]}- {ROWS_TAG} '{name}'" + "\n" * len(rows)

    return (text if ROWS_TAG in text else _RUN.sub(lift, text)), runs


def _rows_in(run: str, indent: str) -> Iterator[Row]:
    first = len(indent + "- {")
    for line in run.replace("'", "").replace(": ", ", ").splitlines():
        words = iter(line[first:-1].split(", "))
        yield dict(zip(words, words, strict=True))
