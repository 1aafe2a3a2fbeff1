"""Replaces what a scenario assumes about its frameworks by what their master saw them do."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from allocator.importers.draft import Draft
from allocator.importers.master.evidence import MasterEvidence, MeasuredFramework
from allocator.importers.master.histogram import significant
from allocator.importers.mesos.cluster import unique_names
from allocator.scenario import Scenario
from allocator.scenario.frameworks import EVERY_ROLE, FrameworkGroup
from allocator.scenario.model import Assumption, Topic
from allocator.scenario.paths import field_path
from allocator.scenario.phrases import names
from allocator.scenario.times import FOREVER

MANY_REVIVES = 10
SUPPRESSED = "suppressed"


class OpenQuestion(NamedTuple):
    """An assumption about one field of some frameworks, named at {each} or {any}."""

    field: str
    text: str
    confirm: str = ""
    topic: Topic = "behavior"


UNMEASURED = [
    OpenQuestion(
        "behavior.refuse",
        "No file shows for how long {any} refuses what it declines, so that is 5 s.",
        "a master's log of Mesos 1.8 or later, or with GLOG_v=1",
    ),
    OpenQuestion(
        "behavior.suppress_when_idle",
        "No file shows a SUPPRESS from {any}, so it never suppresses. It may just never have "
        "been idle.",
        "master/frameworks/NAME/ID/calls/suppress in /metrics/snapshot",
    ),
    OpenQuestion(
        "behavior.hold_offers",
        "No file shows an answer to an offer from {any}, so it answers at once.",
        "a master's log in which it gets offers",
    ),
    OpenQuestion(
        "behavior.revive_on_demand",
        "No file shows when tasks arrive, so {each} is taken to revive when they do.",
        "the framework's own log",
    ),
    OpenQuestion(
        SUPPRESSED,
        "No file shows whether {any} has suppressed its roles, so it has not. Yet a framework "
        "that is absent from a log has often been suppressed all along.",
        "master/frameworks/NAME/ID/roles/ROLE/suppressed in /metrics/snapshot",
        "filters",
    ),
]
VARYING_REFUSAL = OpenQuestion(
    "behavior.refuse",
    "The refusals of {each} vary in the log. Here all last as long as the median.",
)
NEVER_ANSWERS = OpenQuestion(
    "behavior.hold_offers",
    "In the log {each} answers no offer, so here it holds them forever.",
    "a longer log",
)
MAYBE_ON_DEMAND = OpenQuestion(
    "behavior.revive_every",
    "In the log {each} revives at a steady pace and then launches. That is taken for a timer, "
    "though its tasks may just arrive at that pace.",
    "the framework's own log",
)
UNSTEADY = OpenQuestion(
    "behavior.revive_every",
    "In the log {each} revives often and launches little. Here it revives at the same mean pace.",
)
UNTIMED_REVIVES = OpenQuestion(
    "behavior.revive_every",
    "No file shows a steady pace in the revives of {any}, so it revives only for new tasks.",
    "a master's log that has at least three of them",
)
APPROXIMATIONS = [VARYING_REFUSAL, NEVER_ANSWERS, MAYBE_ON_DEMAND, UNSTEADY, UNTIMED_REVIVES]
NO_FILTERS = Assumption(
    topic="filters",
    text="No file lists the offer filters, so the run starts with none.",
    confirm="allocator/mesos/offer_filters/roles/ROLE/active in /metrics/snapshot",
)


class MeasuredField(NamedTuple):
    field: str
    value: object
    caveat: OpenQuestion | None = None


def add_frameworks(evidence: MasterEvidence, draft: Draft) -> None:
    """With no cluster, the scenario gets the frameworks that were there at the end."""
    present = [each for each in evidence.frameworks if not each.removed]
    named = draft.framework_names = unique_names(
        (each.id, each.name or each.id) for each in present
    )
    draft.document["frameworks"] = [{"name": name} for name in named.values()]
    everyone = [f"frameworks[*].{question.field}" for question in UNMEASURED]
    if present:
        draft.assume("behavior", "Nothing is known of the frameworks.", *everyone)


def apply_behavior(
    matched: Mapping[str, MeasuredFramework], is_logged: bool, scenario: Scenario
) -> Scenario:
    """`matched` goes by the scenario's names. `is_logged` is false for counts from metrics."""
    assumed = assumed_so_far(scenario)
    groups = []
    for group in scenario.frameworks:
        if seen := matched.get(group.name):
            found = list(measurements(seen, group, scenario.allocator.interval, is_logged))
            group = with_measurements(group, found)
            for field, _, caveat in found:
                for question in (*UNMEASURED, *APPROXIMATIONS):
                    if question.field == field:
                        assumed[question].pop(group.name, None)
                if caveat:
                    assumed[caveat][group.name] = None
        groups.append(group)
    ours = {question.field for question in (*UNMEASURED, *APPROXIMATIONS)}
    others = [
        each
        for each in scenario.assumptions
        if not any(field_of(path) in ours for path in each.fields) and each != NO_FILTERS
    ]
    stated = [
        statement(question, list(who), len(groups)) for question, who in assumed.items() if who
    ]
    stated += [NO_FILTERS] if scenario.assumed("filters") else []
    return scenario.model_copy(update={"frameworks": groups, "assumptions": others + stated})


def measurements(
    seen: MeasuredFramework, group: FrameworkGroup, interval: float, is_logged: bool
) -> Iterator[MeasuredField]:
    if seen.refuse is not None:
        caveat = VARYING_REFUSAL if seen.refusals_vary else None
        yield MeasuredField("behavior.refuse", significant(seen.refuse, 6), caveat)
    if seen.hold is not None:
        yield MeasuredField("behavior.hold_offers", simulated_hold(seen.hold, interval))
    elif seen.silent_for is not None:
        yield MeasuredField("behavior.hold_offers", FOREVER, NEVER_ANSWERS)
    if seen.suppresses or seen.has_suppressed or seen.suppressed:
        yield MeasuredField("behavior.suppress_when_idle", True)
    if seen.suppressed is not None and not group.role_tree:
        roles = [role for role in group.roles if {role, EVERY_ROLE} & {*seen.suppressed}]
        # It has subscribed anew, which ends a suppression without a line that says so.
        is_over = seen.offered_since_suppressing and roles == group.roles
        yield MeasuredField(SUPPRESSED, [] if is_over else roles)
    launches = seen.revives_before_launch > seen.revives / 2
    if seen.revive_period:
        caveat = MAYBE_ON_DEMAND if launches else None
        yield MeasuredField("behavior.revive_every", seen.revive_period, caveat)
    elif seen.revive_gap and seen.revives >= MANY_REVIVES and not launches:
        yield MeasuredField("behavior.revive_every", seen.revive_gap, UNSTEADY)
    elif is_logged and seen.offers and not seen.revives:
        yield MeasuredField("behavior.revive_every", FOREVER)
    elif seen.revives and group.behavior.revive_every == FOREVER:
        yield MeasuredField("behavior.revive_every", FOREVER, UNTIMED_REVIVES)


def simulated_hold(seconds: float, interval: float) -> float:
    """In a run any hold lasts past the next round, so a prompt answer must be no hold at all."""
    if seconds < interval / 2:
        return 0.0
    return significant(seconds, 2) if seconds < 10 else float(round(seconds))


def with_measurements(group: FrameworkGroup, found: list[MeasuredField]) -> FrameworkGroup:
    values: dict[str, Any] = {field.removeprefix("behavior."): value for field, value, _ in found}
    suppressed = values.pop(SUPPRESSED, group.suppressed)
    behavior = group.behavior.model_copy(update=values)
    return group.model_copy(update={"behavior": behavior, SUPPRESSED: suppressed})


def assumed_so_far(scenario: Scenario) -> dict[OpenQuestion, dict[str, None]]:
    """Of whom each thing is still assumed. What an earlier file or the user settled stays so."""
    every_name = [group.name for group in scenario.frameworks]
    named = {field_path("frameworks", name): [name] for name in every_name}
    named["frameworks[*]"] = every_name
    assumed: dict[OpenQuestion, dict[str, None]] = {q: {} for q in (*UNMEASURED, *APPROXIMATIONS)}
    by_field = defaultdict(list)
    for question in (*APPROXIMATIONS, *UNMEASURED):
        by_field[question.field].append(question)
    for assumption in scenario.assumptions:
        for path in assumption.fields:
            if questions := by_field.get(field := field_of(path)):
                worded = (q for q in questions if q.text.rpartition("}")[2] in assumption.text)
                who = named.get(path.removesuffix(f".{field}"), [])
                assumed[next(worded, questions[-1])] |= dict.fromkeys(who)
    return assumed


def field_of(path: str) -> str:
    """For frameworks.web.behavior.refuse, that is behavior.refuse."""
    if not path.startswith("frameworks"):
        return ""
    *_, section, key = ("", *path.rsplit(".", 2))
    return f"behavior.{key}" if section == "behavior" else key


def statement(question: OpenQuestion, who: list[str], out_of: int) -> Assumption:
    is_all = len(who) == out_of > 1
    listed = "framework" if is_all else f"of {names(who)}"
    subjects = {word: f"{word} {listed}" if len(who) > 1 else who[0] for word in ("each", "any")}
    owners = ["frameworks[*]"] if is_all else [field_path("frameworks", name) for name in who]
    return Assumption(
        topic=question.topic,
        text=question.text.format_map(subjects),
        fields=[f"{owner}.{question.field}" for owner in owners],
        confirm=question.confirm,
    )
