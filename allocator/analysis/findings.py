"""What matters in a finished run, in words. Read from its recording, so no rerun is needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from allocator.analysis.breaches import size_of
from allocator.resources.lineage import parent_of
from allocator.scenario import phrases
from allocator.simulation import ClusterSeries, Episode, Recording
from allocator.statistics import percentile

SHOWN_OF_EACH_KIND = 3
# Shorter than this, a wait is only the offer cycle at work.
NOTABLE_ROUNDS = 5
# An episode that ended is a finding only if it took this share of the run, or this many seconds.
NOTABLE_SHARE_OF_RUN = 0.1
NOTABLE_SECONDS = 300
STRANDED_SHARE = 0.1

Severity = Literal["problem", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("problem", "warning", "note")


@dataclass(frozen=True)
class Finding:
    """One sentence, and the round and tab that show it."""

    kind: str
    severity: Severity
    text: str
    round: int
    tab: str
    framework: str | None = None
    role: str | None = None


Describe = Callable[[Recording, Episode], Finding]


def find_findings(recording: Recording) -> list[Finding]:
    """The run's findings. Kinds with a problem come first, and within a kind the worst."""
    episodes = recording.episodes()
    series = recording.cluster("pending", "launched", "total", "allocated", "seconds", "offers")
    kinds = [
        _of_one_kind(recording, [each for each in episodes if each.kind == kind], describe, others)
        for kind, describe, others in _EPISODE_FINDINGS
    ]
    kinds += [list(_stranded(recording, series)), list(_slowest_round(series))]
    kinds.sort(key=lambda kind: min((SEVERITIES.index(each.severity) for each in kind), default=0))
    return [finding for kind in kinds for finding in kind]


def _of_one_kind(
    recording: Recording, episodes: list[Episode], describe: Describe, others: str
) -> list[Finding]:
    notable = _worst_first(recording, [each for each in episodes if _notable(recording, each)])
    findings = [describe(recording, episode) for episode in notable[:SHOWN_OF_EACH_KIND]]
    if rest := notable[SHOWN_OF_EACH_KIND:]:
        named = {episode.subject for episode in notable[:SHOWN_OF_EACH_KIND]}
        subjects = dict.fromkeys(episode.subject for episode in rest)
        names = phrases.names([f"{each} again" if each in named else each for each in subjects])
        last = findings[-1]
        text = f"{others}: {names}."
        findings.append(Finding(last.kind, last.severity, text, rest[0].last_round, last.tab))
    return findings


def _worst_first(recording: Recording, episodes: list[Episode]) -> list[Episode]:
    """Those that reach the end of the run come first, but nothing hides the largest of all.

    Each subject is named once before any is named twice. `episodes` are longest first.
    """
    largest = []
    if episodes and episodes[0].kind != "starved":
        episodes = sorted(episodes, key=lambda episode: -size_of(recording, episode))
        largest = [episodes.pop(0)]
    ordered = [*largest, *sorted(episodes, key=lambda each: each.last_round < recording.rounds)]
    firsts = {episode.subject: episode for episode in reversed(ordered)}
    return sorted(
        ordered, key=lambda e: e is not firsts[e.subject] and e.last_round < recording.rounds
    )


def _notable(recording: Recording, episode: Episode) -> bool:
    if episode.kind == "under_guarantee" and episode.rounds >= NOTABLE_ROUNDS:
        return True
    return episode.kind == "over_limit" or _lasts(
        recording, episode.first_round, episode.last_round
    )


def _lasts(recording: Recording, first: int, last: int) -> bool:
    rounds = last - first + 1
    return rounds >= min(NOTABLE_ROUNDS, recording.rounds) and (
        last == recording.rounds
        or rounds >= NOTABLE_SHARE_OF_RUN * recording.rounds
        or recording.length_of(first, last) >= NOTABLE_SECONDS
    )


def _period(recording: Recording, first: int, last: int) -> str:
    length = phrases.duration(recording.length_of(first, last))
    if last < recording.rounds:
        return f"for {length}, from round {first:,} to {last:,}"
    return f"for the whole run ({length})" if first == 1 else f"for the last {length} of the run"


def _episode_finding(
    recording: Recording, episode: Episode, kind: str, text: str, tab: str, **subject: str
) -> Finding:
    severity: Severity = "problem" if episode.last_round == recording.rounds else "warning"
    period = _period(recording, episode.first_round, episode.last_round)
    return Finding(kind, severity, f"{text} {period}.", episode.last_round, tab, **subject)


def _starved(recording: Recording, episode: Episode) -> Finding:
    tasks = phrases.plural(episode.amount["tasks"], "task")
    shares = {name: each.share for name, each in recording.result().frameworks.items()}
    own = shares.pop(episode.subject)
    plight = "starved"
    if shares and own > max(shares.values()):
        plight = "has the largest share, and could not grow"
    text = f"{episode.subject} {plight}: it had {tasks} waiting and launched none"
    return _episode_finding(recording, episode, "starved", text, "why", framework=episode.subject)


def _missed_guarantee(recording: Recording, episode: Episode) -> Finding:
    short = phrases.amounts(episode.amount)
    text = f"{episode.subject} missed its guarantee by up to {short}, with tasks waiting,"
    return _episode_finding(
        recording, episode, "missed_guarantee", text, "quota", role=episode.subject
    )


def _past_limit(recording: Recording, episode: Episode) -> Finding:
    role, excess = episode.subject, phrases.amounts(episode.amount)
    children = recording.some_roles_at(episode.last_round, lambda path: parent_of(path) == role)
    subroles = [path for path, state in children.items() if episode.amount.keys() & state.consumed]
    text = f"{role} went over its limit by up to {excess}"
    if subroles:
        text += f", through {phrases.names(subroles)},"
    return _episode_finding(recording, episode, "past_limit", text, "quota", role=role)


def _hoarded(recording: Recording, episode: Episode) -> Finding:
    text = f"{episode.subject} sat on unanswered offers of up to {phrases.amounts(episode.amount)}"
    period = _period(recording, episode.first_round, episode.last_round)
    return Finding("hoarded_offers", "warning", f"{text} {period}.", episode.last_round, "why")


_EPISODE_FINDINGS: tuple[tuple[str, Describe, str], ...] = (
    ("starved", _starved, "Also starved"),
    ("under_guarantee", _missed_guarantee, "Also under their guarantees"),
    ("over_limit", _past_limit, "Also past their limits"),
    ("hoarding", _hoarded, "Also sat on offers"),
)


def _stranded(recording: Recording, series: ClusterSeries) -> Iterator[Finding]:
    """The longest stretch in which tasks waited, none launched, and resources lay idle."""
    stretches = []
    for stuck, group in groupby(
        range(len(series.round)), lambda at: bool(series.pending[at] and not series.launched[at])
    ):
        entries = list(group)
        first, following = series.round[entries[0]], entries[-1] + 1
        last = series.round[following] - 1 if following < len(series.round) else recording.rounds
        if stuck and _lasts(recording, first, last) and (idle := _least_idle(series, entries)):
            stretches.append((first, last, idle, series.pending[entries[-1]]))
    if stretches:
        first, last, idle, pending = max(stretches, key=lambda stretch: stretch[1] - stretch[0])
        text = (
            f"{phrases.amounts(idle)} lay idle while {phrases.plural(pending, 'task')} waited, "
            f"{_period(recording, first, last)}."
        )
        yield Finding("stranded", "warning", text, last, "why")


def _least_idle(series: ClusterSeries, entries: list[int]) -> dict[str, int]:
    # In a run that uses any resource, one that it never uses is surplus rather than stranded.
    used = [name for name, amounts in series.allocated.items() if any(amounts)]
    idle = {}
    for name in used or series.total:
        total, allocated = series.total[name], series.allocated.get(name)
        least = min(total[at] - (allocated[at] if allocated else 0) for at in entries)
        if least > 0 and least >= STRANDED_SHARE * total[entries[-1]]:
            idle[name] = least
    return idle


def _slowest_round(series: ClusterSeries) -> Iterator[Finding]:
    if not series.round:
        return
    at = series.seconds.index(max(series.seconds))
    slowest, typical = series.seconds[at], percentile(series.seconds, 0.5)
    text = (
        f"The slowest round was round {series.round[at]:,}: {phrases.duration(slowest)} for "
        f"{phrases.plural(series.offers[at], 'offer')}"
    )
    text += f", against a median of {phrases.duration(typical)}." if len(series.round) > 1 else "."
    yield Finding("slowest_round", "note", text, series.round[at], "rounds")
