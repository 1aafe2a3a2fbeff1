"""Finding which levers help, and how little of each is enough."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from allocator.analysis.causes import Cause
from allocator.analysis.caveats import find_caveats
from allocator.analysis.remedies.catalogue import Option, options_for
from allocator.analysis.remedies.levers import Edit, Lever, together
from allocator.analysis.remedies.trials import Trials, who_loses
from allocator.analysis.waiting import Wait
from allocator.scenario import Scenario, edit_scenario

MOST_CHANGES_AT_ONCE = 4


@dataclass(frozen=True)
class Remedy:
    """A change that helped in a rerun with the same seed, and the framework's figures in it.

    `cost` says who loses. A `conditional` remedy rests on an assumption, which `confirm` says how
    to check. `edits` holds the scenario's new values by field path.
    """

    change: str
    cause: Cause
    launched: int
    left_waiting: int
    median_wait: float | None
    p95_wait: float | None
    cost: str
    losers: tuple[str, ...] = field(repr=False)
    conditional: bool
    confirm: str | None
    edits: dict[str, Any] = field(repr=False)

    def apply(self, scenario: Scenario) -> Scenario:
        """The scenario that was explained, with this change made."""
        return edit_scenario(scenario, self.edits)


class Find(NamedTuple):
    """An edit that helps, and the causes that it acts on."""

    causes: list[Cause]
    edit: Edit


def find_remedies(
    wait: Wait, progress: Callable[[int, int], None] | None
) -> tuple[int, tuple[Remedy, ...], tuple[str, ...]]:
    """The launches without any change; what helps, in rank; and what was tried in vain."""
    options, done = options_for(wait), 0
    # Caveats and levers read this round's state, which finishing the run moves on from.
    checks = {caveat.cause: caveat.confirm for caveat in find_caveats(wait, Cause)}
    trials = Trials(wait, lambda *_: progress(done, len(options) + 1) if progress else None)
    finds: list[Find] = []
    tried = []
    for cause, lever in options:
        edits = _settings_that_help(trials, lever, lever.steps - 1)
        finds += [Find([cause], edit) for edit in edits]
        if not edits:
            tried.append(lever.strongest.text)
        done += 1
    if all(find.edit.adds_agents for find in finds):
        finds += _fallback_search(trials, wait.cause, options, may_add_agents=not finds)
    finds.sort(key=lambda find: _rank(trials, find.edit))
    remedies = tuple(_remedy(trials, find, checks) for find in finds)
    return trials.baseline.own.launched, remedies, tuple(tried)


def _rank(trials: Trials, edit: Edit) -> tuple[bool, tuple[int, int], int]:
    """More agents help nearly always, so they come after all that needs no hardware."""
    trial = trials.run(edit)
    return edit.adds_agents, trial.standing, len(trials.losses(trial))


def _remedy(trials: Trials, find: Find, checks: dict[Cause, str]) -> Remedy:
    causes, edit = find
    confirm = next((checks[cause] for cause in causes if cause in checks), None)
    trial = trials.run(edit)
    losses = trials.losses(trial)
    return Remedy(
        change=edit.text,
        cause=causes[0],
        launched=trial.own.launched,
        left_waiting=trial.left_waiting,
        median_wait=trial.own.median_wait,
        p95_wait=trial.own.p95_wait,
        cost=f"{who_loses(losses)} {edit.price}".rstrip(),
        losers=tuple(losses),
        conditional=confirm is not None,
        confirm=confirm,
        edits=edit.fields,
    )


def _fallback_search(
    trials: Trials, cause: Cause, options: list[Option], may_add_agents: bool
) -> list[Find]:
    """Where a lever does not help at full strength, a gentler setting may, or several at once."""
    for option in _affordable(options, may_add_agents):
        for step in (option.lever.steps // 2, 0):
            if edits := _settings_that_help(trials, option.lever, step):
                return [Find([option.cause], edit) for edit in edits]
    if chain := _chain_that_helps(trials, cause, options, [], may_add_agents):
        return [Find([link.cause for link in chain], _gentlest_together(trials, chain))]
    return []


def _affordable(options: list[Option], may_add_agents: bool) -> list[Option]:
    return [each for each in options if may_add_agents or not each.lever.strongest.adds_agents]


def _settings_that_help(trials: Trials, lever: Lever, top: int) -> list[Edit]:
    """The least that does all that step `top` does; and the least that helps, if that does less."""
    if not trials.helps(lever.at(top)):
        return []
    best = trials.run(lever.at(top))
    least = _first_step(0, top, lambda step: trials.helps(lever.at(step)))
    enough = _first_step(
        least, top, lambda step: trials.does_as_well(lever.at(step), best, lever.timed)
    )
    if trials.run(lever.at(least)).matches(best):
        return [lever.at(enough)]
    return [lever.at(enough), lever.at(least)]


def _first_step(low: int, high: int, works: Callable[[int], bool]) -> int:
    """By bisection, given that `high` works. The answer works, and the step below does not."""
    if works(low):
        return low
    return bisect_left(range(high), True, lo=low + 1, key=works)


def _chain_that_helps(
    trials: Trials, cause: Cause, options: list[Option], chain: list[Option], may_add_agents: bool
) -> list[Option] | None:
    """One cause can hide another: pull a lever that gets past this one, and look again."""
    longer_chains = [[*chain, link] for link in _affordable(options, may_add_agents)]
    for longer in longer_chains:
        if trials.helps(_at_full_strength(longer)):
            return longer
    if len(chain) + 1 == MOST_CHANGES_AT_ONCE:
        return None
    for longer in longer_chains:
        edit = _at_full_strength(longer)
        wait = trials.wait_after(edit)
        if wait and wait.cause != cause:
            # A second group of new agents would take the place of the first.
            may_add_more = may_add_agents and not edit.adds_agents
            found = _chain_that_helps(trials, wait.cause, options_for(wait), longer, may_add_more)
            # Only the first link has its alternatives tried, which keeps the search short.
            if found or chain:
                return found
    return None


def _at_full_strength(chain: list[Option]) -> Edit:
    return together([link.lever.strongest for link in chain])


def _gentlest_together(trials: Trials, chain: list[Option]) -> Edit:
    """Ease each lever in turn, as far as that loses nothing."""
    edits = [link.lever.strongest for link in chain]
    for place, link in enumerate(chain):
        edits[place] = _eased(trials, link.lever, edits[:place], edits[place + 1 :])
    return together(edits)


def _eased(trials: Trials, lever: Lever, earlier: list[Edit], later: list[Edit]) -> Edit:
    # A later edit of the same field holds this one at full strength, whatever is chosen here.
    if any(edit.fields.keys() & lever.strongest.fields for edit in later):
        return lever.strongest
    best = trials.run(together([*earlier, lever.strongest, *later]))

    def enough(step: int) -> bool:
        return trials.does_as_well(together([*earlier, lever.at(step), *later]), best, lever.timed)

    return lever.at(_first_step(0, lever.steps - 1, enough))
