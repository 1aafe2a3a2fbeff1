"""A report is a job, since its explanations and remedies are reruns."""

from django.db import models

from explorer.analyses.models import Comparison
from explorer.database.packing import PackedField
from explorer.jobs.models import Job
from explorer.runs.models import Run

VERSION = 1
"""Of what a report says. One from an earlier version still downloads, but is not given again."""


class ReportFile(Job):
    """Of a run or of a comparison."""

    # Not `run` and `comparison`: a job already has those names for what it may itself be.
    of_run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="reports")
    of_comparison = models.ForeignKey(Comparison, models.CASCADE, null=True, related_name="reports")
    remedies = models.BooleanField(default=False)
    version = models.PositiveIntegerField(default=VERSION)
    html = PackedField(null=True)

    class Meta:
        verbose_name = "report"

    @property
    def filename(self) -> str:
        if self.of_run_id:
            return f"run-{self.of_run_id}-report.html"
        return f"comparison-{self.of_comparison_id}-report.html"
