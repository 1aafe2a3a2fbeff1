"""Who holds what on which agent, worked out from a dump's separate accounts of it.

A dump gives a total for each agent, a total for each framework, and a list of tasks or offers.
The totals are the truth: the list misses executors, and in old dumps disagrees with them. So the
list only says where things are, as far as the totals allow, and what it misses is placed after it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from allocator.importers.mesos.picking import capped, common, noticeable, pick, summarised
from allocator.importers.mesos.records import Claim, Reported
from allocator.resources import EMPTY, Bundle, Kind, Quantities
from allocator.resources.kinds import RESERVED, SHARED
from allocator.resources.quantities import covers, minus
from allocator.scenario.amounts import bare

Holding = tuple[str, str, Bundle]  # agent, role, resources


class UsageLedger:
    """One for what is allocated and one for what is offered, sharing what is `free`."""

    def __init__(
        self,
        free: dict[str, Bundle],
        by_agent: Mapping[str, Reported | None],
        by_framework: Mapping[str, Reported | None],
    ) -> None:
        self.holdings: dict[str, Counter[Holding]] = defaultdict(Counter)  # by framework
        self.guessed: Counter[str] = Counter()  # amounts that no task or offer accounts for
        self.left_out = self.cut_down = 0  # tasks or offers that the totals have no room for
        self._free = free
        self._reports = {id: report for id, report in by_agent.items() if report}
        self._on_agent = {id: r.resources.without(SHARED) for id, r in self._reports.items()}
        self._owed = {
            id: report.resources.without(SHARED).quantities
            for id, report in by_framework.items()
            if report
        }
        self._members = {
            id: bare(report.resources.filter(lambda kind: not kind.scalar))
            for id, report in by_framework.items()
            if report
        }
        self._last_holder: dict[str, tuple[str, str]] = {}
        self._latest: dict[tuple[str, str, str], Bundle] = {}
        self._shared_held: set[tuple[str, Kind]] = set()

    def place_claims(self, framework: str, role: str, claims: Iterable[Claim]) -> None:
        for claim in claims:
            wanted, exact, _ = claim.reported
            held, own = EMPTY, not claim.executor
            if claim.agent in self._free:
                held = self._take(framework, claim.role or role, claim.agent, wanted, exact, own)
            if own and not held:
                self.left_out += bool(wanted)
            elif own:
                self.cut_down += bool(noticeable(minus(wanted.quantities, held.quantities)))

    def place_the_rest(
        self, roles: Mapping[str, list[str]], homes: Mapping[str, list[str]]
    ) -> None:
        """What frameworks report beyond their claims: first where they run, then anywhere."""
        owing = [id for id, owed in self._owed.items() if owed]
        before = {id: self._owed[id] for id in owing}
        sharers = Counter(agent for id in owing for agent in homes[id])
        for id in owing:
            unmeasured = [agent for agent in homes[id] if agent not in self._reports]
            for done, agent in enumerate(unmeasured):
                self._settle(id, roles[id], agent, parts=len(unmeasured) - done)
        # An agent's only framework has first call on its usage.
        pairs = sorted((sharers[agent], agent, id) for id in owing for agent in homes[id])
        for _, agent, id in pairs:
            self._settle(id, roles[id], agent)
        self._settle_anywhere(owing, roles)
        for id in owing:
            self.guessed.update(minus(before[id], self._owed[id]))

    def _settle_anywhere(self, owing: list[str], roles: Mapping[str, list[str]]) -> None:
        """An agent with nothing more for some roles never has again, so no search restarts."""
        stocked: dict[str, list[str]] = {}
        passed: Counter[tuple[str, ...]] = Counter()
        debts = [(id, name) for id in owing for name in self._owed[id]]
        for id, name in debts:
            if name not in stocked:
                stocked[name] = [a for a in self._free if name in self._pool(a).quantities]
            search = (name, *roles[id])
            while name in self._owed[id] and passed[search] < len(stocked[name]):
                self._settle(id, roles[id], stocked[name][passed[search]])
                passed[search] += name in self._owed[id]

    def place_unowned(self, owner: str) -> None:
        """What agents report beyond all frameworks goes to `owner`, unless it is only rounding."""
        for agent, report in self._reports.items():
            left = self._on_agent[agent]
            if left and agent in self._last_holder and not noticeable(left.quantities):
                framework, role = self._last_holder[agent]
                self._take(framework, role, agent, left, report.exact)
            if not self._unheld(agent):
                continue
            for role, share in (report.by_role or {}).items():
                self._take(owner, role, agent, common(share, self._unheld(agent)), exact=True)
            reserved_to = {kind.role for kind, _ in self._free[agent].items() if kind.role}
            for role in ["*", *sorted(reserved_to)]:
                self._take(owner, role, agent, self._unheld(agent).usable_by(role), report.exact)

    def unplaced(self, stand_in: str) -> Quantities:
        """What frameworks or agents report, and there was no room for."""
        by_frameworks: Counter[str] = Counter()
        by_agents: Counter[str] = Counter()
        for owed in self._owed.values():
            by_frameworks.update(owed)
        for (_, _, resources), count in self.holdings.get(stand_in, Counter()).items():
            by_frameworks.subtract({name: n * count for name, n in resources.quantities.items()})
        for left in self._on_agent.values():
            by_agents.update(left.quantities)
        return noticeable(by_frameworks | by_agents)

    def _unheld(self, agent: str) -> Bundle:
        """What the agent reports and nobody has yet been given, shared volumes included."""
        volumes = self._reports[agent].resources.shared_once()
        unheld = volumes.filter(lambda k: k.shared and (agent, k) not in self._shared_held)
        return self._on_agent[agent] + unheld

    def _pool(self, agent: str) -> Bundle:
        return self._on_agent.get(agent, self._free[agent])

    def _settle(self, framework: str, roles: list[str], agent: str, parts: int = 1) -> None:
        for role in roles:
            if not (owed := self._owed[framework]) or not self._pool(agent):
                return
            wanted = Bundle({Kind.of(name): -(-amount // parts) for name, amount in owed.items()})
            # A framework's ports are a union over agents, so only an agent can vouch for them.
            if agent in self._reports:
                wanted += self._members[framework]
            self._take(framework, role, agent, wanted, exact=False)

    def _take(
        self, framework: str, role: str, agent: str, wanted: Bundle, exact: bool, own: bool = False
    ) -> Bundle:
        """Give the framework as much of `wanted` as the agent has, and as both of them report."""
        report, owed = self._reports.get(agent), self._owed.get(framework)
        kinds_known = report is not None and report.exact
        taken = wanted.without(SHARED)
        if owed is not None and not covers(owed, taken.quantities):
            taken, exact = capped(summarised(taken), owed), False
            if not taken.quantities:
                return EMPTY  # a task that its framework does not report holds no ports either
        if report and not kinds_known and not self._on_agent[agent].contains(summarised(taken)):
            taken, exact = common(summarised(taken), self._on_agent[agent]), False
        pool = (self._on_agent if kinds_known else self._free)[agent].usable_by(role)
        as_it_is = exact or not pool.traits & RESERVED
        if not (as_it_is and pool.contains(taken)):
            taken = pick(pool, taken)
        if kinds_known:  # Otherwise the pool was a part of what is free.
            taken = common(taken, self._free[agent])
        self._free[agent] -= taken
        if owed is not None:
            self._owed[framework] = minus(owed, taken.quantities)
        if report:
            self._on_agent[agent] -= taken if kinds_known else summarised(taken)
        if held := taken + self._share(role, agent, wanted):
            self._record(framework, role, agent, held, own)
        return held

    def _record(self, framework: str, role: str, agent: str, held: Bundle, own: bool) -> None:
        """What is not a task of its `own` joins one beside it, so that tasks count as listed."""
        holdings = self.holdings[framework]
        if not own and (beside := self._latest.get((framework, role, agent))):
            holdings[agent, role, beside] -= 1
            held += beside
        holdings[agent, role, held] += 1
        self._latest[framework, role, agent] = held
        self._last_holder[agent] = framework, role

    def _share(self, role: str, agent: str, wanted: Bundle) -> Bundle:
        """A shared volume uses nothing up, so it is in none of the accounts."""
        if not wanted.traits & SHARED:
            return EMPTY
        free = self._free[agent]
        volumes = wanted.filter(lambda k: k.shared and k.usable_by(role) and free.get(k))
        self._shared_held.update((agent, kind) for kind, _ in volumes.items())
        return volumes
