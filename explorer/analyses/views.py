"""The Compare pages."""

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from allocator.analysis.changes import DEFAULT_SEEDS
from allocator.limits import MAX_COMPARISON_SEEDS
from explorer.analyses.api.comparisons import COMPARISONS
from explorer.runs.models import Run

RUNS_TO_CHOOSE_FROM = 200


def choose_runs(request: HttpRequest) -> HttpResponse:
    """The latest runs, any that `?before=` and `?after=` name, and the rest of their sweeps."""
    named = {side: request.GET.get(side, "") for side in ("before", "after")}
    chosen = {side: int(pk) for side, pk in named.items() if pk.isdecimal() and len(pk) < 10}
    rows = Run.objects.only("seed", "engine", "note", "changes").annotate(
        name=F("revision__scenario__name"), number=F("revision__number")
    )
    given = Run.objects.filter(pk__in=chosen.values())
    sweeps = given.values("sweep_points__sweep")
    same_seed = rows.filter(seed__in=given.values("seed"))
    found = [
        *same_seed.filter(sweep_points__sweep__in=sweeps)[:RUNS_TO_CHOOSE_FROM],
        *rows.filter(background=False)[:RUNS_TO_CHOOSE_FROM],
        *rows.filter(pk__in=chosen.values()),
    ]
    runs = {run.pk: run for run in found}
    unnamed = [pk for pk in runs if pk not in chosen.values()] or list(runs)
    after = chosen.get("after", next(iter(unnamed), None))
    before = chosen.get("before", next((pk for pk in unnamed if pk != after), after))
    context = {
        "runs": runs.values(),
        "sides": [("before_run", "Before", before), ("after_run", "After", after)],
        "seeds": DEFAULT_SEEDS,
        "most_seeds": MAX_COMPARISON_SEEDS,
    }
    return render(request, "analyses/choose_runs.html", context)


def comparison(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(COMPARISONS, pk=pk)
    context = {
        "comparison": job,
        "sides": [("Before", job.before), ("After", job.after)],
        "data": {"id": job.pk},
    }
    return render(request, "analyses/comparison.html", context)
