"""The list of master reports, and the Master page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from explorer.masters.api import REPORTS, MasterReportSerializer


@require_safe
def master_list(request: HttpRequest) -> HttpResponse:
    return render(request, "masters/list.html", {"has_reports": REPORTS.exists()})


@require_safe
def master(request: HttpRequest, pk: int) -> HttpResponse:
    report = MasterReportSerializer(get_object_or_404(REPORTS, pk=pk)).data
    return render(request, "masters/master.html", {"report": report})
