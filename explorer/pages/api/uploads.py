"""Home's drop zone, which takes any supported file and tells the kinds apart by their content."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from allocator.errors import InputError, Problem
from allocator.formats import Purpose, purpose_of
from explorer.api.schema import Typed
from explorer.api.uploads import uploaded_files
from explorer.benchmarks.logs import store_logs
from explorer.benchmarks.models import BenchmarkLog
from explorer.masters.models import MasterReport
from explorer.profiles.models import Profile
from explorer.profiles.store import main_profiles, save_uploads
from explorer.scenarios.models import Scenario
from explorer.scenarios.serializers import UploadSerializer
from explorer.scenarios.uploading import Upload

Files = list[tuple[str, bytes]]
Stored = Scenario | MasterReport | Profile | BenchmarkLog
KINDS = {
    Scenario: Purpose.SCENARIO,
    MasterReport: Purpose.MASTER,
    Profile: Purpose.PROFILE,
    BenchmarkLog: Purpose.BENCHMARK_LOG,
}


class CreatedByUpload(TypedDict):
    kind: Purpose
    name: str
    url: str


class UploadOutcome(TypedDict):
    created: list[CreatedByUpload]
    problems: list[str]


def store_cluster(request: Request, files: Files) -> list[Stored]:
    upload = Upload(request, files)
    scenarios = []
    if upload.imported.report.is_of_master_alone:
        upload.store_master(None)
    else:
        scenarios.append(upload.store_scenario())
    return [upload.master, *scenarios] if upload.master else [*scenarios]


@extend_schema(
    request={"multipart/form-data": UploadSerializer}, responses={201: Typed(UploadOutcome)}
)
@api_view(["POST"])
def upload(request: Request) -> Response:
    """Store any mix of files: a cluster's become one scenario, its master's log and metrics one
    report, and benchmark logs one comparison.

    `created` lists what was stored. `problems` says why anything else was not.
    """
    by_kind: dict[Purpose, Files] = defaultdict(list)
    for name, data in uploaded_files(request):
        purpose = purpose_of(data)
        by_kind[Purpose.SCENARIO if purpose == Purpose.MASTER else purpose].append((name, data))
    store: dict[Purpose, Callable[[Files], Sequence[Stored]]] = {
        Purpose.SCENARIO: lambda files: store_cluster(request, files),
        Purpose.PROFILE: lambda files: main_profiles(save_uploads(files)),
        Purpose.BENCHMARK_LOG: lambda files: [store_logs("", files)],
    }
    created: list[CreatedByUpload] = []
    problems: list[Problem] = []
    for purpose, files in by_kind.items():
        try:
            for each in store[purpose](files):
                kind = KINDS[type(each)]
                created.append({"kind": kind, "name": each.name, "url": each.get_absolute_url()})
        except InputError as error:
            problems += error.problems
    if not created:
        raise InputError(*problems)
    return Response({"created": created, "problems": list(map(str, problems))}, status=201)
