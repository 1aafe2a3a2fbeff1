"""Starting benchmarks, and reading and comparing their runs."""

from dataclasses import asdict
from typing import Any

import orjson
from django.db.models import Max, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.benchmarks.catalogue import BENCHMARKS, GROWABLE, BenchmarkSetup
from allocator.benchmarks.growth import growth_of
from allocator.benchmarks.results import FORMAT, BenchmarkResult, ResultReport
from allocator.benchmarks.runner import REPEATS
from allocator.benchmarks.verdicts import BenchmarkComparison, compare_results
from allocator.engine import ENGINES
from allocator.errors import InputError
from allocator.limits import MAX_BENCHMARK_REPEATS
from explorer.api.deletion import DeletionMixin
from explorer.api.errors import Conflict
from explorer.api.parameters import validated
from explorer.api.schema import Typed, TypedField
from explorer.api.tables import TableListMixin, attachment
from explorer.benchmarks.api import reply_types as types
from explorer.benchmarks.models import BenchmarkRun
from explorer.jobs.api import JobActions, JobSerializer
from explorer.jobs.models import Status
from explorer.jobs.queue import submit


class BenchmarkRunSerializer(JobSerializer):
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    size = TypedField(dict[str, int])
    versus = TypedField(types.OtherSetup, allow_null=True)
    hardware = TypedField(dict[str, str], allow_null=True)
    summary = TypedField(types.BenchmarkSummary, allow_null=True)

    class Meta(JobSerializer.Meta):
        model = BenchmarkRun
        fields = [
            *JobSerializer.Meta.fields,
            *("url", "benchmark", "engine", "size", "repeats", "warmups", "grow", "versus"),
            *("note", "version", "hardware", "summary"),
        ]


class BenchmarkRunDetailSerializer(BenchmarkRunSerializer):
    findings = serializers.SerializerMethodField(
        help_text="When done: its `result`, and its `comparison` or `growth` if it has one."
    )

    class Meta(BenchmarkRunSerializer.Meta):
        fields = [*BenchmarkRunSerializer.Meta.fields, "findings"]

    @extend_schema_field(TypedField(types.BenchmarkFindings, allow_null=True))
    def get_findings(self, run: BenchmarkRun) -> dict[str, Any] | None:
        if not (results := run.load_results()):
            return None
        if run.versus:
            return _compared(results[0], results[1], interleaved=True)
        growth = {"growth": asdict(growth_of(results))} if run.grow else {}
        return {"result": results[-1].report(), **growth}


class SetupSerializer(serializers.Serializer[Any]):
    engine = serializers.ChoiceField(list(ENGINES), default="fast")
    size = serializers.DictField(
        child=serializers.IntegerField(),
        default=dict,
        help_text="Any of agents, frameworks and roles; or resources, for a micro-benchmark.",
    )


class NewBenchmarkRunSerializer(SetupSerializer):
    benchmark = serializers.CharField(help_text=", ".join(BENCHMARKS))
    repeats = serializers.IntegerField(
        default=REPEATS, min_value=1, max_value=MAX_BENCHMARK_REPEATS
    )
    warmups = serializers.IntegerField(default=1, min_value=0, max_value=MAX_BENCHMARK_REPEATS)
    grow = serializers.ChoiceField(GROWABLE, default="", allow_blank=True)
    versus = SetupSerializer(default=None, allow_null=True, help_text="Timed in turns, as before.")
    note = serializers.CharField(default="", allow_blank=True, max_length=200)


class PairSerializer(serializers.Serializer[Any]):
    before = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    after = serializers.IntegerField(min_value=1, max_value=2**63 - 1)


class ComparedBenchmarksSerializer(serializers.Serializer[Any]):
    before = BenchmarkRunSerializer()
    after = BenchmarkRunSerializer()
    baseline = TypedField(ResultReport)
    result = TypedField(ResultReport)
    comparison = TypedField(BenchmarkComparison)


class BenchmarkSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    kind = serializers.CharField()
    description = serializers.CharField()
    size = TypedField(dict[str, int])
    latest = BenchmarkRunSerializer(allow_null=True)


class BenchmarkListSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    results = BenchmarkSerializer(many=True)


def _compared(
    before: BenchmarkResult, after: BenchmarkResult, *, interleaved: bool
) -> dict[str, Any]:
    comparison = compare_results(before, after, interleaved=interleaved)
    return {"baseline": before.report(), "result": after.report(), "comparison": asdict(comparison)}


def _results_of(run: BenchmarkRun) -> list[BenchmarkResult]:
    if run.status != Status.DONE:
        raise Conflict(f"Benchmark run {run.pk} is {run.status}, so it has no results.")
    return run.load_results()


class BenchmarkRunViewSet(
    JobActions,
    TableListMixin,
    DeletionMixin,
    mixins.RetrieveModelMixin,
    viewsets.GenericViewSet[BenchmarkRun],
):
    """A benchmark, timed by a worker with warm-up and repeats."""

    queryset = BenchmarkRun.objects.all()
    lookup_value_regex = "[0-9]+"
    filterset_fields = ["benchmark", "engine", "status", "grow", "version"]
    search_fields = ["benchmark", "note", "engine", "version"]
    ordering_fields = ["id", "created", "status", "benchmark", "engine", "note"]

    def get_queryset(self) -> QuerySet[BenchmarkRun]:
        runs = super().get_queryset()
        return runs.defer("results") if self.action == "list" else runs

    def get_serializer_class(self) -> type[BenchmarkRunSerializer]:
        return BenchmarkRunSerializer if self.action == "list" else BenchmarkRunDetailSerializer

    @extend_schema(request=NewBenchmarkRunSerializer, responses={201: BenchmarkRunDetailSerializer})
    def create(self, request: Request) -> Response:
        """Queue a benchmark. Counts that are left out take their usual values."""
        run = BenchmarkRun(exclusive=True, **validated(NewBenchmarkRunSerializer, request.data))
        if run.grow and run.versus:
            raise InputError("Ask for `grow` or for `versus`, not both.")
        own = BenchmarkSetup.of(run.benchmark, run.size, engine=run.engine)
        run.size, run.engine = own.size, own.engine
        if run.versus:
            size = own.size | run.versus["size"]
            other = BenchmarkSetup.of(run.benchmark, size, engine=run.versus["engine"])
            run.versus = {"engine": other.engine, "size": other.size}
        run.setups()  # a size that would grow past a limit is refused now, not by the worker
        submit(run)
        return Response(self.get_serializer(run).data, status=201)

    @extend_schema(parameters=[PairSerializer], responses=ComparedBenchmarksSerializer)
    @action(detail=False)
    def compare(self, request: Request) -> Response:
        """The verdict between two runs of one benchmark, allowing for the machine's pace."""
        pair = validated(PairSerializer, request.query_params)
        runs = [get_object_or_404(BenchmarkRun, pk=pair[side]) for side in ("before", "after")]
        before, after = (_results_of(run)[-1] for run in runs)
        found = dict(zip(pair, runs, strict=True)) | _compared(before, after, interleaved=False)
        return Response(ComparedBenchmarksSerializer(found).data)

    @extend_schema(responses=Typed(types.SavedBenchmark))
    @action(detail=True)
    def download(self, request: Request, pk: str) -> HttpResponse:
        """Every sample, as a file that `offerscope bench --against` reads."""
        run = self.get_object()
        saved = {"format": FORMAT, "version": run.version, "machine": run.hardware}
        saved["results"] = [result.report() for result in _results_of(run)]
        content = orjson.dumps(saved, option=orjson.OPT_INDENT_2)
        return attachment(content, f"{run.benchmark}-{run.pk}.json", "application/json")


@extend_schema(responses=BenchmarkListSerializer)
@api_view()
def list_benchmarks(request: Request) -> Response:
    """Every benchmark with its usual size, and its latest finished run at a single size."""
    done = BenchmarkRun.objects.filter(status=Status.DONE, grow="").order_by()
    newest = done.values("benchmark").annotate(newest=Max("pk")).values("newest")
    latest = {run.benchmark: run for run in done.filter(pk__in=newest).defer("results")}
    rows = [b.describe() | {"latest": latest.get(b.name)} for b in BENCHMARKS.values()]
    return Response(BenchmarkListSerializer({"count": len(rows), "results": rows}).data)
