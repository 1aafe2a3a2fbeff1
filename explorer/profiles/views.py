"""The pages that list, show and compare profiles."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from explorer.profiles.models import LIGHT_PROFILES


def profile_list(request: HttpRequest) -> HttpResponse:
    return render(request, "profiles/list.html")


def profile_page(request: HttpRequest, pk: int) -> HttpResponse:
    profile = get_object_or_404(LIGHT_PROFILES, pk=pk)
    events = LIGHT_PROFILES.filter(batch=profile.batch).order_by("pk").values("id", "event")
    data = {"id": profile.pk, "name": profile.name, "events": list(events)}
    return render(request, "profiles/profile.html", {"profile": profile, "data": data})


def diff_page(request: HttpRequest) -> HttpResponse:
    return render(request, "profiles/diff.html")
