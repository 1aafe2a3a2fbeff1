"""GPU cards. Whole GPUs take empty cards, and a fraction takes the fullest card that it fits on."""

from itertools import zip_longest
from typing import TypeAlias

Cards: TypeAlias = tuple[int, ...]
"""Thousandths for each of an agent's cards: what is free there, or what some tasks take."""

CARD = 1000


def empty_cards(gpus: int) -> Cards:
    whole, fraction = divmod(gpus, CARD)
    return (CARD,) * whole + ((fraction,) if fraction else ())


def largest_task(free: Cards) -> int:
    """All the empty cards, and what is left of the emptiest other one."""
    return free.count(CARD) * CARD + max([0, *(left for left in free if left < CARD)])


def room_for(free: Cards, gpus: int, most: int) -> int:
    """How many tasks of so many GPUs fit, up to `most`."""
    left = list(free)
    for count in range(most):
        if not _take_one(left, gpus):
            return count
    return most


def take(free: Cards, gpus: int, tasks: int) -> Cards:
    """Tasks that were running before the run may fit only in sum. They overfill a card."""
    left = list(free)
    for _ in range(tasks):
        if not _take_one(left, gpus):
            for part in empty_cards(gpus):
                left[left.index(max(left))] -= part
    return tuple(before - after for before, after in zip(free, left, strict=True))


def post(free: Cards, taken: Cards, sign: int) -> Cards:
    """What is free after tasks start or, with a `sign` of -1, stop."""
    pairs = zip_longest(free, taken[: len(free)], fillvalue=0)
    return tuple(left - sign * part for left, part in pairs)


def _take_one(left: list[int], gpus: int) -> bool:
    if gpus > largest_task(tuple(left)):
        return False
    whole, fraction = divmod(gpus, CARD)
    for _ in range(whole):
        left[left.index(CARD)] = 0
    if fraction:
        left[left.index(min(free for free in left if free >= fraction))] -= fraction
    return True
