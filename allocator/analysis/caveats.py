"""Which causes rest on something that a scenario only assumed, and how to confirm them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from allocator.analysis.causes import Cause
from allocator.analysis.waiting import Wait
from allocator.resources.quantities import total
from allocator.scenario import Scenario, phrases
from allocator.scenario.model import Topic
from allocator.simulation.offers.scheduler import Scheduler

_FRAMEWORK_METRIC = "the master's metric master/frameworks/<name>/<id>/"
_SUPPRESSED = _FRAMEWORK_METRIC + "roles/{role}/suppressed"
_DECLINED = _FRAMEWORK_METRIC + "offers/declined of the frameworks ahead of it"
_FILTERS = "the master's metric allocator/mesos/offer_filters/roles/{role}/active"
_OFFERS = "each framework's offers in the master's /state, fetched twice a minute apart"
_FLAGS = "the master's /flags"
_CAPABILITIES = "the framework's capabilities in the master's /state"
_ROLES = "the master's /roles"
_AGENTS = "the master's /slaves"
_TASKS = "the master's GET_STATE"

# For each cause, the assumptions that it would rest on, and what shows the truth on a live master.
_RESTS_ON: dict[Cause, dict[Topic, str]] = {
    Cause.NEVER_FITS: {"cluster": _AGENTS},
    Cause.AGENT_FULL: {"placement": _TASKS, "cluster": _AGENTS},
    Cause.GPU_AGENT: {"capabilities": _CAPABILITIES, "flags": _FLAGS},
    Cause.REMOTE_REGION: {"capabilities": _CAPABILITIES, "flags": _FLAGS},
    Cause.RESERVED: {"roles": _ROLES, "placement": _TASKS},
    Cause.SUPPRESSED: {"behavior": _SUPPRESSED},
    Cause.HELD_IN_OFFERS: {"behavior": _OFFERS},
    Cause.QUOTA_LIMIT: {"roles": _ROLES},
    Cause.HEADROOM: {"roles": _ROLES},
    Cause.BELOW_MINIMUM: {"flags": _FLAGS},
    Cause.FILTERED: {"behavior": _FILTERS, "filters": _FILTERS},
    Cause.OUTRANKED: {"behavior": _DECLINED, "filters": _DECLINED, "weights": _ROLES},
    Cause.OFFERED: {"behavior": _SUPPRESSED, "filters": _FILTERS},
}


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
            for topic, confirm in _RESTS_ON.get(cause, {}).items()
            if (assumption := wait.scenario.assumed(topic))
        }
        # A dump does say whether a framework is active.
        if assumed and (cause != Cause.SUPPRESSED or wait.subscription.framework.active):
            checks = ", and ".join(dict.fromkeys(assumed.values()))
            caveats.append(Caveat(cause, " ".join(assumed), checks))
    return tuple(caveats)


def find_notes(scenario: Scenario, scheduler: Scheduler, pending: int) -> Iterator[str]:
    """What the scenario leaves out altogether, for a framework that had so many tasks pending."""
    if scenario.assumed("quota"):
        yield (
            "Quota was not checked: no imported file held it, so limits and guarantees could "
            "change this answer. Add the master's /quota to the scenario."
        )
    if scenario.assumed("demand") and not (pending or scheduler.launched):
        yield (
            "A dump does not say which tasks are waiting. Ask whether this framework could launch "
            "more: on the scenario's page, or with --launch and --size."
        )
    if scenario.assumed("behavior") and scheduler.launched and not pending:
        roles = scheduler.spec.roles
        metric = _SUPPRESSED.format(role=roles[0] if len(roles) == 1 else "<role>")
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
