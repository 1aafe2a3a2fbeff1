"""A recording holds no offers, steps or estimates, so those come from running again."""

from django.db import models

from explorer.database.packing import PackedField
from explorer.jobs.models import Job
from explorer.runs.models import Run


class RoundRerun(Job):
    subject = models.ForeignKey(Run, models.CASCADE, related_name="round_reruns")
    round = models.PositiveIntegerField()
    offers = PackedField(null=True)
    steps = PackedField(null=True)
    mismatch = models.TextField(blank=True, help_text="Set if the run itself made other offers.")

    class Meta:
        verbose_name_plural = "opened rounds"


class RoundCostEstimate(Job):
    """What a run's rounds would cost Mesos or, with `remedies`, what would make them cheaper."""

    subject = models.ForeignKey(Run, models.CASCADE, related_name="round_cost_estimates")
    remedies = models.BooleanField(default=False)
    result = PackedField(null=True)
    mismatch = models.TextField(blank=True, help_text="Set if the run itself made other offers.")

    class Meta:
        verbose_name_plural = "estimates of round costs"
