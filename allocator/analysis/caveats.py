"""Which causes rest on something that a scenario only assumed, and how to confirm them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from allocator.analysis.causes import description_of
from allocator.analysis.causes.checks import SUPPRESSED
from allocator.analysis.judge import Cause
from allocator.analysis.waiting import Wait
from allocator.resources.quantities import total
from allocator.scenario import Scenario, phrases
from allocator.scenario.model import Assumption, Topic
from allocator.scenario.paths import field_path
from allocator.simulation.scheduling import Tenant

BEHAVIOR_BEHIND = {
    Cause.SUPPRESSED: ("suppress_when_idle", "revive_on_demand", "revive_every"),
    Cause.HELD_IN_OFFERS: ("hold_offers",),
    Cause.FILTERED: ("refuse", "revive_on_demand", "revive_every"),
    Cause.OUTRANKED: ("refuse", "suppress_when_idle"),
}
OF_ITS_OWN_DOING = (Cause.SUPPRESSED, Cause.FILTERED)


@dataclass(frozen=True)
class Caveat:
    """A cause holds only if `assumption` does. `confirm` names a metric or endpoint to look at."""

    cause: Cause
    assumption: str
    confirm: str


def find_caveats(wait: Wait, causes: Iterable[Cause]) -> tuple[Caveat, ...]:
    """At most one for each cause."""
    caveats = []
    for cause in causes:
        assumed = {
            assumption.text: confirm.format(role=wait.role)
            for topic, confirm in description_of(cause, wait).rests_on.items()
            if (assumption := assumption_behind(cause, topic, wait))
        }
        # A dump does say whether a framework is active.
        if assumed and (cause != Cause.SUPPRESSED or wait.is_active):
            checks = ", and ".join(dict.fromkeys(assumed.values()))
            caveats.append(Caveat(cause, " ".join(assumed), checks))
    return tuple(caveats)


def assumption_behind(cause: Cause, topic: Topic, wait: Wait) -> Assumption | None:
    """A master's log may have settled some fields of some frameworks, and left the rest assumed."""
    own = field_path("frameworks", wait.scenario.frameworks[wait.framework.group].name)
    owners = (f"{own}.", "frameworks[*].") if cause in OF_ITS_OWN_DOING else ("",)

    def bears_on_it(path: str) -> bool:
        return path.startswith(owners) and path.endswith(BEHAVIOR_BEHIND[cause])

    for each in wait.scenario.assumptions:
        is_by_field = topic == "behavior" and each.fields and cause in BEHAVIOR_BEHIND
        if each.topic == topic and (not is_by_field or any(map(bears_on_it, each.fields))):
            return each
    return None


def find_notes(scenario: Scenario, tenant: Tenant, pending: int) -> Iterator[str]:
    """What the scenario leaves out altogether, for a framework that had so many tasks pending."""
    if scenario.assumed("quota"):
        yield (
            "Quota was not checked: no imported file held it, so limits and guarantees could "
            "change this answer. Add the master's /quota to the scenario."
        )
    if scenario.assumed("demand") and not (pending or tenant.launched):
        yield (
            "A dump does not say which tasks are waiting. Ask whether this framework could launch "
            "more tasks of some size."
        )
    if not scenario.is_direct and scenario.assumed("behavior") and tenant.launched and not pending:
        roles = tenant.spec.roles
        metric = SUPPRESSED.format(role=roles[0] if len(roles) == 1 else "<role>")
        yield (
            "That its tasks launch rests on how the frameworks were assumed to behave. "
            f"To confirm that it is asking for offers, look at {metric}."
        )
        yield from _possible_hoarding(scenario)


def _possible_hoarding(scenario: Scenario) -> Iterator[str]:
    """One dump cannot tell an offer that was just made from one that will never be answered."""
    holders = [one for one in scenario.frameworks if one.offers and not one.behavior.hold_offers]
    if holders:
        held = total(offer.resources.quantities for one in holders for offer in one.offers)
        yield (
            f"{phrases.names([one.name for one in holders])} held unanswered offers of "
            f"{phrases.amounts(held)}, which are taken to be answered at once. If a later /state "
            "shows the same offers, set behavior.hold_offers to forever and ask again."
        )
