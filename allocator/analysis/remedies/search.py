"""Finding the levers that help on the scenario's own seed, and proving them on others."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from multiprocessing import current_process, get_start_method
from operator import itemgetter
from typing import NamedTuple

import psutil

from allocator.analysis.caveats import find_caveats
from allocator.analysis.effects import describe_effect
from allocator.analysis.judge import Cause
from allocator.analysis.levers.lever import Edit, Lever
from allocator.analysis.levers.quota import why_refused
from allocator.analysis.remedies import amounts
from allocator.analysis.remedies.catalogue import Option, options_for
from allocator.analysis.remedies.proof import NotProven, Proof, prove
from allocator.analysis.remedies.remedy import Remedy, Unproven
from allocator.analysis.remedies.sharing import take_steps
from allocator.analysis.remedies.trials import RemedyTrial, Trials
from allocator.analysis.waiting import Wait
from allocator.simulation import Progress

MOST_CHANGES_AT_ONCE = 4
# A rerun of a real trace takes seconds, so fewer amounts are tried.
COARSE_ABOVE_JOBS = 2000
SHORTEST_RUN_TO_SHARE = 0.03
MEGABYTES_FOR_EACH_PROCESS = 400


class _Rank(NamedTuple):
    """Lowest first. More agents help nearly always, so they follow all that needs no hardware."""

    adds_agents: bool
    refused: bool
    mean_pending: float
    job_wait: float
    left_waiting: int
    losers: int
    step: int


@dataclass
class _Findings:
    """By a change's words. Each is kept with the step of the search that found it, so that their
    order does not depend on which process is the quicker."""

    proven: dict[str, tuple[_Rank, Remedy]] = field(default_factory=dict)
    failed: dict[str, tuple[int, str | None]] = field(default_factory=dict)
    """With the reason why it is not proven, or None if it did not help at all."""
    has_proven_amount: bool = False


class RemedySearch:
    """Iterate over it to search. That gives each remedy as it is proven, so in no special order.

    Several `processes` share its reruns. The results are the same.
    """

    def __init__(self, wait: Wait, progress: Progress | None = None, processes: int = 1) -> None:
        # Caveats and levers read this round's state, which finishing the run moves on from.
        self._cause, self._options = wait.cause, options_for(wait)
        self._is_coarse = wait.scenario.is_direct and wait.scenario.jobs > COARSE_ABOVE_JOBS
        if self._is_coarse:
            self._options = [one._replace(lever=one.lever.thinned()) for one in self._options]
        self._checks = {caveat.cause: caveat.confirm for caveat in find_caveats(wait, Cause)}
        self._progress, self._pid = progress, os.getpid()
        self._step = self._steps_done = 0
        self._found = _Findings()
        self._trials = Trials(wait, self._heartbeat)
        self._processes = _worthwhile(processes, wait.simulation.finish().seconds)

    @property
    def baseline(self) -> RemedyTrial:
        """The run without any change."""
        return self._trials.baseline

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """Those proven so far, best first."""
        return tuple(remedy for _, remedy in sorted(self._found.proven.values(), key=itemgetter(0)))

    @property
    def unproven(self) -> tuple[Unproven, ...]:
        return tuple(Unproven(text, reason) for text, reason in self._failures() if reason)

    @property
    def tried(self) -> tuple[str, ...]:
        """Every change that is no remedy: the unproven, and then those that did not help at all."""
        return tuple(text for text, reason in sorted(self._failures(), key=lambda f: not f[1]))

    def __iter__(self) -> Iterator[Remedy]:
        count = len(self._options)
        yield from self._take_steps()
        self._step = self._steps_done = 2 * count
        proven = self._found.proven
        if all(rank.adds_agents or rank.refused for rank, _ in proven.values()):
            yield from self._fallback_search(may_add_agents=not proven)

    def _heartbeat(self, *_: int) -> None:
        if self._progress and os.getpid() == self._pid:
            self._progress(self._steps_done, 2 * len(self._options) + 1)

    def _failures(self) -> list[tuple[str, str | None]]:
        by_step = sorted(self._found.failed.items(), key=lambda failure: failure[1][0])
        return [(text, reason) for text, (_, reason) in by_step]

    def _take_steps(self) -> Iterator[Remedy]:
        """Smaller amounts come in a second step, so that every lever has had its turn early."""
        count, whole = len(self._options), self._found
        steps = list(range(count))
        for step, found in take_steps(self._take_step, steps, self._trials, self._processes):
            if found.has_proven_amount and not self._is_coarse:
                steps.append(count + step)
            new = {text: entry for text, entry in found.proven.items() if text not in whole.proven}
            whole.proven |= new
            whole.failed = found.failed | whole.failed
            self._steps_done += 1
            self._heartbeat()
            yield from (remedy for _, remedy in new.values())

    def _take_step(self, step: int) -> _Findings:
        """It may be broken off and taken again, so it has findings of its own."""
        whole, self._step, self._found = self._found, step, _Findings()
        try:
            self._try_option(step)
            return self._found
        finally:
            self._found = whole

    def _try_option(self, step: int) -> None:
        is_second_pass, number = divmod(step, len(self._options))
        option = self._options[number]
        if is_second_pass:
            self._smallest_helpful(option, option.lever.steps - 1)
        elif self._is_needless(option.lever):
            pass
        elif not self._trials.helps(option.lever.strongest):
            self._found.failed[option.lever.strongest.text] = step, None
        elif self._smallest_sufficient(option, option.lever.steps - 1):
            self._found.has_proven_amount = True

    def _is_needless(self, lever: Lever) -> bool:
        if not (lever.simpler and self._trials.helps(lever.simpler)):
            return False
        return self._trials.run(lever.simpler).matches(self._trials.run(lever.strongest))

    def _smallest_sufficient(self, option: Option, top: int) -> Remedy | None:
        """The lever's smallest setting that does as much as step `top`.

        If other seeds do not bear that one out, two larger settings are tried.
        """
        least = amounts.least_that_is_enough(self._trials, option.lever, top)
        steps = dict.fromkeys([least, (3 * least + top + 3) // 4, top])
        return self._first_proven([option.lever.at(step) for step in steps], [option.cause])

    def _smallest_helpful(self, option: Option, top: int) -> Remedy | None:
        """The lever's smallest setting that helps at all, unless it does as much as step `top`."""
        edit = option.lever.at(amounts.least_that_helps(self._trials, option.lever, top))
        if self._trials.run(edit).matches(self._trials.run(option.lever.at(top))):
            return None
        return self._first_proven([edit], [option.cause])

    def _fallback_search(self, may_add_agents: bool) -> Iterator[Remedy]:
        """Where a lever fails at full strength, a gentler setting may work, or several at once."""
        for option in _affordable(self._options, may_add_agents):
            for top in (option.lever.steps // 2, 0):
                helps = self._trials.helps(option.lever.at(top))
                if helps and (one := self._smallest_sufficient(option, top)):
                    yield one
                    yield from filter(None, [self._smallest_helpful(option, top)])
                    if not self._found.proven[one.change][0].refused:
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
            if edit.text in self._found.proven or not self._trials.helps(edit):
                continue
            try:
                proof = prove(self._trials, edit)
            except NotProven as reason:
                self._found.failed[edit.text] = self._step, str(reason)
                continue
            refusal = why_refused(self._trials.scenario, edit)
            remedy = self._remedy(
                edit._replace(price=f"{edit.price} {refusal}".strip()), causes, proof
            )
            merits = proof.mean_pending, remedy.job_wait or 0, remedy.left_waiting
            rank = _Rank(edit.adds_agents, bool(refusal), *merits, len(remedy.losers), self._step)
            self._found.proven[edit.text] = rank, remedy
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


def _worthwhile(processes: int, run_seconds: float) -> int:
    """Each is a fork, and may grow as large as this process."""
    can_fork = get_start_method() == "fork" and not current_process().daemon
    if run_seconds < SHORTEST_RUN_TO_SHARE or not can_fork:
        return 1
    megabytes = psutil.Process().memory_info().rss / 2**20
    return max(1, min(processes, int(processes * MEGABYTES_FOR_EACH_PROCESS / megabytes) - 1))


def _affordable(options: list[Option], may_add_agents: bool) -> list[Option]:
    return [each for each in options if may_add_agents or not each.lever.strongest.adds_agents]


def _strongest(chain: list[Option]) -> Edit:
    return amounts.at_full_strength([link.lever for link in chain])
