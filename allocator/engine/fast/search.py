"""Finding the next framework in the queue that takes something from an agent."""

from collections.abc import Iterable
from typing import TypeAlias

from allocator.engine.accounts import NO_TERMS
from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.fast import places
from allocator.engine.fast.agent_classes import NO_GUARANTEE, AgentClass, AgentClasses, Shape
from allocator.engine.fast.budget import FastBudget
from allocator.engine.fast.places import Branch, Leaf, Place
from allocator.engine.fast.queue import OfferQueue
from allocator.engine.fast.ranking import Key
from allocator.engine.fast.vacancies import Vacancy
from allocator.engine.frameworks import Subscription
from allocator.engine.order import GUARANTEES, lottery_seed, stage_ticket
from allocator.engine.quota import NO_CORE, Cut
from allocator.engine.rules import admits, big_enough, blocking_filter
from allocator.resources import Bundle, Quantities
from allocator.resources.kinds import RESERVED
from allocator.resources.quantities import covers

Taker: TypeAlias = tuple[Leaf, Cut]


class Search:
    """Walks the queue for one stage. Whoever can take nothing from a class of agent is marked."""

    agent: Agent
    vacancy: Vacancy

    def __init__(
        self,
        cluster: Cluster,
        stage: int,
        queue: OfferQueue,
        agent_classes: AgentClasses,
        budget: FastBudget,
    ) -> None:
        self.config = cluster.config
        self.guaranteed = stage == GUARANTEES
        self.queue = queue
        self.agent_classes = agent_classes
        self.budget = budget
        self.ticket = stage_ticket(cluster, stage) if cluster.sorter.drawn else None
        self.seed = 0
        # Marked places are seldom served, so once one is at the front, it stays there.
        self.tries_front = not self.ticket
        self.owners: dict[Branch, set[Place]] | None = None
        # Frameworks met in the last search whose filters block all they could use.
        self.refusals = 0
        self.classes: dict[Shape, AgentClass] = {}
        self.floors: Quantities = {}  # Those hold while the surplus is at least this.
        self.surplus: Quantities | None = None

    def try_front(self, agent: Agent) -> Taker | None:
        """The commonest case, without the walk: the very first in the queue takes the agent."""
        if agent.traits & RESERVED and agent.available.traits & RESERVED:
            return None
        if (leaf := self.queue.front()) is None:
            self.tries_front = False
        elif leaf.subscription not in agent.filters:
            self.agent = agent
            if cut := self.offer_for(leaf.subscription, agent.available):
                return leaf, cut
        return None

    def next_taker(self, agent: Agent, vacancy: Vacancy, last: Leaf | None) -> Taker | None:
        """The first framework that gets an offer, or the next after the `last`, with that offer."""
        self.agent, self.refusals = agent, 0
        if self.ticket:
            self.seed = lottery_seed(self.ticket, agent)
        if self.budget.spare is not self.surplus:
            self.note_surplus()
        root, usable = self.queue.root, vacancy.unreserved
        agent_class = self.classes.get(vacancy.shape) or self.class_of(vacancy.shape)
        if vacancy.owners:
            self.vacancy, self.owners = vacancy, self.queue.leading_to(vacancy.owners)
            if not agent_class.offerable:
                root.skip_mask |= agent_class.bit
        elif root.skip_mask & agent_class.mask or not agent_class.offerable:
            return None
        else:
            self.owners = None
        if last is None:
            return self.walk(root, usable, agent_class)
        for place in last.lineage:
            branch: Branch = place.parent  # type: ignore[assignment]  # The root is in no lineage.
            if self.owners:
                taker = self.walk(branch, *self.view_from(branch), place)
            elif branch.skip_mask & agent_class.mask or len(branch.children) == 1:
                continue
            else:
                taker = self.walk(branch, usable, agent_class, place)
            if taker:
                return taker
        return None

    def note_surplus(self) -> None:
        """Within a stage it only falls, and the classes change only as it passes a minimum."""
        surplus = self.budget.spare
        if surplus is None or self.surplus is None or not covers(surplus, self.floors):
            self.classes.clear()
            self.floors = self.agent_classes.floors(surplus or {})
        self.surplus = surplus

    def class_of(self, shape: Shape) -> AgentClass:
        found = self.agent_classes.class_of(shape, self.guaranteed, self.surplus)
        self.classes[shape] = found
        return found

    def walk(
        self, branch: Branch, usable: Bundle, agent_class: AgentClass, after: Place | None = None
    ) -> Taker | None:
        """Through all of a branch's children, or those `after` one that was served."""
        mask = agent_class.mask
        candidates: Iterable[Key] | None = branch.ready
        owners = self.owners and self.owners.get(branch)
        if after or owners or not candidates:
            candidates = branch.candidates(self.queue.rank, self.seed, mask, owners or (), after)
        marked, any_unmarked = 0, after is not None
        for key in candidates:
            child = key[3]
            if owners and child in owners:
                taker = self.walk_with_reservations(child)
            elif child.skip_mask & mask:
                marked += 1
                continue
            elif child.subscription is None:
                taker = self.walk(child, usable, agent_class)
            else:
                taker = self.try_framework(child, usable, agent_class)
            if taker or (branch.skip_mask & mask and not owners):
                break
            any_unmarked = any_unmarked or not child.skip_mask & mask
        else:
            taker = None
            if not any_unmarked:
                branch.skip_mask |= agent_class.bit
        if marked > places.SHORT:
            branch.leave_out(marked, mask, after)
        return taker

    def walk_with_reservations(self, branch: Branch) -> Taker | None:
        if self.guaranteed and branch.skip_mask & NO_GUARANTEE:
            return None
        usable, agent_class = self.view_from(branch)
        if branch.skip_mask & agent_class.mask and branch not in (self.owners or ()):
            return None
        return self.walk(branch, usable, agent_class)

    def view_from(self, branch: Branch) -> tuple[Bundle, AgentClass]:
        """What the frameworks below a branch may use of an agent that has reservations."""
        vacancy, owners = self.vacancy, self.owners or {}
        while branch.parent and branch not in owners.get(branch.parent, ()):
            branch = branch.parent
        if not branch.parent:
            usable, shape = vacancy.unreserved, vacancy.shape
        elif (role := branch.contender.path) in vacancy.usable:
            usable, shape = vacancy.usable[role]
        else:
            usable = vacancy.available.usable_by(role)
            shape = self.agent_classes.shape_of(self.agent, usable)
            vacancy.usable[role] = usable, shape
        agent_class = self.classes.get(shape) or self.class_of(shape)
        if not agent_class.offerable:
            branch.skip_mask |= agent_class.bit
        return usable, agent_class

    def try_framework(self, leaf: Leaf, usable: Bundle, agent_class: AgentClass) -> Taker | None:
        subscription, agent = leaf.subscription, self.agent
        refusals = agent.filters.get(subscription)
        if refusals and refusals[-1].blocks(agent, usable):
            self.refusals += 1
        elif not (cut := self.offer_for(subscription, usable)):
            self.mark(leaf, agent_class)
        elif not (refusals and blocking_filter(subscription, agent, cut[0])):
            return leaf, cut
        return None

    def offer_for(self, subscription: Subscription, usable: Bundle) -> Cut | None:
        """What it would be offered here, filters aside."""
        agent, budget, role = self.agent, self.budget, subscription.role
        if (agent.is_gated or subscription.constraints) and not admits(
            self.config, subscription, agent
        ):
            return None
        if agent.traits & subscription.framework.stripped:
            usable = usable.without(subscription.framework.stripped)
        if role.top in budget.accounts:
            terms = budget.accounts[role.top].terms(role)
            if terms[1]:
                self.queue.limited.add(role.top)
            cut = budget.cut(role, terms, usable, self.guaranteed)
        elif self.guaranteed:
            return None
        elif budget.spare is None:
            cut = usable, NO_CORE
        else:
            cut = budget.cut(role, NO_TERMS, usable, False)
        minimum = subscription.minimum
        return cut if cut[0].meets is minimum or big_enough(cut[0], minimum) else None

    def mark(self, leaf: Leaf, agent_class: AgentClass) -> None:
        """It got no offer here. Mark it, or its whole role, if that holds for all of the class."""
        subscription = leaf.subscription
        terms = self.budget.terms(subscription.role)
        if terms[1]:
            self.queue.limited.add(subscription.role.top)
        if self.guaranteed and not terms[0]:
            self.hold_back(leaf.parent, subscription, NO_GUARANTEE)
        elif not admits(self.config, subscription, self.agent):
            leaf.skip_mask |= agent_class.bit
        elif (marks := self.agent_classes.skip_mask_for(terms, agent_class)) & agent_class.bit:
            self.hold_back(leaf.parent, subscription, marks)
        elif not agent_class.could_suit(
            terms, subscription.framework.stripped, subscription.minimum
        ):
            self.hold_back(leaf, subscription, agent_class.bit)

    def hold_back(self, place: Place | None, subscription: Subscription, marks: int) -> None:
        """Mark a place for as long as its role's quota and consumption stay as they are."""
        assert place is not None
        place.skip_mask |= marks
        self.queue.held_back[subscription.role.top].add(place)
