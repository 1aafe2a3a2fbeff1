"""Stored profiles, and the job that makes one of a run."""

from uuid import uuid4

from django.db import models

from explorer.database.packing import PackedField
from explorer.jobs.models import Job
from explorer.runs.models import Run


class Profile(models.Model):
    """The stacks of one event. It never changes once stored."""

    HEAVY = ("tree", "calls")

    name = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)
    batch = models.UUIDField(default=uuid4, db_index=True, help_text="Shared by a file's events.")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="profiles")
    first = models.PositiveIntegerField(null=True, help_text="Round; null for a whole run.")
    last = models.PositiveIntegerField(null=True)

    format = models.CharField(max_length=20)
    event = models.CharField(max_length=200, blank=True)
    unit = models.CharField(max_length=200)
    total = models.FloatField()
    samples = models.PositiveBigIntegerField(null=True)
    stacks = models.PositiveIntegerField(help_text="How many are distinct.")
    depth = models.PositiveIntegerField()
    counted = models.BooleanField(help_text="Whether it has a call graph from cProfile.")
    notes = models.JSONField(default=list)

    tree = PackedField()
    calls = PackedField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/profiles/{self.pk}/"


LIGHT_PROFILES = Profile.objects.defer(*Profile.HEAVY)


class Profiling(Job):
    """Profiles a run that is already done: all of it, or rounds `first` to `last`."""

    subject = models.ForeignKey(Run, models.CASCADE, related_name="profilings")
    first = models.PositiveIntegerField(null=True)
    last = models.PositiveIntegerField(null=True)

    class Meta:
        verbose_name_plural = "profiling jobs"
