"""Agents grouped by all that decides who could possibly take something from them."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

from allocator.engine.accounts import NO_TERMS, Terms
from allocator.engine.agents import Agent
from allocator.engine.config import Config
from allocator.engine.fast.budget import allowance
from allocator.engine.frameworks import Subscription
from allocator.engine.rules import is_gpu_agent, is_remote, meets_minimum
from allocator.resources import Bundle, Quantities
from allocator.resources.bundle import size_of

NO_GUARANTEE = 1
"""The bit that marks a role with no missing guarantee. Stage 1 skips it on every agent."""

MOST_CLASSES = 4096
UNBOUNDED = 2**200


class Shape:
    """What agents have free, with each amount rounded up as far as makes no difference.

    If minimums name only 1 and 4 cpus, then 2 and 3.5 cpus both become 3.999: either meets the same
    minimums. Agents share a shape only if they also admit the same frameworks, by GPUs, region and
    the attributes that constraints test.
    """

    def __init__(
        self, resources: Bundle, ceilings: dict[str, int], anyone: Sequence[Quantities]
    ) -> None:
        groups = {kind.group: kind for kind, _ in resources.items()}
        self.plain = {k.name: ceilings[group] for group, k in groups.items() if k.plain}
        self.special = [(k, ceilings[group]) for group, k in groups.items() if not k.plain]
        self.offerable = self.suits(self.plain, 0, anyone)
        self.agent_classes: dict[Hashable, AgentClass] = {}

    def suits(self, plain: Quantities, stripped: int, minimum: Sequence[Quantities]) -> bool:
        sizes = dict(plain)
        for kind, ceiling in self.special:
            if not kind.traits & stripped:
                sizes[kind.name] = sizes.get(kind.name, 0) + ceiling
        return bool(sizes) and meets_minimum(sizes, minimum)


class AgentClass:
    """The agents of one shape, in one stage, while the surplus stays about the same.

    The surplus is what can be given away with every guarantee still safe. It caps an offer, so it
    is part of the class, rounded up like the amounts of a shape.

    Invariant: every rounded amount is at least the real one. So whoever could not get a big enough
    offer from the rounded amounts gets none on any agent of the class, and is marked with `bit`.
    """

    def __init__(
        self,
        shape: Shape,
        guaranteed: bool,
        surplus: Quantities | None,
        bit: int,
        anyone: Sequence[Quantities],
    ) -> None:
        self.shape = shape
        self.guaranteed = guaranteed
        self.surplus = surplus
        self.bit = bit
        self.mask = bit | NO_GUARANTEE if guaranteed else bit
        self.offerable = shape.offerable and (guaranteed or self.could_suit(NO_TERMS, 0, anyone))

    def could_suit(self, terms: Terms, stripped: int, minimum: Sequence[Quantities]) -> bool:
        missing, room = terms
        if not self.guaranteed:
            missing = {}
        kept, core = allowance(self.shape.plain, missing, room, self.surplus)
        return bool(core or not self.guaranteed) and self.shape.suits(kept, stripped, minimum)


class AgentClasses:
    """Sorts what agents have to offer into a few classes, each with a bit for skip masks.

    An amount is rounded up to just below the next amount that some `min_allocatable` names, so
    unlike agents mostly fall together, and what is learnt on one serves for the others. The terms
    of roles are rounded alike, so what is learnt of one role serves for others too.

    Cost: O(kinds) for a bundle, and O(names) for a role's terms.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._alternatives: dict[Hashable, Quantities] = {}
        self._tested_attributes: dict[str, None] = {}
        self._start_over()

    def catch_up(self, opened: Iterable[Subscription]) -> bool:
        """Take in new minimums and constraints. True if that voids all earlier classes."""
        known = len(self._alternatives) + len(self._tested_attributes)
        minimums, constraints = {}, {}  # By identity, since most frameworks share theirs.
        for subscription in opened:
            minimums[id(subscription.minimum)] = subscription.minimum
            if subscription.constraints:
                constraints[id(subscription.constraints)] = subscription.constraints
        for group in chain.from_iterable(constraints.values()):
            self._tested_attributes.update((test.attribute, None) for test in group)
        for minimum in minimums.values():
            for alternative in minimum or [{}]:
                self._alternatives[frozenset(alternative.items())] = alternative
        unchanged = known == len(self._alternatives) + len(self._tested_attributes)
        if unchanged and self._count < MOST_CLASSES:
            return False
        self._start_over()
        return True

    def _start_over(self) -> None:
        # A minimum that is no stricter than anybody's, its easiest alternatives first.
        self.anyone = sorted(self._alternatives.values(), key=lambda sizes: sum(sizes.values()))
        steps: dict[str, set[int]] = {}
        for alternative in self.anyone:
            for name, amount in alternative.items():
                steps.setdefault(name, set()).add(amount)
        self._steps = {name: [*sorted(amounts), UNBOUNDED] for name, amounts in steps.items()}
        self._shapes: dict[Hashable, Shape] = {}
        self._skip_masks: dict[Hashable, int] = {}
        self._count = 0

    def shape_of(self, agent: Agent, resources: Bundle) -> Shape:
        sizes: dict[str, int] = {}
        ceilings: dict[str, int] = {}
        for kind, amount in resources.items():
            group, steps = kind.group, self._steps.get(kind.name)
            if steps is None:
                ceilings[group] = UNBOUNDED
                continue
            size = sizes[group] = sizes.get(group, 0) + (amount if kind.scalar else size_of(amount))
            ceilings[group] = steps[bisect_right(steps, size)] - 1
        key = frozenset(ceilings.items()), self.gates_of(agent)
        shape = self._shapes.get(key)
        if shape is None:
            shape = self._shapes[key] = Shape(resources, ceilings, self.anyone)
        return shape

    def gates_of(self, agent: Agent) -> Hashable:
        """All but its resources that decides which frameworks an agent admits."""
        if not (agent.is_gated or self._tested_attributes):
            return None
        gates = is_gpu_agent(self._config, agent), is_remote(self._config, agent)
        return gates, *map(agent.attribute, self._tested_attributes)

    def class_of(self, shape: Shape, guaranteed: bool, surplus: Quantities | None) -> AgentClass:
        ceilings = None if surplus is None else self._ceilings(shape.plain, surplus)
        key = guaranteed, None if ceilings is None else tuple(ceilings.values())
        agent_class = shape.agent_classes.get(key)
        if agent_class is None:
            self._count += 1
            agent_class = AgentClass(shape, guaranteed, ceilings, 1 << self._count, self.anyone)
            shape.agent_classes[key] = agent_class
        return agent_class

    def floors(self, surplus: Quantities) -> Quantities:
        """How far each amount can fall, and still be rounded up to the same."""
        floors = {}
        for name, amount in surplus.items():
            steps = self._steps.get(name, ())
            below = bisect_right(steps, amount)
            floors[name] = max(steps[below - 1], 1) if below else 1
        return floors

    def skip_mask_for(self, terms: Terms, agent_class: AgentClass) -> int:
        """The classes on which a role with this much guarantee and room can take nothing.

        Only `agent_class` is tested now. The other bits were found for roles with similar terms.
        """
        missing, room = self._ceilings(terms[0], terms[0]), self._ceilings(terms[1], terms[1])
        key = frozenset(missing.items()), frozenset(room.items())
        known = self._skip_masks.get(key, 0)
        if not (known & agent_class.bit or agent_class.could_suit((missing, room), 0, self.anyone)):
            known = self._skip_masks[key] = known | agent_class.bit
        return known

    def _ceilings(self, names: Iterable[str], amounts: Quantities) -> Quantities:
        ceilings = {}
        for name in names:
            amount, steps = amounts.get(name, 0), self._steps.get(name)
            ceilings[name] = amount and (
                steps[bisect_right(steps, amount)] - 1 if steps else UNBOUNDED
            )
        return ceilings
