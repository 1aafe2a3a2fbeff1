"""The pages of sweeps: the list, the form and one sweep."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from allocator.limits import MAX_SWEEP_POINTS
from explorer.scenarios.models import Revision, Scenario
from explorer.sweeps.models import Sweep
from explorer.sweeps.serializers import MOST_FIELDS, SweepDetailSerializer

SCENARIOS_OFFERED = 200


def sweep_list(request: HttpRequest) -> HttpResponse:
    context = {"count": Sweep.objects.count(), "has_scenarios": Scenario.objects.exists()}
    return render(request, "sweeps/list.html", context)


def new_sweep(request: HttpRequest) -> HttpResponse:
    scenarios = Scenario.objects.order_by("-updated").only("name")
    offered = list(scenarios[:SCENARIOS_OFFERED])
    asked = request.GET.get("scenario", "")
    if asked.isdecimal() and len(asked) < 19:
        chosen = get_object_or_404(scenarios, pk=int(asked))
        offered = [chosen, *(scenario for scenario in offered if scenario != chosen)]
    limits = {"fields": MOST_FIELDS, "points": MAX_SWEEP_POINTS}
    return render(request, "sweeps/new.html", {"scenarios": offered, "limits": limits})


def sweep_page(request: HttpRequest, pk: int) -> HttpResponse:
    sweep = get_object_or_404(Sweep.objects.with_progress(), pk=pk)
    warnings = Revision.objects.values_list("warnings", flat=True).get(pk=sweep.revision_id)
    context = {"sweep": SweepDetailSerializer(sweep).data, "warnings": len(warnings)}
    return render(request, "sweeps/sweep.html", context)
