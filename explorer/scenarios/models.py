"""A scenario is a row of revisions. None is ever changed, so a run always has what it ran."""

from functools import lru_cache

from django.db import models
from django.utils.functional import cached_property

import allocator.scenario
from explorer.database.packing import PackedField
from explorer.jobs.offloading import leave_web_process


class Scenario(models.Model):
    name = models.TextField()
    description = models.TextField(blank=True)
    example = models.CharField(max_length=100, blank=True, help_text="The example it came from.")
    forked_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="forks")
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-updated", "-id"]

    def get_absolute_url(self) -> str:
        return f"/scenarios/{self.pk}/"

    @cached_property
    def latest(self) -> "Revision":
        return self.revisions.defer(*Revision.HEAVY).latest("number")


class Revision(models.Model):
    HEAVY = ("text", "document")

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    note = models.TextField(blank=True)
    author = models.CharField(max_length=150, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    text = models.TextField(help_text="As it was written, with its comments.")

    # All of these follow from the text, which takes long to parse when the cluster is large.
    characters = models.PositiveIntegerField(default=0)
    document = PackedField()
    digest = models.CharField(max_length=64, help_text="Of the document.")
    seed = models.BigIntegerField()
    counts = models.JSONField()
    warnings = PackedField()

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["scenario", "number"], name="one_revision_a_number")
        ]

    def get_absolute_url(self) -> str:
        return f"/scenarios/{self.scenario_id}/?revision={self.number}"

    def load(self) -> allocator.scenario.Scenario:
        leave_web_process(f"scenario {self.scenario_id}")
        return load_revision(self.pk, self.digest)


@lru_cache(maxsize=4)
def load_revision(pk: int, digest: str) -> allocator.scenario.Scenario:
    """Its parts are not checked against each other again: that is slow, and was done on saving."""
    document = Revision.objects.values_list("document", flat=True).get(pk=pk, digest=digest)
    return allocator.scenario.Scenario.model_validate(document)
