"""How little of a lever is enough, found by bisection on the scenario's own seed."""

from bisect import bisect_left
from collections.abc import Callable

from allocator.analysis.levers.lever import Edit, Lever, together
from allocator.analysis.remedies.trials import Trials


def least_that_is_enough(trials: Trials, lever: Lever, top: int) -> int:
    """The first step that does all that step `top` does."""
    best = trials.run(lever.at(top))
    return _first_step(top, lambda step: trials.does_as_well(lever.at(step), best, lever.timed))


def least_that_helps(trials: Trials, lever: Lever, top: int) -> int:
    return _first_step(top, lambda step: trials.helps(lever.at(step)))


def at_full_strength(levers: list[Lever]) -> Edit:
    return together([lever.strongest for lever in levers])


def gentlest_together(trials: Trials, levers: list[Lever]) -> Edit:
    """Ease each lever in turn, as far as that loses nothing."""
    edits = [lever.strongest for lever in levers]
    for place, lever in enumerate(levers):
        edits[place] = _eased(trials, lever, edits[:place], edits[place + 1 :])
    return together(edits)


def _eased(trials: Trials, lever: Lever, earlier: list[Edit], later: list[Edit]) -> Edit:
    # A later edit of the same field holds this one at full strength, whatever is chosen here.
    if any(edit.fields.keys() & lever.strongest.fields for edit in later):
        return lever.strongest
    best = trials.run(together([*earlier, lever.strongest, *later]))

    def enough(step: int) -> bool:
        return trials.does_as_well(together([*earlier, lever.at(step), *later]), best, lever.timed)

    return lever.at(_first_step(lever.steps - 1, enough))


def _first_step(top: int, works: Callable[[int], bool]) -> int:
    """Given that `top` works. The answer works, and the step below it does not."""
    return 0 if works(0) else bisect_left(range(top), True, lo=1, key=works)
