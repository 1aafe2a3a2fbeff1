"""The orders in which a stage visits agents, roles and frameworks, worked out from scratch."""

from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from typing import Final, TypeVar

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.fairness import Contender
from allocator.engine.frameworks import Subscription
from allocator.engine.roles import Role
from allocator.engine.seeded_random import PRIME, Lottery, ticket

GUARANTEES: Final = 1
REMAINDER: Final = 2

Sibling = TypeVar("Sibling", bound=Contender)


def stage_ticket(cluster: Cluster, stage: int) -> int:
    return ticket(f"{cluster.config.seed}/{cluster.now}/{stage}")


def agent_order(cluster: Cluster, stage: int, agents: Collection[Agent]) -> list[Agent]:
    """By id, or shuffled. Leaving some agents out does not reorder the others."""
    if cluster.round_agents is not None:
        agents = [agent for agent in cluster.round_agents if agent in agents]
    if cluster.config.agent_order == "id":
        return sorted(agents, key=attrgetter("id"))
    salt = stage_ticket(cluster, stage)
    return sorted(agents, key=lambda agent: agent.ticket * salt % PRIME)


def lottery_seed(stage_ticket: int, agent: Agent | None) -> int:
    return stage_ticket + (agent.ticket if agent else 0)


def drawn(siblings: Iterable[Sibling], seed: int) -> Iterator[Sibling]:
    """A weighted random order, which does not depend on the order that they came in."""
    return Lottery((s, s.weight) for s in sorted(siblings, key=attrgetter("path"))).draw(seed)


class OfferOrder:
    """Who comes before whom. The stage and the agent matter only to a sorter that draws."""

    def __init__(
        self, cluster: Cluster, stage: int = REMAINDER, agent: Agent | None = None
    ) -> None:
        self._root = cluster.roles.root
        self._rank = cluster.sorter.ranker(cluster.share_basis)
        self._drawn = cluster.sorter.drawn
        self._seed = lottery_seed(stage_ticket(cluster, stage), agent) if self._drawn else 0

    def roles(self) -> list[Role]:
        """The roles that have frameworks, depth first."""
        return list(self._roles_below(self._root))

    def frameworks(self, role: Role) -> list[Subscription]:
        """The role's eligible frameworks."""
        return self._sorted(role.stand_in or role, [s for s in role.subscriptions if s.eligible])

    def _roles_below(self, role: Role) -> Iterator[Role]:
        if role.subscriptions and not role.children:
            yield role
            return
        siblings: list[Contender] = [*role.children, *filter(None, [role.stand_in])]
        if self._drawn:
            siblings = [sibling for sibling in siblings if _can_receive(role, sibling)]
        for sibling in self._sorted(role, siblings):
            yield from self._roles_below(sibling) if isinstance(sibling, Role) else [role]

    def _sorted(self, parent: Contender, siblings: list[Sibling]) -> list[Sibling]:
        if not self._drawn:
            return sorted(siblings, key=lambda sibling: self._rank(sibling, None))
        return list(drawn(siblings, self._seed + ticket(parent.path)))


def _can_receive(parent: Role, child: Contender) -> bool:
    """Whether a framework at or below a subrole, or `parent`'s stand-in, is eligible."""
    if not isinstance(child, Role):
        return any(subscription.eligible for subscription in parent.subscriptions)
    return any(subscription.eligible for subscription in child.subscriptions) or any(
        _can_receive(child, below) for below in child.children
    )
