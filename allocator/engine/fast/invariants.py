"""What must hold of the fast round's indexes between calls, for all that is not in the journal."""

from functools import reduce
from itertools import product
from operator import or_

from allocator.engine.accounts import open_account
from allocator.engine.cluster import Cluster
from allocator.engine.fast.agent_classes import AgentClasses
from allocator.engine.fast.budget import StandingAccounts, is_within
from allocator.engine.fast.places import Branch, Place
from allocator.engine.fast.queue import OfferQueue
from allocator.engine.fast.vacancies import Vacancies
from allocator.engine.quota import QuotaBudget
from allocator.engine.rules import admits, big_enough, blocking_filter, is_offerable, visible_part
from allocator.resources.quantities import total


def check_queue(cluster: Cluster, queue: OfferQueue) -> None:
    """It holds the eligible frameworks, each under its own roles, and all in order."""
    moved = cluster.journal.moved
    every = (each for known in cluster.frameworks.values() for each in known.subscriptions.values())
    eligible = {each for each in every if each.eligible}
    assert len(eligible) == cluster.eligible_subscriptions
    assert eligible - moved.keys() == queue.leaves.keys() - moved.keys()
    for subscription in eligible - moved.keys():
        path = _path_to_root(queue.leaves[subscription])
        assert tuple(place.contender for place in path) == subscription.lineage
        assert path[:-1] == queue.leaves[subscription].lineage
    outdated = {who for each in moved for who in (each, each.role.stand_in, *each.role.lineage)}
    for leaf in filter(None, map(queue.leaves.get, moved)):
        outdated.update(place.contender for place in _path_to_root(leaf))
    for branch in queue.branches.values():
        assert branch.children or branch is queue.root
        assert all(child.parent is branch for child in branch.children)
        only = next(iter(branch.children)) if len(branch.children) == 1 else None
        assert branch.end is (only.end if only else branch)
        if not cluster.sorter.drawn:
            _check_order(branch)
            if len(branch.children) > 1 and not cluster.journal.rescaled:
                for child in branch.children.keys() - branch.stale.keys():
                    current = child.key == queue.rank(child.contender, child)
                    assert current or child.contender in outdated


def _check_order(branch: Branch) -> None:
    assert branch.ready is None or (branch.ready is branch.order.keys and not branch.stale)
    assert not (branch.ready and branch.shortlists)
    ranked = {key[3] for key in branch.order.keys}
    assert ranked ^ branch.children.keys() <= branch.stale.keys()
    assert list(branch.order.keys) == sorted((each.key for each in ranked), key=lambda k: k[:3])
    for mask, shortlist in branch.shortlists.items():
        listed = {key[3] for key in shortlist.keys}
        assert list(shortlist.keys) == [key for key in branch.order.keys if key[3] in listed]
        left_out = branch.children.keys() - listed - branch.stale.keys()
        assert all(child.skip_mask & mask for child in left_out)


def check_vacancies(cluster: Cluster, vacancies: Vacancies) -> None:
    """An agent with something to offer is in exactly one of the three sets."""
    for agent in set(cluster.agents.values()) - cluster.journal.agents:
        sets = sum(agent in each for each in (vacancies.open, vacancies.refused, vacancies.scraps))
        assert sets == bool(agent.available and is_offerable(cluster, agent))


def check_refusals(cluster: Cluster, queue: OfferQueue, vacancies: Vacancies) -> None:
    """The rules make nobody an offer from an agent that a stage would not visit."""
    journal, budget = cluster.journal, QuotaBudget.open(cluster)
    if journal.opened or journal.quota_changed:
        return
    cuts = {
        agent: [budget.cut_for_guarantee, budget.cut_for_remainder] for agent in vacancies.refused
    }
    for agent, caps in vacancies.refused_within.items():
        if is_within(budget.surplus, caps):
            cuts.setdefault(agent, [budget.cut_for_remainder])
    for agent, subscription in product(cuts.keys() - journal.agents, queue.leaves):
        if subscription.eligible and admits(cluster.config, subscription, agent):
            for cut in cuts[agent]:
                offer, _ = cut(subscription.role, visible_part(subscription, agent.available))
                wanted = big_enough(offer, subscription.minimum)
                assert not wanted or blocking_filter(subscription, agent, offer)


def check_refused_branches(cluster: Cluster, queue: OfferQueue) -> None:
    """A branch that is passed over for its filters has no framework that would take the bundle."""
    changed = cluster.journal.unfiltered.union(cluster.journal.opened)
    for subscription in queue.leaves.keys() - changed:
        for place in queue.leaves[subscription].lineage:
            assert place.parent
            for agent, usable in (place.parent.refused or {}).items():
                assert blocking_filter(subscription, agent, usable)


def check_accounts(cluster: Cluster, accounts: StandingAccounts) -> None:
    """A standing account says what one opened afresh would."""
    outdated = cluster.journal.accounts
    assert accounts.required == total(accounts.unmet.values())
    assert accounts.by_role.keys() - outdated == cluster.roles.with_quota.keys() - outdated
    for top in accounts.by_role.keys() - outdated:
        standing, fresh = accounts.by_role[top], open_account(cluster, top)
        assert accounts.unmet.get(top, {}) == standing.required == fresh.required
        for role in cluster.roles.with_quota[top]:
            assert standing.terms(role) == fresh.terms(role)


def check_marks(
    cluster: Cluster, queue: OfferQueue, classes: AgentClasses, accounts: StandingAccounts
) -> None:
    """Nobody is skipped on an agent from which the rules would make them an offer."""
    journal, budget = cluster.journal, QuotaBudget.open(cluster)
    if journal.opened:
        return  # They may bring minimums or constraints that the classes do not know yet.
    outdated = journal.accounts | accounts.reopened
    masks = {
        subscription: mask
        for subscription, leaf in queue.leaves.items()
        if subscription not in journal.moved and subscription.role.top not in outdated
        if (mask := reduce(or_, (place.skip_mask for place in _path_to_root(leaf))))
    }
    for agent in cluster.agents.values() if masks else ():
        free = agent.available.unreserved
        shape = classes.shape_of(agent, free)
        for stage_1, cut in (True, budget.cut_for_guarantee), (False, budget.cut_for_remainder):
            bits = classes.class_of(shape, stage_1, budget.surplus).mask
            for subscription, mask in masks.items():
                if mask & bits and admits(cluster.config, subscription, agent):
                    offer, _ = cut(subscription.role, visible_part(subscription, free))
                    assert not big_enough(offer, subscription.minimum)


def _path_to_root(place: Place) -> list[Place]:
    return [place, *_path_to_root(place.parent)] if place.parent else [place]
