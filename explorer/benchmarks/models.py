"""Runs of benchmarks and case studies, which are jobs, and logs, which are read at once."""

from typing import Any

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from allocator.benchmarks.catalogue import BenchmarkSetup
from allocator.benchmarks.results import BenchmarkResult
from allocator.benchmarks.verdicts import compare_results
from explorer.database.packing import PackedField
from explorer.jobs.models import Job, Status
from explorer.profiles.models import Profile


class BenchmarkRun(Job):
    """One benchmark: timed alone, at growing sizes, or in turns with another set-up."""

    benchmark = models.CharField(max_length=60, db_index=True)
    engine = models.CharField(max_length=20)
    size = models.JSONField()
    repeats = models.PositiveSmallIntegerField()
    warmups = models.PositiveSmallIntegerField()
    grow = models.CharField(max_length=20, blank=True)
    versus = models.JSONField(null=True, help_text="The engine and size of the other set-up.")
    note = models.CharField(max_length=200, blank=True)

    version = models.CharField(max_length=40, blank=True)
    hardware = models.JSONField(null=True)
    summary = models.JSONField(null=True)
    results = PackedField(null=True)

    def get_absolute_url(self) -> str:
        return reverse("benchmark-run", args=[self.pk])

    def setups(self) -> list[BenchmarkSetup]:
        """All that it times. Its own set-up, or the largest size, comes last."""
        own = BenchmarkSetup.of(self.benchmark, self.size, engine=self.engine)
        if self.versus:
            other = BenchmarkSetup.of(
                self.benchmark, self.versus["size"], engine=self.versus["engine"]
            )
            return [other, own]
        return own.growing(self.grow) if self.grow else [own]

    def load_results(self) -> list[BenchmarkResult]:
        return [BenchmarkResult.model_validate(result) for result in self.results or []]

    def previous(self) -> "BenchmarkRun | None":
        """The last run before this one that timed the same thing."""
        alike = BenchmarkRun.objects.filter(
            benchmark=self.benchmark, engine=self.engine, grow="", status=Status.DONE
        )
        sizes = {f"size__{part}": count for part, count in self.size.items()}
        return alike.filter(pk__lt=self.pk, **sizes).order_by("-pk").first()

    def verdict(self) -> dict[str, Any]:
        """The keys of its summary that judge it against the other set-up or the previous run."""
        previous = None if self.versus else self.previous()
        if not (self.versus or previous):
            return {}
        results = self.load_results()
        before = previous.load_results()[-1] if previous else results[0]
        comparison = compare_results(before, results[-1], interleaved=not previous)
        shown = ("verdict", "stage", "ratio", "low", "high")
        change = {key: getattr(comparison, key) for key in shown}
        return {"change": change, "previous": previous and previous.pk}


@receiver(post_delete, sender=BenchmarkRun)
def judge_again(instance: BenchmarkRun, **signal: Any) -> None:
    """A run that was judged against the deleted one is judged against the one before, if any."""
    for run in BenchmarkRun.objects.filter(summary__previous=instance.pk):
        figures = {k: v for k, v in (run.summary or {}).items() if k not in ("change", "previous")}
        BenchmarkRun.objects.filter(pk=run.pk).update(summary=figures | run.verdict())


class CaseRun(Job):
    study = models.CharField(max_length=60, db_index=True)
    version = models.CharField(max_length=40, blank=True)
    hardware = models.JSONField(null=True)
    findings = PackedField(null=True)
    slow_profile = models.ForeignKey(Profile, models.SET_NULL, null=True, related_name="+")
    fast_profile = models.ForeignKey(Profile, models.SET_NULL, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("case-study", args=[self.study], query={"run": self.pk})


@receiver(post_delete, sender=CaseRun)
def delete_profiles(instance: CaseRun, **signal: Any) -> None:
    Profile.objects.filter(pk__in=[instance.slow_profile_id, instance.fast_profile_id]).delete()


class BenchmarkLog(models.Model):
    """What was read from a log. Its other text is not kept."""

    name = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)
    timings = models.PositiveIntegerField()
    finding = models.TextField(blank=True, help_text="The first comparison's first finding.")
    measurements = PackedField()
    comparisons = PackedField()
    unread = PackedField()
    warnings = models.JSONField(default=list)

    HEAVY = ("measurements", "comparisons", "unread")

    class Meta:
        ordering = ["-id"]

    def get_absolute_url(self) -> str:
        return reverse("benchmark-log", args=[self.pk])
