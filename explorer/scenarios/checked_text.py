"""A scenario's text with what it reads as and its warnings: all that a revision is made of."""

from typing import NamedTuple

from django.db import transaction

import allocator.scenario as language
from allocator.errors import Problem
from allocator.importers import Imported
from allocator.scenario.text_editing import rewrite_scenario
from allocator.simulation.digests import digest_of_document
from explorer.database.packing import storable
from explorer.jobs.offloading import request_progress
from explorer.scenarios.models import Revision, Scenario

# Beyond this, a text that was just generated is not parsed again to find its warnings' lines.
MAX_REVIEWED_CHARACTERS = 2**20


class CheckedText(NamedTuple):
    """A valid scenario that is not stored yet. Checking is slow, so it holds no transaction."""

    text: str
    scenario: language.Scenario
    warnings: list[Problem]

    @classmethod
    def from_text(cls, text: str) -> "CheckedText":
        text = text.replace("\r\n", "\n")  # or a merge would find every line changed
        request_progress.stage("Checking the scenario")
        return cls(text, *language.review_scenario(text))

    @classmethod
    def from_scenario(cls, scenario: language.Scenario, text: str) -> "CheckedText":
        if len(text) > MAX_REVIEWED_CHARACTERS:
            return cls(text, scenario, language.find_warnings(scenario))
        return cls.from_text(text)

    @classmethod
    def from_change(cls, base: Revision, changed: language.Scenario) -> "CheckedText":
        """The text of `base`, comments and all, with the fields that differ written anew."""
        return cls.from_scenario(changed, rewrite_scenario(base.text, base.load(), changed))

    @classmethod
    def from_import(cls, imported: Imported, base: Revision | None = None) -> "CheckedText":
        """`base` is the revision that the files were applied to."""
        if base:
            checked = cls.from_change(base, imported.scenario)
        else:
            checked = cls.from_scenario(imported.scenario, imported.text)
        # Of two that say the same, keep the one with a line, unless the import's adds advice.
        placed = tuple(warning.message for warning in checked.warnings)
        return checked.also_warning([t for t in imported.report.warnings if not t.endswith(placed)])

    def inheriting(self, base: Revision) -> "CheckedText":
        """With the warnings about the files that `base` came from, which no text can give again."""
        unplaced = [w["message"] for w in base.warnings if not (w["line"] or w["field"])]
        if not unplaced:
            return self
        of_base = {warning.message for warning in language.find_warnings(base.load())}
        # An import may add advice to a warning about the scenario. That goes once it is mended.
        mended = of_base - {warning.message for warning in self.warnings}
        return self.also_warning(
            [t for t in unplaced if t not in of_base and not any(one in t for one in mended)]
        )

    def also_warning(self, texts: list[str]) -> "CheckedText":
        """With these warnings first, in place of any that they repeat."""
        rest = [one for one in self.warnings if not any(one.message in text for text in texts)]
        return self._replace(warnings=[*map(Problem, texts), *rest])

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
            digest=digest_of_document(document),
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
