"""Undoes what mail, tickets and terminals do to a log."""

import re
from bisect import bisect_right

_DEBRIS = re.compile(
    r"\x1b\[[\d;]{0,20}[mK]"  # terminal colours
    r"|\{(?:code|noformat|quote)(?::[^}\n]{0,80})?\}|```+\w{0,20}"  # JIRA and Markdown fences
    r"|[\x00-\x08\x0e-\x1b\u200b\ufeff]",
    re.IGNORECASE,
)
_QUOTES = str.maketrans("‘’", "''")


class PastedText:
    """A log's lines without quoting, markup, blank lines or runs of spaces.

    `flowed` is `text` with spaces for its line breaks. An offset means the same place in both, so
    a sentence can be matched wherever it was wrapped, and a heading by the line it stands on.
    """

    def __init__(self, raw: str) -> None:
        lines: list[str] = []
        self._starts: list[int] = []
        self._numbers: list[int] = []
        offset = 0
        cleaned = _DEBRIS.sub("", raw).translate(_QUOTES)
        for number, line in enumerate(cleaned.splitlines(), 1):
            if line := " ".join(line.split()).lstrip("> "):
                lines.append(line)
                self._starts.append(offset)
                self._numbers.append(number)
                offset += len(line) + 1
        self.text = "\n".join(lines)
        self.flowed = " ".join(lines)

    def line_of(self, offset: int) -> int:
        """The number of the line, in the log as it was given, that holds this offset."""
        return self._numbers[bisect_right(self._starts, offset) - 1]
