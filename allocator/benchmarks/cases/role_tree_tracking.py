"""Serving quota from recounted or running totals, what the totals cost, and an agent's removal."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from allocator.benchmarks.cases.role_ledgers import Amounts, Recount, RunningTotals
from allocator.benchmarks.cases.study import (
    DisagreementError,
    Experiment,
    Study,
    TextTable,
    Variant,
    Work,
)
from allocator.engine import Allocator, Config, Round, Usage
from allocator.resources import format_quantities, parse_quantities, parse_resources

Grant = tuple[str, str, Amounts]

AGENT = parse_quantities("cpus:2;mem:2048")
SMALL_QUOTA = parse_quantities("cpus:1;mem:1024")
LARGE_QUOTA = parse_quantities("cpus:4;mem:4096")


def serve_guarantees(ledger: Recount, quota: dict[str, Amounts], agents: list[str]) -> list[Grant]:
    """Give each agent to the roles that lack some of their guarantee, lowest share first."""
    grants: list[Grant] = []
    counts: Counter[str] = Counter()
    for agent in agents:
        free = dict(AGENT)
        consumed = {role: ledger.consumed(role) for role in quota}
        # Agents and guarantees have one shape, so cpus stand for the dominant share.
        order = sorted((used.get("cpus", 0), counts[r], r) for r, used in consumed.items())
        for cpus, _, role in order:
            if free["cpus"] and cpus < quota[role]["cpus"]:
                offer = {n: min(free[n], quota[role][n] - consumed[role].get(n, 0)) for n in free}
                free = {name: free[name] - offer[name] for name in free}
                ledger.track(agent, role, offer)
                counts[role] += 1
                grants.append((agent, role, offer))
    return grants


def track_grants(ledger: Recount, grants: list[Grant]) -> Recount:
    for agent, role, amounts in grants:
        ledger.track(agent, role, amounts)
    return ledger


def _cluster(size: int) -> tuple[dict[str, Amounts], list[str]]:
    quota = {f"role{r:04}": SMALL_QUOTA if r < size * 5 // 6 else LARGE_QUOTA for r in range(size)}
    return quota, [f"agent{a:04}" for a in range(size)]


def _round_with(ledger: type[Recount]) -> Callable[[int], Work]:
    return lambda size: partial(serve_guarantees, ledger(), *_cluster(size))


def _engine_round(size: int) -> Work:
    quota, agents = _cluster(size)
    allocator = Allocator(Config())
    for role, amounts in quota.items():
        allocator.set_quota(role, amounts, amounts)
        allocator.add_framework(role, [role])
    for agent in agents:
        allocator.add_agent(agent, parse_resources(format_quantities(AGENT)))
    return allocator.allocate


def _grants_of(made: Round) -> list[Grant]:
    return sorted((offer.agent, offer.role, offer.resources.quantities) for offer in made.offers)


def _tracking_with(ledger: type[Recount]) -> Callable[[int], Work]:
    def prepare(count: int) -> Work:
        roles = [f"org{r % 4}/team{r % 20}/app{r}" for r in range(100)]
        grants = [(f"agent{g // 4}", roles[g % 100], SMALL_QUOTA) for g in range(count)]
        return partial(track_grants, ledger(), grants)

    return prepare


def _organisations(ledger: Recount) -> list[Amounts]:
    return [ledger.consumed(f"org{o}") for o in range(4)]


_TASKS = (
    ("agent1", "eng/ml", "cpus:8;mem:16384"),
    ("agent1", "eng/web", "cpus:2;mem:2048"),
    ("agent1", "ops", "cpus:1;mem:512"),
    ("agent2", "eng/ml", "cpus:4;mem:8192"),
    ("agent2", "sales", "cpus:3;mem:4096"),
)
_ROLES = ("eng", "eng/ml", "eng/web", "ops", "sales")


def remove_loaded_agent() -> TextTable:
    """The ledgers before and after agent1 goes, on which both variants and the engine agree."""
    allocator = Allocator(Config())
    allocator.add_framework("jobs", _ROLES[1:])
    for agent in ("agent1", "agent2"):
        used = [Usage("jobs", role, parse_resources(r)) for a, role, r in _TASKS if a == agent]
        allocator.add_agent(agent, parse_resources("cpus:16;mem:32768"), used=used)
    grants = [(agent, role, parse_quantities(text)) for agent, role, text in _TASKS]
    ledgers = [track_grants(ledger(), grants) for ledger in (Recount, RunningTotals)]

    def agreed(role: str) -> str:
        amounts = allocator.role_status(role).consumed
        if any(ledger.consumed(role) != amounts for ledger in ledgers):
            raise DisagreementError(f"The ledgers disagree about {role}.")
        return format_quantities(amounts) or "nothing"

    before = [agreed(role) for role in _ROLES]
    allocator.remove_agent("agent1")
    for ledger in ledgers:
        ledger.remove_agent("agent1")
    return TextTable(
        "Removing an agent that runs tasks of three roles: the recount, the running totals and "
        "Offerscope's engine give these same ledgers",
        ("Role", "Consumed before", "Consumed after"),
        tuple(zip(_ROLES, before, map(agreed, _ROLES), strict=True)),
    )


STUDY = Study(
    slug="role-tree-tracking",
    title="Role-tree tracking",
    summary="Quota needs each role's consumption: recount it, or pay a little to keep it current.",
    ticket="MESOS-621",
    problem=(
        "To serve a guarantee, the allocator must know what the role and its subroles have "
        "consumed. The ticket began with a fault in that bookkeeping: removing an agent did not "
        "give back what frameworks held on it.",
        "Mesos came to record what is held on each agent, and to keep totals in the role tree. "
        "Totals are not free: every grant must now be charged to a role and all its ancestors, "
        "and Mesos's first round became about 5% slower. The recount here is our own plainest "
        "version, not what Mesos did before; it shows what totals save, next to what they cost.",
    ),
    slow="Add up a role's holdings on every agent whenever its consumption is needed.",
    fast="Keep running totals in the role tree, and adjust them on each grant and removal.",
    reported=TextTable(
        "LargeAndSmallQuota, with 3,000 agents, roles and frameworks",
        ("Step", "Without totals", "With totals"),
        (
            ("Add agents", "80.6 ms", "80.1 ms"),
            ("Add frameworks", "19.7 s", "17.3 s"),
            ("A round of 3,500 offers", "16.0 s", "16.9 s"),
            ("A round of no offers", "14.5 s", "13.8 s"),
        ),
    ),
    source="Meng Zhu, in MESOS-621",
    experiments=(
        Experiment(
            title="A round of large and small quota",
            note="As many agents as roles. Five roles in six are guaranteed half an agent, and the "
            "sixth two agents.",
            axis="roles",
            sizes=(24, 48, 96, 192),
            variants=(
                Variant("Recount", "slow", _round_with(Recount), sorted),
                Variant("Running totals", "fast", _round_with(RunningTotals), sorted),
                Variant("Offerscope's engine", "engine", _engine_round, _grants_of),
            ),
        ),
        Experiment(
            title="What the totals cost",
            note="Recording grants to roles three levels deep, when nobody asks for a total.",
            axis="grants",
            sizes=(2500, 5000, 10000, 20000),
            variants=(
                Variant("Recount", "slow", _tracking_with(Recount), _organisations),
                Variant("Running totals", "fast", _tracking_with(RunningTotals), _organisations),
            ),
        ),
    ),
    headline_size=192,
    cause=Recount.consumed,
    exhibit=remove_loaded_agent,
)
