"""The fast round's two stages, and the indexes that it keeps between rounds.

docs/fast-round.md follows one agent through all of this package.
"""

from collections.abc import Iterable, Iterator

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.fast.agent_classes import AgentClasses
from allocator.engine.fast.budget import FastBudget, StandingAccounts, is_within
from allocator.engine.fast.invariants import (
    check_accounts,
    check_marks,
    check_queue,
    check_refusals,
    check_refused_branches,
    check_vacancies,
)
from allocator.engine.fast.queue import OfferQueue
from allocator.engine.fast.search import Search
from allocator.engine.fast.vacancies import Vacancies
from allocator.engine.offers import Grants, Stages
from allocator.engine.order import GUARANTEES, REMAINDER, agent_order
from allocator.engine.rules import big_enough
from allocator.resources import EMPTY, Quantities
from allocator.resources.kinds import COUNTABLE, SOURCED


class FastEngine:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.queue = OfferQueue(cluster)
        self.accounts = StandingAccounts(cluster)
        self.agent_classes = AgentClasses(cluster.config)
        self.vacancies = Vacancies(cluster, self.agent_classes)

    def open_round(self, grants: Grants) -> Stages:
        if not self.cluster.eligible_subscriptions:
            return EmptyRound()  # The journal is left for the next round that has takers.
        self.update_indexes()
        return FastRound(self, grants) if self.vacancies.open else EmptyRound()

    def required_headroom(self) -> Quantities:
        self.accounts.catch_up()
        return self.accounts.required

    def check_invariants(self) -> None:
        check_queue(self.cluster, self.queue)
        check_vacancies(self.cluster, self.vacancies)
        check_refusals(self.cluster, self.queue, self.vacancies)
        check_refused_branches(self.cluster, self.queue)
        check_accounts(self.cluster, self.accounts)
        check_marks(self.cluster, self.queue, self.agent_classes, self.accounts)

    def update_indexes(self) -> None:
        journal = self.cluster.journal
        self.queue.catch_up()
        self.accounts.catch_up()
        self.queue.loosen(self.accounts.reopened)
        self.accounts.reopened.clear()
        started_over = self.agent_classes.catch_up(journal.opened)
        if started_over:
            self.queue.forget_agent_classes()
        self.vacancies.catch_up(started_over)
        journal.clear()


class EmptyRound:
    """A round with nobody to offer to, or nothing to offer."""

    def serve_guarantees(self) -> None: ...

    def share_remainder(self) -> None: ...


class FastRound:
    def __init__(self, engine: FastEngine, grants: Grants) -> None:
        self.cluster, self.queue = engine.cluster, engine.queue
        self.agent_classes, self.vacancies = engine.agent_classes, engine.vacancies
        self.unmet = engine.accounts.unmet
        self.grants = grants
        self.budget = FastBudget(engine.cluster, engine.accounts)

    def serve_guarantees(self) -> None:
        claimants = (self.budget.accounts[top].claimants for top in self.unmet)
        if self.queue.branches.keys().isdisjoint(claimants):
            return
        search = Search(self.cluster, GUARANTEES, self.queue, self.agent_classes, self.budget)
        for agent in agent_order(self.cluster, GUARANTEES, self.vacancies.open):
            if not self.budget.required:
                break
            self.offer_agent(agent, search)
        self.queue.root.shortlists.clear()  # Stage 2 would keep them in order for nothing.

    def share_remainder(self) -> None:
        agents: Iterable[Agent] = agent_order(self.cluster, REMAINDER, self.vacancies.open)
        search = Search(self.cluster, REMAINDER, self.queue, self.agent_classes, self.budget)
        if not (self.budget.accounts or search.ticket):
            agents = self.offer_to_front(agents)
        refused_within = self.vacancies.refused_within
        for agent in agents:
            if agent in refused_within and is_within(self.budget.spare, refused_within[agent]):
                continue
            if self.offer_agent(agent, search):
                self.remember_refusal(agent, search)
        self.budget.close()

    def offer_to_front(self, agents: Iterable[Agent]) -> Iterator[Agent]:
        """Without quota the very first in the queue mostly takes all of an agent, and is granted
        it here with no walk. Yields each other agent in its turn."""
        queue, grants, open = self.queue, self.grants, self.vacancies.open
        for agent in agents:
            if not (agent.is_gated or agent.traits & ~COUNTABLE):
                leaf, free = queue.front(), agent.available
                first = leaf.subscription
                is_wanted = free.meets is first.minimum or big_enough(free, first.minimum)
                if is_wanted and not (first.constraints or agent in first.filters):
                    grants.add(first, agent, free)
                    open.remove(agent)
                    queue.move_front_back(leaf)
                    continue
            yield agent

    def offer_agent(self, agent: Agent, search: Search) -> bool:
        """Grant what can be granted here. True if there was something, and nobody took any."""
        vacancies = self.vacancies
        vacancy = vacancies.on(agent)
        if not vacancy.is_worth_offering:
            vacancies.set_aside(agent, vacancies.scraps)
            return False
        if not (taker := search.next_taker(agent, vacancy, None)):
            return True
        served = taker[0].lineage.copy()
        while True:
            leaf, cut = taker
            self.grants.add(leaf.subscription, agent, cut[0])
            if self.budget.accounts:
                self.budget.charge(leaf.subscription.role, cut)
            if agent.available is EMPTY:
                vacancies.open.remove(agent)
                break
            vacancy = vacancies.left_of(vacancy, agent)
            if not vacancy.is_worth_offering:
                vacancies.set_aside(agent, vacancies.scraps)
                break
            if not (taker := search.next_taker(agent, vacancy, leaf)):
                break
            if (lineage := taker[0].lineage)[-1] is leaf.lineage[-1]:
                lineage = [place for place in lineage if place not in leaf.lineage]
            served += lineage
        # The order is fixed for the whole agent, so those served move only now, and each once.
        self.queue.move_back(served)
        return False

    def remember_refusal(self, agent: Agent, search: Search) -> None:
        """Whoever refused an offer refuses any part of it, until the agent or its filters change.

        So a refusal holds for as long as quota would cut the offers at least as much.
        """
        vacancies = self.vacancies
        if search.refusals == self.cluster.eligible_subscriptions:
            vacancies.set_aside(agent, vacancies.refused)
        elif self.queue.limited:
            pass  # The room under a limit moves with every grant.
        elif not (caps := self.budget.caps_on(agent.available)):
            vacancies.set_aside(agent, vacancies.refused)
        elif not agent.traits & SOURCED:  # With disks, a smaller offer need not be a part.
            vacancies.refused_within[agent] = caps
