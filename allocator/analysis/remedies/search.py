"""Finding the levers that help on the scenario's own seed, and proving them on others."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from allocator.analysis.caveats import find_caveats
from allocator.analysis.effects import describe_effect
from allocator.analysis.judge import Cause
from allocator.analysis.levers.lever import Edit
from allocator.analysis.levers.quota import why_refused
from allocator.analysis.remedies import amounts
from allocator.analysis.remedies.catalogue import Option, options_for
from allocator.analysis.remedies.proof import NotProven, Proof, prove
from allocator.analysis.remedies.remedy import Remedy, Unproven
from allocator.analysis.remedies.trials import Trial, Trials
from allocator.analysis.waiting import Wait

MOST_CHANGES_AT_ONCE = 4
# A rerun of a real trace takes seconds, so fewer amounts are tried.
COARSE_ABOVE_JOBS = 2000


class _Rank(NamedTuple):
    """Lowest first. More agents help nearly always, so they follow all that needs no hardware."""

    adds_agents: bool
    refused: bool
    mean_pending: float
    left_waiting: int
    losers: int


class RemedySearch:
    """Iterate over it to search. That gives each remedy as it is proven, so in no special order."""

    def __init__(self, wait: Wait, progress: Callable[[int, int], None] | None = None) -> None:
        # Caveats and levers read this round's state, which finishing the run moves on from.
        self._cause, self._options = wait.cause, options_for(wait)
        self._is_coarse = wait.scenario.is_direct and wait.scenario.jobs > COARSE_ABOVE_JOBS
        if self._is_coarse:
            self._options = [one._replace(lever=one.lever.thinned()) for one in self._options]
        self._checks = {caveat.cause: caveat.confirm for caveat in find_caveats(wait, Cause)}
        self._done, steps = 0, 2 * len(self._options) + 1
        self._trials = Trials(wait, lambda *_: progress(self._done, steps) if progress else None)
        self._proven: dict[str, tuple[_Rank, Remedy]] = {}
        self._unproven: dict[str, str] = {}
        self._no_help: list[str] = []

    @property
    def baseline(self) -> Trial:
        """The run without any change."""
        return self._trials.baseline

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """Those proven so far, best first."""
        return tuple(remedy for _, remedy in sorted(self._proven.values(), key=lambda p: p[0]))

    @property
    def unproven(self) -> tuple[Unproven, ...]:
        return tuple(Unproven(*entry) for entry in self._unproven.items())

    @property
    def tried(self) -> tuple[str, ...]:
        """Every change that is no remedy: the unproven, and those that did not help at all."""
        return (*self._unproven, *self._no_help)

    def __iter__(self) -> Iterator[Remedy]:
        helpful = []
        for option in self._options:
            if not self._trials.helps(option.lever.strongest):
                self._no_help.append(option.lever.strongest.text)
            elif remedy := self._enough(option, option.lever.steps - 1):
                helpful.append(option)
                yield remedy
            self._done += 1
        # Smaller amounts come second, so that every lever has had its turn early.
        for option in () if self._is_coarse else helpful:
            yield from filter(None, [self._a_little(option, option.lever.steps - 1)])
            self._done += 1
        self._done = 2 * len(self._options)
        if all(rank.adds_agents or rank.refused for rank, _ in self._proven.values()):
            yield from self._fallback_search(may_add_agents=not self._proven)

    def _enough(self, option: Option, top: int) -> Remedy | None:
        """The least that does all that step `top` does; or more, if other seeds need it."""
        least = amounts.least_that_is_enough(self._trials, option.lever, top)
        steps = dict.fromkeys([least, (3 * least + top + 3) // 4, top])
        return self._first_proven([option.lever.at(step) for step in steps], [option.cause])

    def _a_little(self, option: Option, top: int) -> Remedy | None:
        """The least that helps, if that does less than step `top`."""
        edit = option.lever.at(amounts.least_that_helps(self._trials, option.lever, top))
        if self._trials.run(edit).matches(self._trials.run(option.lever.at(top))):
            return None
        return self._first_proven([edit], [option.cause])

    def _fallback_search(self, may_add_agents: bool) -> Iterator[Remedy]:
        """Where a lever fails at full strength, a gentler setting may work, or several at once."""
        for option in _affordable(self._options, may_add_agents):
            for top in (option.lever.steps // 2, 0):
                if self._trials.helps(option.lever.at(top)) and (one := self._enough(option, top)):
                    yield one
                    yield from filter(None, [self._a_little(option, top)])
                    if not self._proven[one.change][0].refused:
                        return
        if chain := self._chain_that_helps(self._cause, self._options, [], may_add_agents):
            levers = [link.lever for link in chain]
            edits = amounts.gentlest_together(self._trials, levers), _strongest(chain)
            yield from filter(None, [self._first_proven([*edits], [link.cause for link in chain])])

    def _chain_that_helps(
        self, cause: Cause, options: list[Option], chain: list[Option], may_add_agents: bool
    ) -> list[Option] | None:
        """One cause can hide another: pull a lever that gets past this one, and look again."""
        longer_chains = [[*chain, link] for link in _affordable(options, may_add_agents)]
        for longer in longer_chains if chain else ():
            if self._trials.helps(_strongest(longer)):
                return longer
        if len(chain) + 1 == MOST_CHANGES_AT_ONCE:
            return None
        for longer in longer_chains:
            edit = _strongest(longer)
            wait = self._trials.wait_after(edit)
            if wait and wait.cause != cause:
                # A second group of new agents would take the place of the first.
                may_add_more = may_add_agents and not edit.adds_agents
                found = self._chain_that_helps(wait.cause, options_for(wait), longer, may_add_more)
                # Only the first link has its alternatives tried, which keeps the search short.
                if found or chain:
                    return found
        return None

    def _first_proven(self, edits: list[Edit], causes: list[Cause]) -> Remedy | None:
        for edit in edits:
            if edit.text in self._proven or not self._trials.helps(edit):
                continue
            try:
                proof = prove(self._trials, edit)
            except NotProven as reason:
                self._unproven[edit.text] = str(reason)
                continue
            refusal = why_refused(self._trials.scenario, edit)
            remedy = self._remedy(
                edit._replace(price=f"{edit.price} {refusal}".strip()), causes, proof
            )
            merits = proof.mean_pending, remedy.left_waiting, len(remedy.losers)
            self._proven[edit.text] = _Rank(edit.adds_agents, bool(refusal), *merits), remedy
            return remedy
        return None

    def _remedy(self, edit: Edit, causes: list[Cause], proof: Proof) -> Remedy:
        confirm = next((self._checks[cause] for cause in causes if cause in self._checks), None)
        trial = self._trials.run(edit)
        return Remedy(
            change=edit.text,
            cause=causes[0],
            launched=trial.own.launched,
            left_waiting=trial.left_waiting,
            median_wait=trial.own.median_wait,
            p95_wait=trial.own.p95_wait,
            cost=f"{proof.who_loses()} {edit.price}".rstrip(),
            losers=tuple(loss.name for loss in proof.losses),
            conditional=confirm is not None,
            confirm=confirm,
            edits=edit.fields,
            gain=f"{describe_effect(proof.gain, proof.spread)}.",
            seeds=proof.seeds,
            launched_low=proof.launched[0],
            launched_high=proof.launched[1],
            job_wait=trial.job_wait,
            may_lose=tuple(proof.may_lose),
        )


def _affordable(options: list[Option], may_add_agents: bool) -> list[Option]:
    return [each for each in options if may_add_agents or not each.lever.strongest.adds_agents]


def _strongest(chain: list[Option]) -> Edit:
    return amounts.at_full_strength([link.lever for link in chain])
