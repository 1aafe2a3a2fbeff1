"""The drawing under one row of `perf report`, in the --stdio style or copied from the terminal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from allocator.profiling.stacks import check_depth

INLINED = " (inlined)"
PERCENT = r"\d{1,4}(?:[.,]\d{1,6})? ?%"
_DRAWN = re.compile(
    rf"(?P<rails>[|\s]*+)(?:--\s*(?P<value>{PERCENT}|\d{{1,20}})\s*--|---?)(?P<name>.*)"
)
_LISTED = re.compile(
    rf"(?P<indent>\s*+(?:(?P<fold>[-+])\s++)?)(?:(?P<value>{PERCENT})\s*+|(?P<count>\d{{1,20}})"
    r"(?: |$))?(?P<name>.*)"
)
_SYMBOL = re.compile(r"[\w.$@\[][\w.$@\[\]:/<>~-]*(?<![.:])(?: \(inlined\))?|.*(?:::|\w\().*[^.:]")
_ELISIONS = ("[...]", "...", "…", "[…]", "<snip>", "[snip]", "<SNIP>")
# `-g address` and `-g srcline` put the place of a call after the function's name.
_PLACE = re.compile(r" (?:[^\s:]+:\d+|\+\d+)(?=(?: \(inlined\))?$)")


def percent(text: str) -> float:
    return float(text.rstrip(" %").replace(",", "."))


def with_prefixes(chains: list[list[str]]) -> Iterator[tuple[int, list[int]]]:
    """Each chain's index, with those of the shorter chains that it starts with, longest last."""
    starts: list[int] = []
    for place in sorted(range(len(chains)), key=chains.__getitem__):
        while starts and chains[place][:-1][: len(chains[starts[-1]])] != chains[starts[-1]]:
            starts.pop()
        yield place, starts
        starts.append(place)


def _frames(*names: str) -> list[str]:
    shown = (name for name in names if name and name.removesuffix(INLINED) not in _ELISIONS)
    return [_PLACE.sub("", name) for name in shown]


@dataclass
class CallBranch:
    """A run of frames with no fork in it."""

    value: float = 0.0
    frames: list[str] = field(default_factory=list)
    branches: list["CallBranch"] = field(default_factory=list)
    taken: float = 0.0  # the values of its branches together
    column: int = -1
    folded: bool = False  # marked as having nothing shown below it


class CallTree:
    """Takes the lines under a row one at a time, until one is not part of a tree."""

    def __init__(self) -> None:
        self.root = CallBranch()
        self.counted = False  # values are counts, not percentages
        self.guessed = False  # lost indentation left a branch's parent in doubt
        self._flat = False  # as `-g flat` prints it: a value, and then a whole chain
        self._path = [self.root]
        self._forks: list[int] = []  # places in `_path` whose rail runs on to another branch
        self._indented = False

    def take(self, line: str) -> bool:
        text = line.lstrip("| \t").rstrip()
        if not text or text in _ELISIONS:
            return True
        if drawn := _DRAWN.fullmatch(line):
            return self._take_drawn(drawn["rails"], drawn["value"], drawn["name"].strip())
        listed = _LISTED.fullmatch(text if "|" in line[: line.find(text)] else line)
        assert listed  # every part is optional
        name = listed["name"].strip()
        value = listed["value"] or (listed["count"] if ";" in name or not name else None)
        if value:
            return self._take_listed(len(listed["indent"]), listed["fold"], value, name)
        indented = line[0] in " \t|"
        if not (indented if self._indented else _SYMBOL.fullmatch(name[:2000])):
            return False
        self._path[-1].frames += _frames(name)
        self._path[-1].folded = listed["fold"] != "-"
        return True

    def _take_drawn(self, rails: str, value: str | None, name: str) -> bool:
        """The rails to the left of a branch give its place, even where mail has eaten spaces."""
        self._indented = rails.startswith(("  ", "\t"))
        if value is None:
            if not name.strip("-"):
                return False
            self._path[-1].frames += _frames(name)
            return True
        more_follow = rails.endswith("|")
        passing = rails.count("|") - more_follow
        if passing < len(self._forks):
            del self._path[self._forks[passing] + 1 :]
            del self._forks[passing:]
        if more_follow:
            self._forks.append(len(self._path) - 1)
        self._open(value, _frames(name))
        return True

    def _take_listed(self, column: int, fold: str | None, value: str, name: str) -> bool:
        path = self._path
        self._indented = column > 2
        if not name:
            self._flat = True
            del path[1:]
        elif self._indented:
            while len(path) > 1 and path[-1].column >= column:
                path.pop()
        elif fold is None and ";" in name:
            del path[1:]
        elif len(path) > 1 and path[-1].folded:
            # With no indentation left, the nearest fork with room for this share is the best bet.
            path.pop()
            self.guessed |= len(path) > 1
            while len(path) > 1 and path[-1].taken + percent(value) > 100.5:
                path.pop()
        branch = self._open(value, _frames(*name.split(";")))
        branch.column, branch.folded = column, fold != "-"
        return True

    def _open(self, value: str, frames: list[str]) -> CallBranch:
        self.counted |= not value.endswith("%")
        branch = CallBranch(percent(value), frames)
        self._path[-1].branches.append(branch)
        self._path[-1].taken += branch.value
        self._path.append(branch)
        check_depth(len(self._path))
        return branch

    def separate_flat_chains(self, whole: float) -> None:
        """Since Linux 4.4, a flat chain's value includes those of the longer chains that it starts.

        Older versions give each chain its own value, which shows in their adding up to `whole`.
        """
        chains = self.root.branches
        rounding = 0 if self.counted else 0.005 * (len(chains) + 1)
        if not self._flat or (not self.counted and abs(self.root.taken - whole) <= rounding):
            return
        own = [chain.value for chain in chains]
        for place, starts in with_prefixes([chain.frames for chain in chains]):
            if starts:
                own[starts[-1]] -= chains[place].value
        if min(own) >= -rounding:
            for chain, value in zip(chains, own, strict=True):
                chain.value = max(0, value)
            self.root.taken = sum(chain.value for chain in chains)

    def overflows(self, whole: float) -> bool:
        """Whether some branches outweigh their parent, so must be shares of it, not of all."""
        pending = [(self.root, whole)]
        while pending:
            branch, value = pending.pop()
            if branch.taken > value * 1.02 + 0.01 * (len(branch.branches) + 1):
                return True
            pending += [(below, below.value) for below in branch.branches]
        return False

    def chains(self, whole: float, scale: float | None) -> Iterator[tuple[list[str], float]]:
        """Each chain from the top, with the part of `whole` that goes no further down.

        A value times `scale` is a part of the whole profile; with no scale, it is a percentage of
        its parent.
        """
        pending: list[tuple[CallBranch, list[str], float]] = [(self.root, [], whole)]
        while pending:
            branch, above, weight = pending.pop()
            frames = above + branch.frames
            worth = weight / 100 if scale is None else scale
            below = branch.taken * worth
            rounding = 0.005 * (len(branch.branches) + 1) if scale == 1 else 0
            if below and below > weight - rounding:
                worth *= weight / below
            elif weight - below > 1e-9:
                yield frames, weight - below
            pending += [(b, frames, b.value * worth) for b in reversed(branch.branches)]
