"""Why is this master slow? The answer in words, and its frameworks with the worst first."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Literal

from allocator.durations import duration
from allocator.importers.master.evidence import (
    LogFigures,
    MasterEvidence,
    MeasuredFramework,
    MetricFigures,
    TimeSpread,
)
from allocator.scenario.frameworks import EVERY_ROLE
from allocator.scenario.phrases import names, plural

SLOW_SECONDS = 1.0  # Mesos's default allocation interval
LONG_HOLD_SECONDS = 5.0
SHORT_REVIVE_GAP_SECONDS = 30.0
MANY_QUEUED_CALLS = 100
OLD_ID = re.compile(r"\d{8}-\d{6}-")  # a master of that age starts its ids with a date
HOW_TO_GET_ROUND_TIMES = (
    "Mesos logs round times only when the master is started with GLOG_v=1 in its environment. "
    "Or add its /metrics/snapshot, which has them with no restart."
)


class Concern(StrEnum):
    NEVER_ANSWERS = "never answers"
    HOLDS = "holds offers"
    REVIVES = "revives often"
    NEVER_SUPPRESSES = "never suppresses"


@dataclass(frozen=True)
class MasterFinding:
    topic: Literal["rounds", "backlog", "frameworks", "filters", "missing"]
    is_fault: bool
    text: str
    advice: str = ""


@dataclass(frozen=True)
class MasterFrameworkRow:
    framework: str
    id: str
    concerns: str
    offers: int
    accepts: int
    declines: int
    revives: int
    suppresses: int
    refuse_seconds: float | None
    hold_seconds: float | None
    revive_every_seconds: float | None
    """The mean time between revives, steady or not."""
    suppressed: str | None
    """At the end: "yes", "no" or the roles."""


@dataclass(frozen=True)
class MasterSummary:
    """None stands for what the files cannot tell."""

    headline: str
    findings: list[MasterFinding]
    rounds: int | None
    round_seconds: TimeSpread | None
    """Of all those rounds."""
    full_round_seconds: TimeSpread | None
    """Where a log tells them apart: of the rounds over the whole cluster."""
    backlog_seconds: TimeSpread | None
    agents: int | None
    offers: int
    declines: int
    revives: int
    counted_in: Literal["log", "metrics"]
    counted_seconds: float | None
    log: LogFigures | None
    metrics: MetricFigures | None
    warnings: list[str]


def summarise(evidence: MasterEvidence) -> MasterSummary:
    log, metrics, frameworks = evidence.log, evidence.metrics, evidence.frameworks
    timed = log if log and log.rounds else metrics
    about_frameworks = list(framework_findings(evidence))
    return MasterSummary(
        headline=headline(evidence, about_frameworks),
        findings=[*round_findings(evidence), *about_frameworks, *what_is_missing(evidence)],
        rounds=timed.rounds if timed else None,
        round_seconds=timed.round_seconds if timed else None,
        full_round_seconds=log.full_round_seconds if log else None,
        backlog_seconds=evidence.backlog,
        agents=evidence.agents,
        offers=sum(each.offers for each in frameworks),
        declines=sum(each.declines for each in frameworks),
        revives=sum(each.revives for each in frameworks),
        counted_in=evidence.counted_in,
        counted_seconds=evidence.counted_seconds,
        log=log,
        metrics=metrics,
        warnings=evidence.warnings,
    )


def master_json(evidence: MasterEvidence) -> dict[str, Any]:
    rows = [asdict(row) for row in framework_rows(evidence)]
    return asdict(summarise(evidence)) | {"frameworks": rows}


def framework_rows(evidence: MasterEvidence) -> list[MasterFrameworkRow]:
    return [
        MasterFrameworkRow(
            framework=each.name or each.id,
            id=each.id,
            concerns=", ".join(concerns(each, evidence)),
            offers=each.offers,
            accepts=each.accepts,
            declines=each.declines,
            revives=each.revives,
            suppresses=each.suppresses,
            refuse_seconds=each.refuse,
            hold_seconds=each.hold,
            revive_every_seconds=revive_gap(each, evidence),
            suppressed=suppression(each),
        )
        for each in worst_first(evidence)
    ]


def worst_first(evidence: MasterEvidence) -> list[MeasuredFramework]:
    """Those with a concern, and then by the offers and revives that led to no launch."""

    def rank(each: MeasuredFramework) -> tuple[bool, int, str]:
        wasted = max(each.offers - each.accepts, each.declines) + each.revives
        return not concerns(each, evidence), each.revives_before_launch - wasted, each.id

    return sorted(evidence.frameworks, key=rank)


def concerns(each: MeasuredFramework, evidence: MasterEvidence) -> list[Concern]:
    gap = revive_gap(each, evidence)
    suppresses = each.suppresses or each.has_suppressed or each.suppressed
    applies = {
        Concern.NEVER_ANSWERS: each.silent_for is not None,
        Concern.HOLDS: (each.hold or 0) >= LONG_HOLD_SECONDS,
        Concern.REVIVES: each.revives >= 4 and gap is not None and gap <= SHORT_REVIVE_GAP_SECONDS,
        Concern.NEVER_SUPPRESSES: each.declines > 9 * each.accepts and not suppresses,
    }
    return [concern for concern, is_so in applies.items() if is_so]


def revive_gap(each: MeasuredFramework, evidence: MasterEvidence) -> float | None:
    if evidence.counted_in == "metrics" and each.revives and evidence.counted_seconds:
        return round(evidence.counted_seconds / each.revives, 3)
    return each.revive_period or (each.revive_gap if each.revives > 1 else None)


def suppression(each: MeasuredFramework) -> str | None:
    if each.suppressed is None or each.removed:
        return None
    if each.suppressed == [EVERY_ROLE]:
        return "no" if each.offered_since_suppressing else "yes"
    return names(each.suppressed) or "no"


def headline(evidence: MasterEvidence, about_frameworks: list[MasterFinding]) -> str:
    rounds, backlog = evidence.typical_round, evidence.backlog
    is_behind = backlog is not None and backlog.p50 >= SLOW_SECONDS
    if rounds and rounds.p50 >= SLOW_SECONDS:
        verdict = f"This master is slow: a round takes {duration(rounds.p50)}."
    elif backlog and is_behind:
        verdict = f"This master is slow: its allocator is {duration(backlog.p50)} behind."
    elif rounds is None:
        verdict = "These files have no round times, so they cannot show how slow the master is."
    elif rounds.max and rounds.max >= SLOW_SECONDS:
        usual, longest = duration(rounds.p50), duration(rounds.max)
        verdict = f"A round usually takes {usual}, but the longest took {longest}."
    else:
        verdict = f"This master's allocator keeps up: a round takes {duration(rounds.p50)}."
    return " ".join([verdict, *(finding.text for finding in about_frameworks[:1])])


def round_findings(evidence: MasterEvidence) -> Iterator[MasterFinding]:
    log, metrics = evidence.log, evidence.metrics
    if rounds := evidence.typical_round:
        over = f" over {plural(evidence.agents, 'agent')}" if evidence.agents else ""
        text = f"A round{over} takes {duration(rounds.p50)}"
        text += f", and the longest took {duration(rounds.max)}." if rounds.max else "."
        if log and log.busy is not None:
            text += f" Rounds take up {log.busy:.0%} of the allocator's time."
        elif metrics and metrics.rounds and metrics.uptime:
            text += f" One has run every {duration(metrics.uptime / metrics.rounds)} on average."
        is_slow = rounds.p50 >= SLOW_SECONDS
        advice = "The allocator does nothing else meanwhile, so offers, declines and revives wait."
        yield MasterFinding("rounds", is_slow, text, advice if is_slow else "")
    backlog, queued = evidence.backlog, metrics.queued_calls if metrics else None
    parts = []
    if backlog:
        what = "A round" if metrics and metrics.backlog_seconds else "A revive or suppress"
        longest = f", and at worst {duration(backlog.max)}" if backlog.max else ""
        parts.append(f"{what} waits {duration(backlog.p50)} in the allocator's queue{longest}.")
    if queued:
        parts.append(f"The snapshot found {plural(queued, 'call')} in that queue.")
    if parts:
        is_long = (backlog and backlog.p50 >= SLOW_SECONDS) or (queued or 0) >= MANY_QUEUED_CALLS
        yield MasterFinding("backlog", bool(is_long), " ".join(parts))


def framework_findings(evidence: MasterEvidence) -> Iterator[MasterFinding]:
    """Those that cost the allocator time come first."""
    having: dict[Concern, list[MeasuredFramework]] = {concern: [] for concern in Concern}
    for each in worst_first(evidence):
        for concern in concerns(each, evidence):
            having[concern].append(each)

    def finding(who: list[MeasuredFramework], did: str, advice: str) -> MasterFinding:
        called = [each.name or each.id for each in who]
        many = f"Of its frameworks, {len(who):,} ({names(list(dict.fromkeys(called)))})"
        subject = many if len(who) > 1 else f"The framework {called[0]}"
        return MasterFinding("frameworks", True, f"{subject} {did}.", advice)

    if who := having[Concern.NEVER_SUPPRESSES]:
        declines = plural(sum(each.declines for each in who), "offer")
        yield finding(
            who,
            f"declined {declines}, accepted next to none, and never suppressed",
            "Mesos works out each offer before it looks at a refusal, so a longer refusal saves "
            "it little. A framework that suppresses while it is idle costs it nothing.",
        )
    if who := having[Concern.REVIVES]:
        gap = min(revive_gap(each, evidence) or 0 for each in who)
        yield finding(
            who,
            f"revived {sum(each.revives for each in who):,} times, as often as every "
            f"{duration(gap)}",
            "Each revive clears the framework's filters and asks for a round over all agents.",
        )
    advice = "No other framework can use what is on offer. --offer_timeout takes it back."
    if who := having[Concern.NEVER_ANSWERS]:
        offers = plural(sum(each.offers for each in who), "offer")
        longest = duration(max(each.silent_for or 0 for each in who))
        yield finding(who, f"got {offers} and answered none in {longest}", advice)
    if who := having[Concern.HOLDS]:
        longest = duration(max(each.hold or 0 for each in who))
        how_long = f"up to {longest}" if len(who) > 1 else longest
        yield finding(who, f"usually held an offer for {how_long} before answering", advice)


def what_is_missing(evidence: MasterEvidence) -> Iterator[MasterFinding]:
    if evidence.metrics and (filters := evidence.metrics.filters):
        role = max(filters, key=filters.__getitem__)
        text = f"The allocator held {plural(sum(filters.values()), 'offer filter')}"
        text += f", {filters[role]:,} of them in the role {role}." if len(filters) > 1 else "."
        yield MasterFinding("filters", False, text)
    if evidence.typical_round is None:
        text = "No file has the time of a round over the whole cluster."
        yield MasterFinding("missing", False, text, HOW_TO_GET_ROUND_TIMES)
    if evidence.log is None:
        text = "Metrics do not show refusals, or how long offers are held."
        if not evidence.frameworks:
            text = "These metrics have no figures for each framework."
        yield MasterFinding("missing", False, text, "The master's log does. Add it.")
    elif any(each.declines and each.refuse is None for each in evidence.frameworks):
        text = "The log does not say for how long frameworks refuse what they decline."
        yield MasterFinding("missing", False, text, "Before Mesos 1.8 that takes GLOG_v=1.")
    elif not any(each.declines for each in evidence.frameworks) and any(
        each.accepts and OLD_ID.match(each.id) for each in evidence.frameworks
    ):
        text = "This looks like a Mesos from before 1.0, which may log a decline as an accept."
        yield MasterFinding("missing", False, text)
