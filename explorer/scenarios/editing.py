"""Every way in which a scenario or a revision comes to be."""

from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError

import allocator.scenario as language
from allocator.errors import InputError
from allocator.scenario.text_editing import rewrite_scenario
from explorer.api.errors import Conflict
from explorer.scenarios.checked_text import CheckedText
from explorer.scenarios.merging import merge
from explorer.scenarios.models import Revision, Scenario

RESTARTED = " (starting again from revision "  # in the note of an edit of an earlier one


def create(text: str | CheckedText, note: str = "", author: str = "", **fields: Any) -> Scenario:
    checked = CheckedText.from_text(text) if isinstance(text, str) else text
    return checked.store(Scenario(**fields), 1, note, author).scenario


def fork(revision: Revision, text: str | None = None, name: str = "", author: str = "") -> Scenario:
    """A new scenario that starts from a revision, or from an edit of it."""
    checked = CheckedText.from_text(revision.text if text is None else text)
    source = revision.scenario
    if name or checked.scenario.name == source.name:
        name = name or f"{source.name[:200]} (fork)"
        renamed = language.edit_scenario(checked.scenario, {"name": name})
        checked = CheckedText.from_scenario(
            renamed, rewrite_scenario(checked.text, checked.scenario, renamed)
        )
    note = f"Forked from revision {revision.number} of {source.name}"
    return create(checked.inheriting(revision), note, author, forked_from=source)


def revise(base: Revision, text: str | CheckedText, note: str = "", author: str = "") -> Revision:
    """Saves an edit of `base`, merged with whatever has been saved since."""
    edit = CheckedText.from_text(text) if isinstance(text, str) else text
    while True:
        latest = latest_beside(base)
        checked = edit if latest == base else merged(base, edit, latest)
        if revision := follow(latest, checked.inheriting(latest), note, author):
            return revision


def save_unmerged(
    base: Revision, edit: CheckedText, note: str, author: str, expected: int | None = None
) -> Revision:
    """Saves an edit of `base` as it is. With `expected`, only if that revision is the latest."""
    edit, note = edit.inheriting(base), note or describe(base.load(), edit.scenario)
    while True:
        latest = latest_beside(base)
        if expected not in (None, latest.number):
            by = f" by {latest.author}" if latest.author not in ("", author) else ""
            message = f"Revision {latest.number} was saved{by} while you were editing."
            raise Conflict(message, latest=latest.number)
        is_restarted = latest != base and edit.text != base.text
        origin = f"{RESTARTED}{base.number})" if is_restarted else ""
        if revision := follow(latest, edit, note + origin, author):
            return revision


def change(
    base: Revision,
    changes: Mapping[str, Any],
    note: str = "",
    author: str = "",
    expected: int | None = None,
) -> Revision:
    """Saves exactly `base` with some fields changed, as a what-if needs, as the next revision."""
    changed = language.edit_scenario(base.load(), changes)
    return save_unmerged(base, CheckedText.from_change(base, changed), note, author, expected)


def change_latest(
    base: Revision, changes: Mapping[str, Any], note: str = "", author: str = ""
) -> Revision:
    """Changes fields of the latest revision, unless others have changed them since `base`."""
    intended = language.diff_scenarios(base.load(), language.edit_scenario(base.load(), changes))
    while True:
        latest = latest_beside(base)
        changed = language.edit_scenario(latest.load(), changes)
        if latest != base and language.diff_scenarios(latest.load(), changed) not in ([], intended):
            message = f"Revision {latest.number} changed the same fields in the meantime."
            raise Conflict(message, latest=latest.number)
        checked = CheckedText.from_change(latest, changed).inheriting(latest)
        if revision := follow(latest, checked, note or describe(latest.load(), changed), author):
            return revision


def describe(before: language.Scenario, after: language.Scenario) -> str:
    return "; ".join(map(str, language.diff_scenarios(before, after)[:10]))[:1000]


def latest_beside(revision: Revision) -> Revision:
    return Scenario.objects.get(pk=revision.scenario_id).latest


def follow(latest: Revision, checked: CheckedText, note: str, author: str) -> Revision | None:
    """The revision after `latest`; None if another request has just taken that number."""
    try:
        return checked.store(latest.scenario, latest.number + 1, note, author)
    except IntegrityError:
        if latest_beside(latest) == latest:
            raise
        return None


def merged(base: Revision, edit: CheckedText, latest: Revision) -> CheckedText:
    text, conflicts = merge(base.text, edit.text, latest.text)
    clash = "changed the same lines. Both versions are in the text, between markers."
    if not conflicts:
        try:
            return CheckedText.from_text(text)
        except InputError as error:
            clash = f"made a change that does not go with yours: {error}"
    message = f"While you were editing, revision {latest.number} {clash}"
    raise Conflict(message, latest=latest.number, text=text)
