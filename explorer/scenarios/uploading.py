"""Importing the files of a request, and storing what they give."""

from typing import Any

from rest_framework.request import Request

from allocator.importers import Imported, import_files
from explorer.api.parameters import validated
from explorer.jobs.offloading import request_progress
from explorer.masters.models import MasterReport
from explorer.scenarios import editing
from explorer.scenarios import serializers as shapes
from explorer.scenarios.checked_text import CheckedText
from explorer.scenarios.models import Revision, Scenario


class Upload:
    """A request's files, imported. What they give can be stored, and they themselves never are."""

    def __init__(
        self, request: Request, files: list[tuple[str, bytes]], base: Revision | None = None
    ) -> None:
        options = dict(validated(shapes.ImportOptionsSerializer, request.data))
        self.author = request.user.get_username()
        self.names = ", ".join(name for name, _ in files)
        self.master: MasterReport | None = options.pop("master", None)
        self.imported: Imported = import_files(
            files,
            start=options.pop("from", None),
            base=base.load() if base else None,
            master=self.master.load() if self.master else None,
            progress=request_progress.stage("Importing"),
            **options,
        )

    def store_scenario(self) -> Scenario:
        checked = CheckedText.from_import(self.imported)
        scenario = editing.create(checked, f"Imported from {self.names}", self.author)
        self.store_master(None if self.imported.report.is_of_master_alone else scenario.latest)
        return scenario

    def store_master(self, revision: Revision | None) -> None:
        """If there was a master's log or metrics. `revision` is what they were applied to."""
        if evidence := self.imported.report.master:
            self.master = self.master or MasterReport()
            self.master.revision = revision or self.master.revision
            self.master.store(evidence)

    def reply(self) -> dict[str, Any]:
        master = {"master_report": self.master.pk} if self.master else {}
        return {"report": self.imported.report.as_json(), **master}
