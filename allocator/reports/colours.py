"""Which of the palette's colours a top-level role has. The pages' roles.js agrees, by a test."""

from collections.abc import Iterable
from functools import reduce

from allocator.resources.lineage import top_of

COLOURS = 8
CLEAREST = 3


def role_colours(paths: Iterable[str]) -> dict[str, int]:
    """From 1. A colour follows from the name, and moves on if another role has it."""
    tops = sorted(set(map(top_of, paths)))
    if len(tops) > COLOURS:
        return {top: place % COLOURS + 1 for place, top in enumerate(tops)}
    count, colours = max(CLEAREST, len(tops)), dict[str, int]()
    for top in tops:
        start = reduce(lambda value, letter: (value * 31 + ord(letter)) % 1_000_003, top, 0)
        turns = ((start + turn) % count + 1 for turn in range(count))
        colours[top] = next(each for each in turns if each not in colours.values())
    return colours
