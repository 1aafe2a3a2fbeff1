"""The offer order on one agent, as a round reached it."""

from collections.abc import Callable
from dataclasses import dataclass

from allocator.engine import rules
from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.fairness import dominant_share
from allocator.engine.frameworks import Subscription
from allocator.engine.offers import Grants
from allocator.engine.order import GUARANTEES, REMAINDER, OfferOrder, agent_order
from allocator.engine.quota import QuotaBudget
from allocator.engine.sorters import weighted_share
from allocator.errors import InputError
from allocator.resources import Bundle
from allocator.scenario import Scenario, phrases
from allocator.simulation import Simulation

STAGE_NAMES = {GUARANTEES: "guarantees", REMAINDER: "remainder"}


@dataclass(frozen=True)
class Turn:
    """One framework's turn at an agent. `role_share` is divided by the role's weight."""

    stage: str
    place: int
    framework: str
    role: str
    role_share: float
    share: float
    offer: str | None


def offer_order(
    scenario: Scenario,
    agent: str,
    round: int | None = None,
    *,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[Turn, ...]:
    """Every eligible framework's turn at the agent, in each stage of a round (default: the last).

    Shares move with every grant, so the order differs from agent to agent within one round.
    """
    check_has_offers(scenario)
    simulation = Simulation(scenario)
    simulation.run_to(simulation.rounds if round is None else round, progress)
    return turns_at(simulation, agent)


def check_has_offers(scenario: Scenario) -> None:
    if scenario.is_direct:
        raise InputError("Direct scheduling makes no offers, so an agent has no offer order.")


def turns_at(simulation: Simulation, agent: str) -> tuple[Turn, ...]:
    """In the round that `run_to` has reached. The simulation cannot go on after."""
    cluster = simulation.allocator.cluster
    if agent not in cluster.agents:
        hint = phrases.did_you_mean(agent, cluster.agents)
        raise InputError(f'no agent "{agent}" is there in round {simulation.round:,}.{hint}')
    if not rules.is_offerable(cluster, cluster.agents[agent]):
        return ()
    witness = _Witness(cluster, cluster.agents[agent])
    stages = simulation.allocator.open_round(witness)
    witness.watch(GUARANTEES, stages.serve_guarantees)
    witness.watch(REMAINDER, stages.share_remainder)
    return tuple(witness.turns)


class _Witness(Grants):
    """Notes the order at the last moment before a stage grants anything on or after one agent."""

    def __init__(self, cluster: Cluster, agent: Agent) -> None:
        super().__init__(cluster)
        self.turns: list[Turn] = []
        self._agent = agent
        self._budget = QuotaBudget.open(cluster)
        self._stage = GUARANTEES
        self._earlier: set[Agent] = set()
        self._order: list[tuple[Subscription, float, float]] | None = None
        self._offers: dict[Subscription, str] = {}

    def watch(self, stage: int, run_stage: Callable[[], None]) -> None:
        agents = agent_order(self._cluster, stage, self._cluster.agents.values())
        self._stage, self._earlier = stage, set(agents[: agents.index(self._agent)])
        self._order, self._offers = None, {}
        run_stage()
        for subscription, role_share, share in self._take_order():
            place, offer = len(self.turns) + 1, self._offers.get(subscription)
            self.turns.append(
                Turn(
                    STAGE_NAMES[stage],
                    place,
                    subscription.path,
                    subscription.role.path,
                    role_share,
                    share,
                    offer,
                )
            )

    def add(self, subscription: Subscription, agent: Agent, resources: Bundle) -> None:
        if agent not in self._earlier:
            self._take_order()
        elif self._stage == GUARANTEES:
            self._budget.charge(subscription.role, (resources, {}))
        if agent is self._agent:
            self._offers[subscription] = phrases.resources(resources)
        super().add(subscription, agent, resources)

    def _take_order(self) -> list[tuple[Subscription, float, float]]:
        if self._order is None:
            order = OfferOrder(self._cluster, self._stage, self._agent)
            basis = self._cluster.share_basis
            self._order = [
                (
                    subscription,
                    weighted_share(role, basis),
                    dominant_share(subscription.held.quantities, basis),
                )
                for role in order.roles()
                if self._stage == REMAINDER or self._budget.terms(role)[0]
                for subscription in order.frameworks(role)
            ]
        return self._order
