"""Finding the next framework in the queue that takes something from an agent."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from allocator.engine.accounts import NO_TERMS, Terms
from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.fast import places
from allocator.engine.fast.agent_classes import NO_GUARANTEE, AgentClass, AgentClasses, Shape
from allocator.engine.fast.budget import FastBudget
from allocator.engine.fast.places import Branch, Leaf, Place
from allocator.engine.fast.queue import OfferQueue
from allocator.engine.fast.ranking import Key
from allocator.engine.fast.vacancies import Vacancy
from allocator.engine.frameworks import NEEDS_CAPABILITY, Subscription
from allocator.engine.order import GUARANTEES, lottery_seed, stage_ticket
from allocator.engine.quota import NO_CORE, Cut
from allocator.engine.rules import admits, big_enough, blocking_filter
from allocator.resources import Bundle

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
        self.start = queue.root.end if isinstance(queue.root.end, Branch) else queue.root
        self.agent_classes = agent_classes
        self.budget = budget
        self.ticket = stage_ticket(cluster, stage) if cluster.sorter.drawn else None
        self.seed = 0
        self.leading: dict[frozenset[str], dict[Branch, set[Place]]] = {}
        self.owners: dict[Branch, set[Place]] | None = None
        # Frameworks met in the last search whose filters block all they could use.
        self.refusals = 0
        # These hold until the surplus falls below one of the budget's floors.
        self.classes: dict[Shape, AgentClass] = {}
        self.forget_classes()

    def next_taker(self, agent: Agent, vacancy: Vacancy, last: Leaf | None) -> Taker | None:
        """The first framework that gets an offer, or the next after the `last`, with that offer."""
        self.agent, self.refusals = agent, 0
        if self.ticket:
            self.seed = lottery_seed(self.ticket, agent)
        if self.budget.is_below_floors:
            self.forget_classes()
        root, usable = self.queue.root, vacancy.unreserved
        agent_class = self.classes.get(vacancy.shape) or self.class_of(vacancy.shape)
        if vacancy.owners:
            if vacancy.owners not in self.leading:
                self.leading[vacancy.owners] = self.queue.leading_to(vacancy.owners)
            self.vacancy, self.owners = vacancy, self.leading[vacancy.owners]
            if not agent_class.offerable:
                root.skip_mask |= agent_class.bit
        elif self.start.skip_mask & agent_class.mask or not agent_class.offerable:
            return None
        else:
            self.owners = None
        if last is None:
            if self.owners:
                return self.walk(root, usable, agent_class)
            return self.descend(self.start, usable, agent_class)
        for place in last.lineage:
            branch: Branch = place.parent  # type: ignore[assignment]  # The root is in no lineage.
            if branch.end is not branch:
                continue
            if self.owners:
                usable, agent_class = self.view_from(branch)
            if branch.skip_mask & agent_class.mask and not (self.owners and branch in self.owners):
                continue
            if taker := self.walk(branch, usable, agent_class, place):
                return taker
        return None

    def forget_classes(self) -> None:
        self.classes.clear()
        self.budget.floors = self.agent_classes.floors(self.budget.spare or {})
        self.budget.is_below_floors = False

    def class_of(self, shape: Shape) -> AgentClass:
        found = self.agent_classes.class_of(shape, self.guaranteed, self.budget.spare)
        self.classes[shape] = found
        return found

    def walk(
        self, branch: Branch, usable: Bundle, agent_class: AgentClass, after: Place | None = None
    ) -> Taker | None:
        """Through all of a branch's children, or those `after` one that was served."""
        mask, agent = agent_class.mask, self.agent
        candidates: Iterable[Key] | None = branch.ready
        owners = self.owners and self.owners.get(branch)
        if branch.refused is not None and branch.refused.get(agent) is usable and not owners:
            self.refusals += len(branch.children)
            return None
        if after or owners or not candidates:
            candidates = branch.candidates(self.queue.rank, self.seed, mask, owners or (), after)
        marked, refusals, any_unmarked = 0, 0, after is not None
        for key in candidates:
            child = key[3]
            if owners and child in owners:
                taker = self.walk_with_reservations(child)
            elif child.skip_mask & mask:
                marked += 1
                continue
            elif (subscription := (end := child.end).subscription) is None:
                taker = (self.descend if after or owners else self.walk)(end, usable, agent_class)
            elif agent in subscription.filters and (
                (newest := subscription.filters[agent][-1]).last_blocked[agent] is usable
                or newest.blocks(agent, usable)
            ):
                refusals += 1
                continue
            else:
                taker = self.try_framework(end, usable, agent_class)
            if taker or (branch.skip_mask & mask and not owners):
                break
            if child.end.skip_mask & mask and not (owners and child in owners):
                child.skip_mask |= agent_class.bit
            any_unmarked = any_unmarked or not child.skip_mask & mask
        else:
            taker = None
            self.refusals += refusals
            if refusals == len(branch.children):
                self.queue.note_refusal(branch, agent, usable)
            elif not (any_unmarked or refusals):
                branch.skip_mask |= agent_class.bit
        if marked and marked > places.SHORT:
            branch.leave_out(marked, mask, after)
        return taker

    def descend(self, branch: Branch, usable: Bundle, agent_class: AgentClass) -> Taker | None:
        """`walk`, with a short cut for the commonest case: the very first takes the offer."""
        place: Any = branch
        while (keys := place.ready) is not None and not keys[0][3].skip_mask & agent_class.mask:
            place = keys[0][3].end
            if (subscription := place.subscription) is not None:
                is_free = self.agent not in subscription.filters
                if is_free and (taker := self.try_framework(place, usable, agent_class)):
                    return taker
                break
        return self.walk(branch, usable, agent_class)

    def walk_with_reservations(self, branch: Branch) -> Taker | None:
        if self.guaranteed and branch.skip_mask & NO_GUARANTEE:
            return None
        usable, agent_class = self.view_from(branch)
        if self.owners and branch in self.owners:
            return self.walk(branch, usable, agent_class)
        if branch.skip_mask & agent_class.mask:
            return None
        return self.descend(branch, usable, agent_class)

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
        subscription, agent, budget = leaf.subscription, self.agent, self.budget
        is_gated = agent.is_gated or subscription.constraints
        if is_gated and not admits(self.config, subscription, agent):
            leaf.skip_mask |= agent_class.bit
            return None
        if agent.traits & NEEDS_CAPABILITY:
            usable = usable.without(subscription.framework.stripped)
        role = subscription.role
        terms = budget.accounts[role.top].terms(role) if role.top in budget.accounts else NO_TERMS
        if terms[1]:
            self.queue.limited.add(role.top)
        if terms[1] or self.guaranteed or budget.spare is not None:
            cut = budget.cut(role, terms, usable, self.guaranteed)
        else:
            cut = usable, NO_CORE
        offer = cut[0]
        if offer.meets is not subscription.minimum and not big_enough(offer, subscription.minimum):
            self.mark(leaf, terms, agent_class)
        elif not (agent in subscription.filters and blocking_filter(subscription, agent, offer)):
            return leaf, cut
        return None

    def mark(self, leaf: Leaf, terms: Terms, agent_class: AgentClass) -> None:
        """It got no offer here. Mark it, or its whole role, if that holds for all of the class."""
        subscription = leaf.subscription
        if self.guaranteed and not terms[0]:
            self.hold_back_role(leaf, NO_GUARANTEE)
        elif (marks := self.agent_classes.skip_mask_for(terms, agent_class)) & agent_class.bit:
            self.hold_back_role(leaf, marks)
        elif not agent_class.could_suit(
            terms, subscription.framework.stripped, subscription.minimum
        ):
            self.hold_back(leaf, subscription, agent_class.bit)

    def hold_back_role(self, leaf: Leaf, marks: int) -> None:
        assert leaf.parent
        self.hold_back(leaf.parent, leaf.subscription, marks)
        if leaf.parent.end is leaf:  # A walk comes straight to it.
            self.hold_back(leaf, leaf.subscription, marks)

    def hold_back(self, place: Place, subscription: Subscription, marks: int) -> None:
        """Mark a place for as long as its role's quota and consumption stay as they are."""
        place.skip_mask |= marks
        self.queue.held_back[subscription.role.top].add(place)
