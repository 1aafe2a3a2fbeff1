"""Questions about runs that only a rerun can answer."""

from django.db import models
from django.urls import reverse

from explorer.database.packing import PackedField
from explorer.jobs.models import Job
from explorer.runs.models import Run

VERSION = 2
"""Of the rules by which answers are worked out. In 1, a remedy was tried on one seed only, and a
framework could be said to lose though it launched more."""


class Analysis(models.Model):
    """An answer from an earlier version still opens, but is marked, and never given again."""

    version = models.PositiveIntegerField(default=VERSION)

    class Meta:
        abstract = True

    @property
    def outdated(self) -> bool:
        return self.version != VERSION


class Topic(models.TextChoices):
    CAUSE = "cause"
    REMEDIES = "remedies"
    ORDER = "order"


class Explanation(Job, Analysis):
    """Why a framework waits in one round of a run, what would help, or one agent's offer order.

    A run is a pure function of its inputs, so a question that was answered is never asked again.
    """

    # Not `run`: a job already has that name for the run that it may itself be.
    subject = models.ForeignKey(Run, models.CASCADE, related_name="explanations")
    topic = models.CharField(max_length=10, choices=Topic, default=Topic.CAUSE)
    framework = models.TextField()
    round = models.PositiveIntegerField()
    agent = models.TextField(blank=True)
    job_number = models.PositiveIntegerField(null=True, help_text="Or the framework's oldest.")
    result = PackedField(null=True)
    rows = PackedField(null=True, help_text="Each agent's verdict, or the offer order.")
    askers = models.IntegerField(default=1, help_text="Who asked, and have not left since.")


class Comparison(Job, Analysis):
    """The scenarios of two runs, each run again on paired seeds."""

    before = models.ForeignKey(Run, models.CASCADE, related_name="comparisons_from")
    after = models.ForeignKey(Run, models.CASCADE, related_name="comparisons_to")
    seeds = models.PositiveIntegerField()
    sentence = models.TextField(blank=True)
    result = PackedField(null=True)
    tables = PackedField(null=True, help_text="The differences, changes and requests.")

    @property
    def heading(self) -> str:
        """A note describes a change to the bare revision, so it serves only beside that."""
        before, after = self.before, self.after
        if after.note and before.revision_id == after.revision_id and not before.changes:
            return after.note
        return (self.result or {}).get("heading") or f"Run {before.pk} against run {after.pk}"

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])
