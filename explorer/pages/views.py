"""The pages themselves. Each is a frame that its module fills from the data routes."""

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from allocator.examples import EXAMPLES
from explorer.jobs.models import ACTIVE, Status
from explorer.masters.models import MasterReport
from explorer.runs.api import RUNS
from explorer.runs.models import Run
from explorer.runs.serializers import RunSerializer
from explorer.scenarios.api import find_revision
from explorer.scenarios.models import Revision, Scenario

# One for each thing that people come to do. Home folds the other examples away.
LEADING_EXAMPLES = {
    "learn": "drf-basics",
    "explain": "starved-framework",
    "size": "gpu-lending",
    "speed": "slow-master",
}


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    examples = {example.slug: example for example in EXAMPLES}
    leading = {purpose: examples.pop(slug) for purpose, slug in LEADING_EXAMPLES.items()}
    has_runs = Run.objects.filter(background=False).exists()
    context = {"leading": leading, "more_examples": examples.values(), "has_runs": has_runs}
    return render(request, "pages/home.html", context)


@require_safe
def scenarios(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/scenarios.html", {"count": Scenario.objects.count()})


@require_safe
def new_scenario(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/new_scenario.html")


@require_safe
def runs(request: HttpRequest) -> HttpResponse:
    counts = Run.objects.aggregate(
        total=Count("pk"),
        done=Count("pk", filter=Q(status=Status.DONE)),
        active=Count("pk", filter=Q(status__in=ACTIVE)),
        failed=Count("pk", filter=Q(status=Status.FAILED)),
    )
    return render(request, "pages/runs.html", counts)


@require_safe
def scenario(request: HttpRequest, pk: int) -> HttpResponse:
    scenario = get_object_or_404(Scenario, pk=pk)
    asked = request.GET.get("revision", "")
    revision = find_revision(scenario, int(asked[:9]) if asked.isdecimal() else None)
    page_data = {
        "id": scenario.pk,
        "name": scenario.name,
        "created": scenario.created,
        "revision": revision.number,
        "latest": scenario.latest.number,
        "size": revision.characters,
    }
    master = MasterReport.objects.filter(revision__scenario=scenario).only("name").first()
    # The browser's own early request could not show progress, so a large one goes without it.
    is_small = revision.characters < 200_000 and max(revision.counts.values()) < 20_000
    context = {"scenario": scenario, "master": master, "page_data": page_data, "is_small": is_small}
    return render(request, "pages/scenario.html", context)


@require_safe
def run(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(RUNS.defer("summary"), pk=pk)
    revisions = Revision.objects.defer(*Revision.HEAVY).select_related("scenario")
    revision = run.revision = revisions.get(pk=run.revision_id)
    page_data = {"run": RunSerializer(run).data, "counts": revision.counts}
    context = {"run": run, "scenario": revision.scenario, "page_data": page_data}
    return render(request, "pages/run.html", context)
