"""Scales the estimate of Mesos's round cost to the machine on which rounds were timed."""

from math import ceil
from statistics import median

from allocator.durations import duration
from allocator.importers.draft import Draft
from allocator.importers.master.evidence import MasterEvidence
from allocator.importers.master.histogram import significant
from allocator.scenario import Scenario
from allocator.scenario.footprint import too_large_to_run
from allocator.scenario.model import Assumption
from allocator.scenario.phrases import number, plural
from allocator.simulation import simulate

FEWEST_ROUNDS, MOST_ROUNDS = 20, 1_000
MOST_OFFERS = 500_000  # in the run that finds the estimate: one for each agent in each round
USUAL_FACTORS = (0.1, 10)
FACTOR_LIMITS = (1e-3, 1e6)


def calibrate(evidence: MasterEvidence, scenario: Scenario, draft: Draft) -> Scenario:
    """Runs the scenario until its filters have built up, and compares that with the measurement.

    A master whose rounds are long enough to delay its offers also gets `round_time: mesos`.
    """
    agents, settings = scenario.counts()["agents"], scenario.allocator
    timed = evidence.typical_round
    if not (timed and timed.p50 and agents) or scenario.is_direct or too_large_to_run(scenario):
        return scenario
    measured = timed.p50
    if evidence.agents and not 0.8 <= agents / evidence.agents <= 1.25:
        measured *= agents / evidence.agents
        draft.warn(
            f"The master timed rounds over {plural(evidence.agents, 'agent')}, and the scenario "
            f"has {agents:,}. Their time is taken to grow in proportion."
        )
    is_slow = measured >= settings.interval / 2
    round_time = measured if is_slow else 0.0
    period = settings.interval + round_time
    wanted = max(2 * rounds_to_settle(scenario, period), FEWEST_ROUNDS)
    rounds = min(wanted, MOST_ROUNDS, max(MOST_OFFERS // agents, FEWEST_ROUNDS))
    if not (estimate := settled_estimate(scenario, rounds * period, round_time)):
        return scenario
    factor = min(max(significant(measured / estimate, 3), FACTOR_LIMITS[0]), FACTOR_LIMITS[1])
    if not USUAL_FACTORS[0] <= factor <= USUAL_FACTORS[1]:
        draft.warn(
            f"The master's rounds take {number(factor)} times the estimate, which is more of a "
            "difference than machines make. It may run an old Mesos, or the scenario may lack "
            "its quota or its frameworks' behaviour, so trust the split by cause less."
        )
    text = (
        f"A round took the master {duration(measured)}, where the estimate for this scenario is "
        f"{duration(estimate)}. So every estimate is multiplied by {number(factor)}, as if the "
        "machine made all the difference."
    )
    if rounds < wanted:
        text += f" Filters were still building up after {rounds:,} rounds, so that may be too much."
    draft.figures["round_cost_factor"] = factor
    scaled = Assumption(topic="round_cost", text=text, fields=["allocator.round_cost_factor"])
    changes: dict[str, object] = {"estimate_cost": True, "round_cost_factor": factor}
    changes |= {"round_time": "mesos"} if is_slow else {}
    update = {
        "allocator": settings.model_copy(update=changes),
        "assumptions": [*(a for a in scenario.assumptions if a.topic != "round_cost"), scaled],
    }
    if scenario.assumed("demand"):  # a dump's duration was only chosen for it
        update["duration"] = max(scenario.duration, float(ceil(rounds * period)))
    return scenario.model_copy(update=update)


def rounds_to_settle(scenario: Scenario, period: float) -> int:
    """A run starts with no filters, and in each round an agent gains at most one."""
    refusing = sorted(
        (group.behavior.refuse, group.count * (len(group.roles) - len(group.suppressed)))
        for group in scenario.frameworks
        if group.active and not group.behavior.suppress_when_idle
    )
    filters = 0.0
    for refuse, subscriptions in refusing:
        filters = max(filters, min(filters + subscriptions, refuse / period))
    return ceil(filters)


def settled_estimate(scenario: Scenario, seconds: float, round_time: float) -> float:
    """The median over the later half of a run, unscaled."""
    unscaled = {"estimate_cost": True, "round_cost_factor": 1.0, "round_time": round_time}
    settings = scenario.allocator.model_copy(update=unscaled)
    result = simulate(scenario.model_copy(update={"allocator": settings, "duration": seconds}))
    costs = [each.seconds for each in result.round_costs for _ in range(each.rounds)]
    return median(costs[len(costs) // 2 :]) if costs else 0.0
