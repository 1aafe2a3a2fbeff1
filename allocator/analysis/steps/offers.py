"""The steps of a round of offers, and then the frameworks' answers."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise

from allocator.analysis.steps.narration import PASSED_OVER_NAMED, Narration, Rival
from allocator.durations import duration
from allocator.engine import Offer, rules
from allocator.engine.agents import Agent
from allocator.engine.config import SECOND
from allocator.engine.fairness import Contender
from allocator.engine.frameworks import Subscription
from allocator.engine.literal import LiteralEngine, LiteralRound
from allocator.engine.offers import Grants, Stages
from allocator.engine.order import GUARANTEES, REMAINDER, OfferOrder, agent_order
from allocator.engine.quota import Cut, QuotaBudget
from allocator.engine.roles import Role
from allocator.resources import Bundle
from allocator.scenario import phrases
from allocator.scenario.phrases import plural
from allocator.simulation import Simulation


def narrate_offers(simulation: Simulation, narration: Narration) -> list[Offer]:
    cluster, tenants = simulation.allocator.cluster, simulation.scheduling.tenants
    engine = NarratedEngine(narration)
    simulation.allocator.use_engine(engine)
    subscribed = [s for each in cluster.frameworks.values() for s in each.subscriptions.values()]
    if idle := sorted({s.path for s in subscribed if s.subscribed and not s.eligible}):
        narration.notes.append(f"Suppressed or inactive, so without a turn: {phrases.names(idle)}.")
    launched = {id: tenant.launched for id, tenant in tenants.items()}
    offers = simulation.allocate().offers
    shares = [(rival, narration.share(rival)) for rival in engine.last_rivals]
    simulation.finish_round()
    offered = Counter(offer.framework for offer in offers)
    unanswered = {subscription.path for subscription in cluster.with_offers}
    answers = [
        answer_in_words(id, tenant.launched - launched[id], offered[id], id in unanswered)
        for id, tenant in tenants.items()
        if offered[id] or tenant.launched > launched[id]
    ]
    if len(answers) == 1:
        returned = "What it declines no longer counts as its share."
        narration.add("answer", answers[0], [] if unanswered else [returned], shares)
    elif answers:
        rest = len(answers[PASSED_OVER_NAMED:])
        named = answers[:PASSED_OVER_NAMED] + [f"And {rest:,} more."] * bool(rest)
        narration.add(
            "answer", f"{len(answers):,} frameworks have offers to answer.", named, shares
        )
    return offers


def answer_in_words(framework: str, launched: int, offers: int, holds_some: bool) -> str:
    if launched:
        rest = "still holds an offer" if holds_some else "declines whatever is left"
        return f"{framework} launches {plural(launched, 'task')}, and {rest}."
    if holds_some:
        return f"{framework} has not answered yet, so its offers still count as its share."
    return f"{framework} launches nothing, and declines {plural(offers, 'offer')}."


class NarratedEngine(LiteralEngine):
    def __init__(self, narration: Narration) -> None:
        super().__init__(narration.cluster)
        self.narration = narration
        self.last_rivals: list[Rival] = []
        """Those whose shares the last offer showed."""

    def open_round(self, grants: Grants) -> Stages:
        return NarratedRound(self, grants)


class NarratedRound(LiteralRound):
    """The literal round, which tells of each turn before it takes it."""

    def __init__(self, engine: NarratedEngine, grants: Grants) -> None:
        super().__init__(engine.cluster, grants)
        self._engine, self._narration = engine, engine.narration
        self._unoffered: list[str] = []
        """The agents that the last step covers, if it says that nobody was offered them."""

    def serve_guarantees(self) -> None:
        self._run_stage(GUARANTEES, self.budget.cut_for_guarantee)

    def share_remainder(self) -> None:
        if not any(agent.available for agent in self.agents) and not self._narration.steps:
            self._narration.notes.append("No agent has anything free to offer.")
        self._run_stage(REMAINDER, self.budget.cut_for_remainder)

    def _run_stage(self, stage: int, cut: Callable[[Role, Bundle], Cut]) -> None:
        self._unoffered = []
        for agent in agent_order(self.cluster, stage, self.agents):
            if not agent.available:
                continue
            order = OfferOrder(self.cluster, stage, agent)
            roles = order.roles()
            self._narration.count_turns(len(roles))
            line = [
                role
                for role in roles
                if any(each.eligible for each in role.subscriptions)
                and (stage == REMAINDER or self.budget.terms(role)[0])
            ]
            if not line:
                return
            self._offer_agent(stage, agent, order, line, cut)

    def _offer_agent(
        self,
        stage: int,
        agent: Agent,
        order: OfferOrder,
        line: list[Role],
        cut: Callable[[Role, Bundle], Cut],
    ) -> None:
        narration, is_first = self._narration, True
        for role in line:
            if not agent.available:
                break
            missing = self.budget.terms(role)[0] if stage == GUARANTEES else None
            frameworks = order.frameworks(role) if missing is None or missing else []
            for subscription in frameworks:
                narration.count_turns(1)
                free = rules.visible_part(subscription, agent.available)
                offer = cut(role, free)[0]
                if obstacle := self._obstacle(stage, subscription, agent, free, offer):
                    if narration.has_room_to_name:
                        narration.passed_over.append(f"{subscription.path}: {obstacle}.")
                    else:
                        narration.unnamed += 1
                    continue
                levels = self._levels(line, frameworks, subscription)
                reasons = self._reasons(levels, is_first)
                if lacks := self.budget.terms(role)[0] if stage == GUARANTEES else None:
                    short = f"{role.path} is {phrases.amounts(lacks)} short of its guarantee"
                    reasons.insert(0, f"{short}, and guarantees are served first.")
                shares = narration.shares_before(levels)
                self.try_framework(subscription, agent, cut)
                decision = (
                    f"{subscription.path} is offered {phrases.resources(offer)} on {agent.id}."
                )
                narration.add("offer", decision, reasons, shares)
                self._engine.last_rivals = [rival for rival, _ in shares]
                self._unoffered, is_first = [], False
        if is_first:
            self._say_unoffered(stage, agent)
        narration.forget_passed_over()

    def _say_unoffered(self, stage: int, agent: Agent) -> None:
        """Agents in a row that go to nobody make one step, with the reasons on the first."""
        self._unoffered.append(agent.id)
        if len(self._unoffered) == 1:
            self._narration.add("nobody", "")
        step, who = (
            self._narration.steps[-1],
            "No guarantee is served" if stage == GUARANTEES else "Nobody is offered anything",
        )
        step.decision = f"{who} on {phrases.names(self._unoffered)}."
        if len(self._unoffered) > 1:
            step.reasons = [f"The reasons here are those on {self._unoffered[0]}."]

    def _obstacle(
        self, stage: int, subscription: Subscription, agent: Agent, free: Bundle, offer: Bundle
    ) -> str | None:
        """Which of `try_framework`'s tests the framework fails."""
        config, framework = self.cluster.config, subscription.framework
        if not free:
            return "what is free is reserved to other roles, or of a kind that it cannot take"
        if rules.withheld_for_gpus(config, framework, agent):
            return "the agent has GPUs, and it lacks the capability GPU_RESOURCES"
        if rules.withheld_for_region(config, framework, agent):
            return "the agent is in another region, and it lacks the capability REGION_AWARE"
        if not rules.admits(config, subscription, agent):
            return "its constraints rule the agent out"
        if not rules.big_enough(offer, subscription.minimum):
            return self._why_too_small(stage, subscription, free)
        if refusal := rules.blocking_filter(subscription, agent, offer):
            left = duration((refusal.end - self.cluster.now) / SECOND)
            return f"it has declined this before, and refuses it for {left} more"
        return None

    def _why_too_small(self, stage: int, subscription: Subscription, free: Bundle) -> str:
        role, minimum = subscription.role, subscription.minimum
        if not rules.big_enough(free, minimum):
            return "what is free is less than the smallest offer that it takes"
        if stage == GUARANTEES:
            return "too little of what its guarantee lacks is free here"
        limits_alone = QuotaBudget(self.budget.accounts, {}, self.budget.headroom)
        if not rules.big_enough(limits_alone.cut_for_remainder(role, free)[0], minimum):
            return f"the limit of its role, {role.path}, leaves too little"
        return "what is free is kept back for guarantees that are not yet met"

    def _levels(
        self, line: list[Role], frameworks: list[Subscription], chosen: Subscription
    ) -> list[list[Rival]]:
        """The siblings in their order, at each level from the top down to the framework."""
        chains, own = [chain_to(role) for role in line], chain_to(chosen.role)
        levels = []
        for depth, step in enumerate(own):
            siblings = dict.fromkeys(chain[depth] for chain in chains)
            levels.append(self._rivals(siblings, step, own[depth - 1].path if depth else ""))
            chains = [chain for chain in chains if chain[depth] is step]
        return [*levels, self._rivals(frameworks, chosen, chosen.role.path)]

    def _rivals(self, siblings: Iterable[Contender], chosen: Contender, parent: str) -> list[Rival]:
        sorter, basis = self.cluster.sorter, self.cluster.share_basis
        rivals = []
        for each in siblings:
            is_stand_in = not isinstance(each, Role | Subscription)
            name = f"{parent} itself" if is_stand_in else each.path
            role = each.path if isinstance(each, Role) else parent
            rivals.append(Rival(name, role, each, sorter.key(each, basis), each is chosen))
        return rivals

    def _reasons(self, levels: list[list[Rival]], is_first: bool) -> list[str]:
        if not is_first:
            return ["It is next in the order, which was fixed when the stage reached this agent."]
        reasons = []
        for level in levels:
            for rival, following in pairwise(level):
                if rival.is_chosen:
                    fewer = rival.contender.held.grants < following.contender.held.grants
                    tie = "it has had fewer offers" if fewer else "its name comes first"
                    reasons.append(self._narration.why_before(rival, following, tie))
        is_alone = all(len(level) == 1 for level in levels)
        return reasons or ["Nobody else is in line." if is_alone else "It is the last in line."]


def chain_to(role: Role) -> list[Contender]:
    """The role's lineage from the top, and what stands for its frameworks among its subroles."""
    return [*reversed(role.lineage[:-1]), *filter(None, [role.stand_in])]
