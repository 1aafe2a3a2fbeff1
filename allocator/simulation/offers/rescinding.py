"""Which unanswered offers a master takes back when a role's quota changes."""

from collections.abc import Iterable

from allocator.engine import Offer
from allocator.engine.roles import Role
from allocator.resources.lineage import lineage
from allocator.resources.quantities import covers, minus, plus, total


def in_the_way_of_quota(role: Role, offers: Iterable[Offer]) -> list[Offer]:
    """Its own while they would take it past a limit, then others' until they cover its guarantee.

    As in Mesos, what is free counts for nothing, since a round may hand it out at any moment.
    """
    own: list[Offer] = []
    others: list[Offer] = []
    for offer in offers:
        (own if role.path in lineage(offer.role) else others).append(offer)
    within_reach = plus(role.consumed, total(offer.resources.quantities for offer in own))
    taken = []
    for offer in own:
        if any(within_reach.get(name, 0) > limit for name, limit in role.limits.items()):
            within_reach = minus(within_reach, offer.resources.quantities)
            taken.append(offer)
    for offer in sorted(others, key=lambda offer: offer.agent):
        if not covers(within_reach, role.guarantees):
            within_reach = plus(within_reach, offer.resources.quantities)
            taken.append(offer)
    return taken
