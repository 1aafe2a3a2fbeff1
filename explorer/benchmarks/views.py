"""The Benchmarks pages. Their modules fetch what they show from the API."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from allocator.benchmarks.cases import STUDIES
from allocator.benchmarks.catalogue import BENCHMARKS, LARGEST
from allocator.benchmarks.runner import REPEATS
from allocator.limits import MAX_BENCHMARK_REPEATS
from explorer.benchmarks.api.cases import describe
from explorer.benchmarks.models import BenchmarkLog, BenchmarkRun


def overview(request: HttpRequest) -> HttpResponse:
    return render(request, "benchmarks/overview.html", {"studies": STUDIES.values()})


def history(request: HttpRequest, name: str) -> HttpResponse:
    if name not in BENCHMARKS:
        raise Http404
    bounds = {"largest": LARGEST, "repeats": REPEATS, "most_repeats": MAX_BENCHMARK_REPEATS}
    last = BenchmarkRun.objects.filter(benchmark=name).order_by("-pk").only("size").first()
    data = BENCHMARKS[name].describe() | bounds
    data["last_size"] = last.size if last else data["size"]
    return render(request, "benchmarks/history.html", {"data": data})


def run(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(BenchmarkRun.objects.defer("results"), pk=pk)
    return render(request, "benchmarks/run.html", {"run": found, "data": {"id": pk}})


def compare(request: HttpRequest) -> HttpResponse:
    return render(request, "benchmarks/compare.html")


def case_study(request: HttpRequest, slug: str) -> HttpResponse:
    if slug not in STUDIES:
        raise Http404
    return render(request, "benchmarks/case.html", {"data": describe(STUDIES[slug])})


def log(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(BenchmarkLog.objects.defer(*BenchmarkLog.HEAVY), pk=pk)
    data = {"id": pk, "warnings": found.warnings}
    return render(request, "benchmarks/log.html", {"log": found, "data": data})
