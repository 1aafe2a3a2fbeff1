"""Every way in which a scenario or a revision comes to be."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any, NamedTuple

import orjson
from django.db import IntegrityError, transaction

import allocator.scenario as language
from allocator.errors import InputError, Problem
from allocator.importers import Imported
from explorer.api.errors import Conflict
from explorer.database.packing import storable
from explorer.jobs.offloading import request_progress
from explorer.scenarios.merging import merge
from explorer.scenarios.models import Revision, Scenario

# Beyond this, a text that was just generated is not parsed again to find its warnings' lines.
MAX_REVIEWED_CHARACTERS = 2**20
RESTARTED = " (starting again from revision "  # in the note of a what-if on an earlier one


class Draft(NamedTuple):
    """A valid scenario that is not stored yet. Drafting is slow, so it holds no transaction."""

    text: str
    scenario: language.Scenario
    warnings: list[Problem]

    @classmethod
    def from_text(cls, text: str) -> "Draft":
        text = text.replace("\r\n", "\n")  # or a merge would find every line changed
        request_progress.stage("Checking the scenario")
        return cls(text, *language.review_scenario(text))

    @classmethod
    def from_scenario(cls, scenario: language.Scenario, text: str | None = None) -> "Draft":
        text = text or language.dump_scenario(scenario)
        if len(text) > MAX_REVIEWED_CHARACTERS:
            return cls(text, scenario, language.find_warnings(scenario))
        return cls.from_text(text)

    @classmethod
    def from_import(cls, imported: Imported) -> "Draft":
        draft = cls.from_scenario(imported.scenario, imported.text)
        # Of two that say the same, keep the one with a line, unless the import's adds advice.
        placed = tuple(warning.message for warning in draft.warnings)
        of_import = [text for text in imported.report.warnings if not text.endswith(placed)]
        rest = [one for one in draft.warnings if not any(one.message in t for t in of_import)]
        return draft._replace(warnings=[*map(Problem, of_import), *rest])

    def store(self, scenario: Scenario, number: int, note: str = "", author: str = "") -> Revision:
        request_progress.stage("Storing")
        document = language.to_document(self.scenario)
        revision = Revision(
            scenario=scenario,
            number=number,
            note=storable(note),
            author=author,
            text=self.text,
            characters=len(self.text),
            document=document,
            digest=sha256(orjson.dumps(document)).hexdigest(),
            seed=self.scenario.seed,
            counts=self.scenario.counts(),
            warnings=[warning._asdict() for warning in self.warnings],
        )
        scenario.name = self.scenario.name
        scenario.description = storable(self.scenario.description)
        with transaction.atomic():
            scenario.save(force_update=scenario.pk is not None)
            revision.save()
        scenario.latest = revision
        return revision


def create(text: str | Draft, note: str = "", author: str = "", **fields: Any) -> Scenario:
    draft = Draft.from_text(text) if isinstance(text, str) else text
    return draft.store(Scenario(**fields), 1, note, author).scenario


def fork(revision: Revision, text: str | None = None, name: str = "", author: str = "") -> Scenario:
    """A new scenario that starts from a revision, or from an edit of it."""
    draft = Draft.from_text(revision.text if text is None else text)
    source = revision.scenario
    if name or draft.scenario.name == source.name:
        draft = renamed(draft, name or f"{source.name[:200]} (fork)")
    note = f"Forked from revision {revision.number} of {source.name}"
    return create(draft, note, author, forked_from=source)


def renamed(draft: Draft, name: str) -> Draft:
    """Changes only the line with the name where it can, which keeps the text's comments."""
    wanted = language.edit_scenario(draft.scenario, {"name": name})
    lines = draft.text.split("\n")
    line = f"name: {orjson.dumps(name).decode()}"
    if any(old.startswith("name:") for old in lines):
        text = "\n".join(line if old.startswith("name:") else old for old in lines)
    else:
        text = f"{line}\n{draft.text}"
    try:
        edited = Draft.from_text(text)
    except InputError:
        return Draft.from_scenario(wanted)
    return edited if edited.scenario == wanted else Draft.from_scenario(wanted)


def revise(base: Revision, text: str | Draft, note: str = "", author: str = "") -> Revision:
    """Saves an edit of `base`, merged with whatever others have saved since."""
    edit = Draft.from_text(text) if isinstance(text, str) else text
    while True:
        latest = latest_beside(base)
        draft = edit if latest == base else merged(base, edit, latest)
        if revision := follow(latest, draft, note, author):
            return revision


def change(
    base: Revision, changes: Mapping[str, Any], note: str = "", author: str = ""
) -> Revision:
    """Saves exactly `base` with some fields changed, as a what-if needs, as the next revision."""
    changed = language.edit_scenario(base.load(), changes)
    note = note or describe(base.load(), changed)
    draft = Draft.from_scenario(changed)
    while True:
        latest = latest_beside(base)
        origin = "" if latest == base else f"{RESTARTED}{base.number})"
        if revision := follow(latest, draft, note + origin, author):
            return revision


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
        draft = Draft.from_scenario(changed)
        if revision := follow(latest, draft, note or describe(latest.load(), changed), author):
            return revision


def describe(before: language.Scenario, after: language.Scenario) -> str:
    return "; ".join(map(str, language.diff_scenarios(before, after)[:10]))[:1000]


def latest_beside(revision: Revision) -> Revision:
    return Scenario.objects.get(pk=revision.scenario_id).latest


def follow(latest: Revision, draft: Draft, note: str, author: str) -> Revision | None:
    """The revision after `latest`; None if someone else has just taken that number."""
    try:
        return draft.store(latest.scenario, latest.number + 1, note, author)
    except IntegrityError:
        if latest_beside(latest) == latest:
            raise
        return None


def merged(base: Revision, edit: Draft, latest: Revision) -> Draft:
    text, conflicts = merge(base.text, edit.text, latest.text)
    clash = "changed the same lines. Both versions are in the text, between markers."
    if not conflicts:
        try:
            return Draft.from_text(text)
        except InputError as error:
            clash = f"made a change that does not go with yours: {error}"
    message = f"While you were editing, revision {latest.number} {clash}"
    raise Conflict(message, latest=latest.number, text=text)
