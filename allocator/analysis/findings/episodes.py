"""Findings about stretches of rounds: who starved, who hoarded, and which quota did not hold."""

from collections.abc import Callable

from allocator.analysis.breaches import size_of
from allocator.analysis.findings.finding import (
    SHOWN_OF_EACH_KIND,
    Finding,
    Severity,
    lasts,
    outlasts_the_cycle,
    period,
)
from allocator.resources.lineage import parent_of
from allocator.scenario import phrases
from allocator.simulation import Episode, Recording

Describe = Callable[[Recording, Episode], Finding]


def episode_findings(recording: Recording) -> list[list[Finding]]:
    """One list for each kind."""
    episodes = recording.episodes()
    return [
        _of_one_kind(recording, [each for each in episodes if each.kind == kind], describe, others)
        for kind, describe, others in _EPISODE_FINDINGS
    ]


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
        if named.issuperset(subjects):
            times = phrases.plural(len(rest), "more time")
            text = f"That happened at least {times} to {phrases.names(list(subjects))}."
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
    rounds = episode.first_round, episode.last_round
    if episode.kind == "under_guarantee":
        return outlasts_the_cycle(recording, *rounds)
    if episode.kind == "starved" and recording.mode == "direct":
        return False  # Its jobs are told of one by one.
    return episode.kind == "over_limit" or lasts(recording, *rounds)


def _episode_finding(
    recording: Recording, episode: Episode, kind: str, text: str, tab: str
) -> Finding:
    severity: Severity = "problem" if episode.last_round == recording.rounds else "warning"
    when = period(recording, episode.first_round, episode.last_round)
    framework, role = (None, episode.subject) if tab == "quota" else (episode.subject, None)
    return Finding(kind, severity, f"{text} {when}.", episode.last_round, tab, framework, role)


def _starved(recording: Recording, episode: Episode) -> Finding:
    tasks = phrases.plural(episode.amount["tasks"], "task")
    shares = {name: each.share for name, each in recording.result().frameworks.items()}
    own = shares.pop(episode.subject)
    plight = "starved"
    if shares and own > max(shares.values()):
        plight = "has the largest share, and could not grow"
    text = f"{episode.subject} {plight}: it had {tasks} waiting and launched none"
    return _episode_finding(recording, episode, "starved", text, "why")


def _missed_guarantee(recording: Recording, episode: Episode) -> Finding:
    short = phrases.amounts(episode.amount)
    text = f"{episode.subject} missed its guarantee by up to {short}, with tasks waiting,"
    return _episode_finding(recording, episode, "missed_guarantee", text, "quota")


def _past_limit(recording: Recording, episode: Episode) -> Finding:
    role, excess = episode.subject, phrases.amounts(episode.amount)
    children = recording.some_roles_at(episode.last_round, lambda path: parent_of(path) == role)
    subroles = [path for path, state in children.items() if episode.amount.keys() & state.consumed]
    text = f"{role} went over its limit by up to {excess}"
    if subroles:
        text += f", through {phrases.names(subroles)},"
    return _episode_finding(recording, episode, "past_limit", text, "quota")


def _hoarded(recording: Recording, episode: Episode) -> Finding:
    text = f"{episode.subject} sat on unanswered offers of up to {phrases.amounts(episode.amount)}"
    when = period(recording, episode.first_round, episode.last_round)
    return Finding("hoarded_offers", "warning", f"{text} {when}.", episode.last_round, "why")


_EPISODE_FINDINGS: tuple[tuple[str, Describe, str], ...] = (
    ("starved", _starved, "Also starved"),
    ("under_guarantee", _missed_guarantee, "Also under their guarantees"),
    ("over_limit", _past_limit, "Also past their limits"),
    ("hoarding", _hoarded, "Also sat on offers"),
)
