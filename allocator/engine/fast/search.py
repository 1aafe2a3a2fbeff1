"""Finding the next framework in the queue that takes something from an agent."""

from typing import TypeAlias

from allocator.engine.accounts import Terms
from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.fast.agent_classes import NO_GUARANTEE, AgentClass, AgentClasses, Shape
from allocator.engine.fast.budget import FastBudget
from allocator.engine.fast.places import Branch, Leaf, Place
from allocator.engine.fast.queue import OfferQueue
from allocator.engine.fast.ranking import Key
from allocator.engine.fast.vacancies import Vacancy
from allocator.engine.frameworks import Subscription
from allocator.engine.order import GUARANTEES, lottery_seed, stage_ticket
from allocator.engine.quota import Cut
from allocator.engine.rules import admits, big_enough, blocking_filter
from allocator.resources import Bundle
from allocator.resources.kinds import RESERVED

Taker: TypeAlias = tuple[Leaf, Cut]

NO_OWNERS: dict[Branch, set[Place]] = {}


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
        self.owners = NO_OWNERS
        # Frameworks met in the last search whose filters block all they could use.
        self.refusals = 0

    def try_front(self, agent: Agent) -> Taker | None:
        """The commonest case, without the walk: the very first in the queue takes the agent."""
        if self.ticket or (agent.traits & RESERVED and agent.available.traits & RESERVED):
            return None
        leaf = self.queue.front(self.agent_classes.marks[self.guaranteed])
        if leaf is None or (subscription := leaf.subscription) in agent.filters:
            return None
        self.agent = agent
        terms = self.budget.terms(subscription.role)
        cut = self.offer_for(subscription, terms, agent.available)
        return (leaf, cut) if cut else None

    def next_taker(self, agent: Agent, vacancy: Vacancy) -> Taker | None:
        """The first framework past the queue's cursors that gets an offer, with that offer."""
        root = self.queue.root
        agent_class = self.class_at(root, vacancy.shape)
        self.refusals = 0
        self.owners = self.queue.leading_to(vacancy.owners) if vacancy.owners else NO_OWNERS
        if root.skip_mask & agent_class.mask and not self.owners:
            return None
        self.agent, self.vacancy = agent, vacancy
        if self.ticket:
            self.seed = lottery_seed(self.ticket, agent)
        return self.walk(root, vacancy.unreserved, agent_class)

    def class_at(self, branch: Branch, shape: Shape) -> AgentClass:
        agent_class = self.agent_classes.class_of(shape, self.guaranteed, self.budget.spare)
        if not agent_class.offerable:
            branch.skip_mask |= agent_class.bit
        return agent_class

    def walk(self, branch: Branch, usable: Bundle, agent_class: AgentClass) -> Taker | None:
        mask, filters = agent_class.mask, self.agent.filters
        owners = self.owners.get(branch, ()) if self.owners else ()
        taker = None
        marked: list[Key] = []
        any_unmarked = branch.cursor is not None  # Those before the cursor go unseen.
        if any_unmarked or owners or self.ticket or branch.stale or branch.shortlists:
            candidates = branch.candidates(self.queue.rank, self.seed, mask, owners)
        else:
            candidates = branch.order.keys
        for key in candidates:
            child = key[3]
            subscription = child.subscription
            if child in owners:
                taker = self.walk_with_reservations(child)
            elif child.skip_mask & mask:
                marked.append(key)
                continue
            elif subscription is None:
                taker = self.walk(child, usable, agent_class)
            elif subscription in filters and (
                (newest := filters[subscription][-1]).last_blocked is usable
                or newest.blocks(usable)
            ):
                self.refusals += 1
                any_unmarked = True
                continue
            elif child is not branch.cursor:
                taker = self.try_framework(child, usable, agent_class)
            if taker or (branch.skip_mask & mask and not owners):
                break
            any_unmarked = any_unmarked or not child.skip_mask & mask
        else:
            if not any_unmarked:
                branch.skip_mask |= agent_class.bit
        if marked:
            branch.leave_out(marked, mask)
        return taker

    def walk_with_reservations(self, branch: Branch) -> Taker | None:
        if self.guaranteed and branch.skip_mask & NO_GUARANTEE:
            return None
        vacancy, role = self.vacancy, branch.contender.path
        if role not in vacancy.usable:
            usable = vacancy.available.usable_by(role)
            vacancy.usable[role] = usable, self.agent_classes.shape_of(self.agent, usable)
        usable, shape = vacancy.usable[role]
        agent_class = self.class_at(branch, shape)
        if branch.skip_mask & agent_class.mask and branch not in self.owners:
            return None
        return self.walk(branch, usable, agent_class)

    def try_framework(self, leaf: Leaf, usable: Bundle, agent_class: AgentClass) -> Taker | None:
        subscription, agent = leaf.subscription, self.agent
        terms = self.budget.terms(subscription.role)
        if terms[1]:
            self.queue.limited.add(subscription.role.top)
        if self.guaranteed and not terms[0]:
            self.hold_back(leaf.parent, subscription, NO_GUARANTEE)
        elif cut := self.offer_for(subscription, terms, usable):
            if not (subscription in agent.filters and blocking_filter(subscription, agent, cut[0])):
                return leaf, cut
        elif not admits(self.config, subscription, agent):
            leaf.skip_mask |= agent_class.bit
        elif (marks := self.agent_classes.skip_mask_for(terms, agent_class)) & agent_class.bit:
            self.hold_back(leaf.parent, subscription, marks)
        elif not agent_class.could_suit(
            terms, subscription.framework.stripped, subscription.minimum
        ):
            self.hold_back(leaf, subscription, agent_class.bit)
        return None

    def offer_for(self, subscription: Subscription, terms: Terms, usable: Bundle) -> Cut | None:
        """What it would be offered here, filters aside."""
        agent = self.agent
        is_gated = agent.has_gpus or agent.region is not None or subscription.constraints
        if is_gated and not admits(self.config, subscription, agent):
            return None
        if agent.traits & subscription.framework.stripped:
            usable = usable.without(subscription.framework.stripped)
        if self.guaranteed or terms[1] or self.budget.spare is not None:
            cut = self.budget.cut(subscription.role, terms, usable, self.guaranteed)
        else:
            cut = usable, {}
        return cut if big_enough(cut[0], subscription.minimum) else None

    def hold_back(self, place: Place | None, subscription: Subscription, marks: int) -> None:
        """Mark a place for as long as its role's quota and consumption stay as they are."""
        assert place is not None
        place.skip_mask |= marks
        self.queue.held_back[subscription.role.top].add(place)
