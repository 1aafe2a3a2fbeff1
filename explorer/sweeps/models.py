"""A sweep is a grid of points, each of them an ordinary run that waits behind all other jobs."""

from django.db import models
from django.db.models import Count, F, OuterRef, Q, Subquery
from django.utils.functional import cached_property

from allocator.analysis.sweeps.axes import Axis
from allocator.analysis.sweeps.grid import Grid
from explorer.database.packing import PackedField
from explorer.jobs.models import Job, Status
from explorer.runs.models import Engine, Run
from explorer.scenarios.models import Revision


class SweepQuerySet(models.QuerySet["Sweep"]):
    def with_progress(self) -> "SweepQuerySet":
        """Adds the scenario, how many points have each status, and that of a search's step."""
        by_status = {s: Count("points", filter=Q(points__run__status=s)) for s in Status.values}
        steps = SearchStep.objects.filter(sweep=OuterRef("pk")).order_by("-id")
        return self.annotate(
            scenario=F("revision__scenario"),
            scenario_name=F("revision__scenario__name"),
            revision_number=F("revision__number"),
            size=Count("points"),
            reused=Count("points", filter=Q(points__reused=True)),
            step=Subquery(steps.values("status")[:1]),
            **by_status,
        ).order_by("-id")


class Sweep(models.Model):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="sweeps")
    axes = PackedField(help_text="Pairs of a field and its values.")
    seeds = PackedField()
    target = models.TextField(blank=True, help_text="With one, it has only the points searched.")
    facts = PackedField(default=dict, help_text="The fields of a ScenarioFacts.")
    engine = models.CharField(max_length=10, choices=Engine, default=Engine.FAST)
    created = models.DateTimeField(auto_now_add=True)

    objects = SweepQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return f"/sweeps/{self.pk}/"

    @cached_property
    def grid(self) -> Grid:
        return Grid([Axis(field, tuple(values)) for field, values in self.axes], self.seeds)

    def own_runs(self) -> models.QuerySet[Run]:
        """Those that it started, and did not find already finished."""
        return Run.objects.filter(pk__in=self.points.filter(reused=False).values("run"))


class SearchStep(Job):
    """Chooses and queues the next points of a sweep that has a target."""

    sweep = models.ForeignKey(Sweep, models.CASCADE, related_name="steps")


class Point(models.Model):
    sweep = models.ForeignKey(Sweep, models.CASCADE, related_name="points")
    number = models.PositiveIntegerField(help_text="Its place in the grid.")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="sweep_points")
    reused = models.BooleanField(default=False)
    figures = PackedField(null=True, help_text="Those read from the run's summary so far.")

    class Meta:
        verbose_name_plural = "sweep points"
        constraints = [
            models.UniqueConstraint(fields=["sweep", "number"], name="one_point_a_place")
        ]
