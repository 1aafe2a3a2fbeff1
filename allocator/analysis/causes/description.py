"""All that is said and done about one cause, and what the modules that describe causes share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from allocator.analysis.causes.checks import REAL_CLUSTER
from allocator.analysis.judge import Cause
from allocator.analysis.levers.lever import Proposer
from allocator.analysis.waiting import Wait
from allocator.resources import Quantities
from allocator.resources.quantities import total
from allocator.scenario import phrases
from allocator.scenario.model import Topic

NAMED_FOR_EACH_CAUSE = 3

CulpritKind = Literal["agent", "framework", "role", "master"]
Blame = tuple[CulpritKind, str, str]
"""A culprit's kind, its name, and a sentence about it without the full stop."""
FindCulprits = Callable[[Any, list[str]], Iterable[Blame]]
"""Is given the `Wait` of its way of scheduling, and the agents that have the cause."""


@dataclass(frozen=True)
class CauseDescription:
    label: str
    meaning: str
    colour: str
    """One of the pages' colour variables, and optionally `dark` or `pale`. Causes that often meet
    have different hues, and those of one family share one."""
    because: str = ""
    """Ends the headline "web has 3 tasks waiting because ...". It may use {task}."""
    verdict: str = ""
    """About one agent. It may use the blanks of `verdicts.py`, such as {lacking}."""
    culprits: FindCulprits = lambda wait, agents: ()
    levers: Sequence[Proposer] = ()
    """What to try, cheapest first. Of two remedies that do equally well, the earlier leads."""
    rests_on: Mapping[Topic, str] = field(default_factory=dict)
    """The assumptions of an import that would make it conditional, and how to check each."""


DESCRIPTIONS: dict[str, dict[Cause, CauseDescription]] = {"offers": {}, "direct": {}}
"""By `allocator.mode`. A cause that only offers have is in both, though never asked for."""


def describe(cause: Cause, **parts: Any) -> None:
    DESCRIPTIONS["offers"][cause] = description = CauseDescription(**parts)
    # The checks are of a Mesos master, which says nothing of a cluster that is run another way.
    checks: dict[Topic, str] = (
        {"cluster": REAL_CLUSTER} if "cluster" in description.rests_on else {}
    )
    DESCRIPTIONS["direct"][cause] = replace(description, rests_on=checks)


def describe_direct(cause: Cause, **parts: Any) -> None:
    """After `describe`: the parts that differ under direct scheduling."""
    DESCRIPTIONS["direct"][cause] = replace(DESCRIPTIONS["direct"][cause], **parts)


def description_of(cause: Cause, wait: Wait) -> CauseDescription:
    return DESCRIPTIONS[wait.scenario.allocator.mode][cause]


def withheld(reason: str) -> FindCulprits:
    """For agents that have room, but are closed to the job."""

    def blame(wait: Wait, agents: list[str]) -> Iterator[Blame]:
        free = total(wait.obstacles[agent].left.sizes() for agent in agents)
        amounts = phrases.amounts({name: free[name] for name in wait.demand.quantities})
        names = {"framework": wait.framework.id, "job": wait.number}
        text = reason.format(agents=phrases.names(agents), **names)
        yield "agent", agents[0], f"{text}, with {amounts} free"

    return blame


def part_of(part: Quantities, whole: Quantities) -> float:
    """The sum, over the resources, of `part` divided by `whole`: one number to rank amounts by."""
    return sum(amount / whole[name] for name, amount in part.items())


def largest_holders(
    held: dict[str, Quantities], names: set[str], noun: str
) -> list[tuple[str, str]]:
    """The few who have most of these resources, with their amounts; then all the rest as one."""
    parts = {who: {name: has[name] for name in names & has.keys()} for who, has in held.items()}
    whole = total(parts.values())
    ranked = sorted(filter(parts.get, parts), key=lambda who: -part_of(parts[who], whole))
    named = NAMED_FOR_EACH_CAUSE + (len(ranked) == NAMED_FOR_EACH_CAUSE + 1)
    largest = [(who, phrases.amounts(parts[who])) for who in ranked[:named]]
    if rest := ranked[named:]:
        others = phrases.plural(len(rest), f"other {noun}")
        largest.append((others, phrases.amounts(total(parts[who] for who in rest))))
    return largest
