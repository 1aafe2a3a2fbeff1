"""What was measured of a master. No line of its log is kept."""

from pathlib import PurePath

from django.db import models
from django.urls import reverse

from allocator.importers.master import MasterEvidence
from allocator.importers.master.summary import summarise
from explorer.database.packing import PackedField, is_large, storable
from explorer.jobs.offloading import leave_web_process


class MasterReport(models.Model):
    name = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)
    headline = models.TextField()
    evidence = PackedField(help_text="A MasterEvidence, with the version of its format.")
    revision = models.ForeignKey(
        "scenarios.Revision",
        models.SET_NULL,
        null=True,
        related_name="master_reports",
        help_text="The last one that got its measurements.",
    )

    class Meta:
        ordering = ["-id"]

    def get_absolute_url(self) -> str:
        return reverse("master", args=[self.pk])

    def load(self) -> MasterEvidence:
        if is_large(self, "evidence"):
            leave_web_process(f"master report {self.pk}")
        return MasterEvidence.from_document(self.evidence)

    def store(self, evidence: MasterEvidence) -> None:
        names = ", ".join(PurePath(name).name for name, _ in evidence.files)
        self.name = storable(names if len(names) <= 200 else f"{names[:199]}…")
        self.headline = storable(summarise(evidence).headline)
        self.evidence = evidence.to_document()
        self.save()
