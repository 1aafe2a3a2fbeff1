"""Folded stacks: `outer;inner weight`, one a line."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from allocator.errors import InputError, Problem
from allocator.formats import Evidence, Purpose, reader
from allocator.limits import MAX_STACK_DEPTH
from allocator.profiling.stacks import Stacks

_WEIGHT = re.compile(r"\+?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_ALMOST_WEIGHT = re.compile(r"[-+−]?(\d[\d,.'_]*[%kKM]?|nan|inf|infinity)", re.IGNORECASE)
_WORDS = re.compile(r"[\w,:-]+( [\w,:/-]+)+")
_FIGURES = re.compile(r"[-\d\s.;]*")
_KEY = re.compile(r"[\w \"'/-]*:")
# The Austin sampler starts a stack with its process and thread, and states its mode in a comment.
_AUSTIN_STACK = re.compile(r"P\d+;T[\da-fx:]+(;|$)")
_AUSTIN_MODE = re.compile(r"^# mode: (\w+)", re.MULTILINE)
_AUSTIN_FURTHER_WEIGHTS = re.compile(r"(?<=\d),[01],-?\d+ *$", re.MULTILINE)
_AUSTIN_RELEASE = re.compile(r" -\d+ *$", re.MULTILINE)


class FoldedLine(NamedTuple):
    number: int
    stack: str
    last_word: str

    @property
    def is_comment(self) -> bool:
        start = self.stack or self.last_word
        return start.startswith(("//", "# ", "; ")) or (start[0] == "#" and ";" not in start)

    @property
    def is_stack(self) -> bool:
        """False too for `rounds: 60` and for a row of figures, which belong to other formats."""
        return (
            _WEIGHT.fullmatch(self.last_word) is not None
            and not self.is_comment
            and not _KEY.fullmatch(self.stack)
            and not _FIGURES.fullmatch(self.stack)
        )


def _lines(text: str) -> Iterator[FoldedLine]:
    for number, line in enumerate(text.split("\n"), 1):
        # Frames may hold spaces, so only the last word is the weight.
        if words := line.strip().rsplit(None, 1):
            yield FoldedLine(number, words[0] if len(words) == 2 else "", words[-1])


def recognises(head: str) -> bool:
    lines = [line for line in _lines(_with_one_weight(head)) if not line.is_comment]
    stacks = [line.stack for line in lines if line.is_stack]
    nested = any(";" in stack and not stack.endswith(";") for stack in stacks)
    return nested and 2 * len(stacks) >= len(lines)


def _austin_mode(text: str) -> str:
    stated = _AUSTIN_MODE.search(text, 0, 2000)
    return stated[1] if stated else ""


def _with_one_weight(text: str) -> str:
    """Austin's full mode adds idleness and memory to the time. Its memory mode lists releases."""
    mode = _austin_mode(text)
    if mode == "full":
        return _AUSTIN_FURTHER_WEIGHTS.sub("", text)
    return _AUSTIN_RELEASE.sub(" 0", text) if mode == "memory" else text


@reader(
    "a file of folded stacks", Purpose.PROFILE, Evidence.LAYOUT, lambda file: recognises(file.start)
)
def read(text: str) -> list[Stacks]:
    lines: list[FoldedLine] = []
    skipped: list[FoldedLine] = []
    for line in _lines(_with_one_weight(text)):
        (lines if line.is_stack else skipped).append(line)
    if _starts_with_title(lines):
        skipped = sorted([lines.pop(0), *skipped])
    junk = [line for line in skipped if not line.is_comment]
    nested = any(";" in line.stack for line in lines)
    # Some lines of any log end in a number, and that does not make it a profile.
    if len(junk) > len(lines) * (4 if nested else 0.5):
        return []
    for line in junk:
        if ";" in line.stack and _ALMOST_WEIGHT.fullmatch(line.last_word):
            raise _bad_weight(line)
    profiles = _differential(lines) or [_collect(lines)]
    if lines and all(_AUSTIN_STACK.match(line.stack) for line in lines):
        _describe_austin(profiles[0], _austin_mode(text), len(lines))
        skipped = junk
    if skipped:
        which = "1 line that is" if len(skipped) == 1 else f"{len(skipped):,} lines that are"
        for stacks in profiles:
            stacks.notes.append(f"Skipped {which} not a stack, from line {skipped[0].number}.")
    return profiles


def _describe_austin(stacks: Stacks, mode: str, samples: int) -> None:
    """A line is one sample, and its weight is in microseconds, or in bytes allocated."""
    events = {"cpu": "CPU time", "memory": "memory allocated"}
    stacks.event, stacks.samples = events.get(mode, "wall time"), samples
    stacks.unit, stacks.scale = ("bytes", 1.0) if mode == "memory" else ("seconds", 1e-6)


def _starts_with_title(lines: list[FoldedLine]) -> bool:
    """Such as "Profile of March 2024", which would otherwise outweigh every stack below it."""
    if len(lines) < 2 or not _WORDS.fullmatch(lines[0].stack):
        return False
    return all(
        ";" in line.stack and not line.stack.startswith(lines[0].stack) for line in lines[1:]
    )


def _differential(lines: list[FoldedLine]) -> list[Stacks]:
    """`difffolded.pl` writes two weights on every line: before, and after."""
    before = []
    for line in lines:
        stack, _, weight = line.stack.rpartition(" ")
        if not (stack and _WEIGHT.fullmatch(weight)):
            return []
        before.append(FoldedLine(line.number, stack, weight))
    if len(lines) < 2:
        return []
    after = [line._replace(stack=old.stack) for line, old in zip(lines, before, strict=True)]
    return [_collect(before, "before"), _collect(after, "after")]


def _collect(lines: list[FoldedLine], event: str = "") -> Stacks:
    stacks = Stacks(event, format="folded")
    # Some tools end every stack with a separator. On some lines only, it is a frame with no name.
    terminated = all(line.stack.endswith(";") for line in lines)
    for line in lines:
        weight = float(line.last_word)
        if math.isinf(weight):
            raise _bad_weight(line)
        frames = line.stack.split(";", MAX_STACK_DEPTH + 1)[: -1 if terminated else None]
        if "" in frames or "; " in line.stack or " ;" in line.stack:
            frames = [frame.strip() or "[unknown]" for frame in frames]
        try:
            stacks.add(frames, weight)
        except InputError as error:
            raise InputError(Problem(str(error), line=line.number)) from None
    if stacks.total.is_integer() and all(map(float.is_integer, stacks.weights)):
        stacks.samples = int(stacks.total)
    return stacks


def _bad_weight(line: FoldedLine) -> InputError:
    message = (
        f'"{line.last_word[:40]}" is not a weight. '
        "Write a plain number that is not negative, such as 1234 or 1.5."
    )
    return InputError(Problem(message, line=line.number))
