"""Uploading, editing and downloading scenarios."""

from typing import Any

from django.db.models import OuterRef, Subquery
from django.http import Http404, HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import JsonValue
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.errors import InputError
from allocator.importers.documents import scenario_text_in
from allocator.scenario import json_schema
from explorer.api.deletion import DeletionMixin
from explorer.api.parameters import validated
from explorer.api.schema import Typed
from explorer.api.tables import TABLE_PARAMETERS, TableListMixin, attachment, table_response
from explorer.api.uploads import is_upload, uploaded_files
from explorer.jobs.offloading import leave_web_process
from explorer.scenarios import editing
from explorer.scenarios import serializers as shapes
from explorer.scenarios.checked_text import CheckedText
from explorer.scenarios.merging import merge
from explorer.scenarios.models import Revision, Scenario
from explorer.scenarios.uploading import Upload

NEWEST_FIRST = Revision.objects.filter(scenario=OuterRef("pk")).order_by("-number")


def find_revision(scenario: Scenario, number: int | None) -> Revision:
    if number is None:
        return scenario.latest
    if found := scenario.revisions.defer(*Revision.HEAVY).filter(number=number).first():
        return found
    raise Http404(f"Scenario {scenario.pk} has no revision {number}.")


def author(request: Request) -> str:
    return request.user.get_username()


def save(
    base: Revision, edit: CheckedText, note: str, request: Request, saving: dict[str, Any]
) -> Revision:
    """`saving` is what `SavingSerializer` read."""
    if saving["merge"]:
        return editing.revise(base, edit, note, author(request))
    return editing.save_unmerged(base, edit, note, author(request), saving.get("latest"))


class ScenarioViewSet(
    TableListMixin, DeletionMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Scenario]
):
    """A cluster and what happens to it. Each edit makes a new revision."""

    queryset = Scenario.objects.annotate(
        revision=Subquery(NEWEST_FIRST.values("number")[:1]),
        counts=Subquery(NEWEST_FIRST.values("counts")[:1]),
    )
    lookup_value_regex = "[0-9]+"
    filterset_fields = ["example", "forked_from"]
    search_fields = ["name", "description"]
    ordering_fields = ["id", "name", "created", "updated", "revision"]

    def get_serializer_class(self) -> type[shapes.ScenarioSerializer]:
        is_list = self.action == "list"
        return shapes.ScenarioSerializer if is_list else shapes.ScenarioDetailSerializer

    def created(self, scenario: Scenario, **extra: object) -> Response:
        shown = self.get_serializer(self.get_queryset().get(pk=scenario.pk)).data
        return Response({**shown, **extra}, status=201)

    @extend_schema(
        request={
            "multipart/form-data": shapes.UploadSerializer,
            "application/json": shapes.TextSerializer,
        },
        responses={201: shapes.CreatedScenarioSerializer},
    )
    def create(self, request: Request) -> Response:
        """Import files, or store a scenario's text. An import adds its `report` to the reply."""
        if "text" in request.data and not is_upload(request):
            text = validated(shapes.TextSerializer, request.data)["text"]
            return self.created(editing.create(text, author=author(request)))
        upload = Upload(request, uploaded_files(request))
        return self.created(upload.store_scenario(), **upload.reply())

    @extend_schema(
        request={"multipart/form-data": shapes.ApplySerializer},
        responses={201: shapes.AppliedRevisionSerializer},
    )
    @action(detail=True, methods=["post"])
    def apply(self, request: Request, pk: str) -> Response:
        """Apply a master's roles, quota, weights, log or metrics, or a trace, as a new revision."""
        files = uploaded_files(request)
        saving = validated(shapes.SavingSerializer, request.data)
        base = find_revision(self.get_object(), saving.get("base"))
        upload = Upload(request, files, base)
        edit = CheckedText.from_import(upload.imported, base)
        revision = save(base, edit, f"Applied {upload.names}", request, saving)
        upload.store_master(revision)
        shown = shapes.RevisionDetailSerializer(revision).data
        return Response({**shown, **upload.reply()}, status=201)

    @extend_schema(
        request={"multipart/form-data": shapes.FilesSerializer}, responses=shapes.ReadSerializer
    )
    @action(detail=False, methods=["post"])
    def read(self, request: Request) -> Response:
        """The text of the first file that is meant as a scenario, however wrong. Both fields are
        null if none is. Nothing is stored."""
        texts = ((name, scenario_text_in(data)) for name, data in uploaded_files(request))
        name, text = next((each for each in texts if each[1]), (None, None))
        return Response({"file": name, "text": text})

    @extend_schema(request=shapes.TextSerializer, responses=shapes.ReviewSerializer)
    @action(detail=False, methods=["post"])
    def validate(self, request: Request) -> Response:
        """A text's errors and warnings, with their lines. Nothing is stored."""
        text = validated(shapes.TextSerializer, request.data)["text"]
        try:
            review = {"problems": [], "warnings": CheckedText.from_text(text).warnings}
        except InputError as error:
            review = {"problems": error.problems, "warnings": []}
        return Response(shapes.ReviewSerializer(review).data)

    @extend_schema(
        operation_id="scenarios_revisions_list",
        parameters=TABLE_PARAMETERS,
        responses=shapes.RevisionSerializer(many=True),
        filters=False,
    )
    @action(detail=True)
    def revisions(self, request: Request, pk: str) -> HttpResponse:
        """Its revisions, newest first."""
        rows = self.get_object().revisions.defer(*Revision.HEAVY, "warnings")
        shown: Any = shapes.RevisionSerializer(rows, many=True).data
        return table_response(request, shown, "revisions")

    @extend_schema(request=shapes.EditSerializer, responses={201: shapes.SavedRevisionSerializer})
    @revisions.mapping.post
    def revise(self, request: Request, pk: str) -> Response:
        """Save an edit, merged with those saved since `base` unless `merge` is false.

        If they clash, the reply is a 409 with `latest`, and a `text` that holds both edits.
        """
        edit = validated(shapes.EditSerializer, request.data)
        base, note = find_revision(self.get_object(), edit.get("base")), edit["note"]
        if "text" in edit:
            revision = save(base, CheckedText.from_text(edit["text"]), note, request, edit)
        elif edit["merge"]:
            revision = editing.change_latest(base, edit["changes"], note, author(request))
        else:
            who, latest = author(request), edit.get("latest")
            revision = editing.change(base, edit["changes"], note, who, latest)
        shown = shapes.RevisionDetailSerializer(revision).data
        merged = edit["merge"] and revision.number > base.number + 1
        return Response({**shown, "merged": merged}, status=201)

    @extend_schema(request=shapes.EditedTextSerializer, responses=shapes.MergeSerializer)
    @action(detail=True, methods=["post"])
    def merge(self, request: Request, pk: str) -> Response:
        """An edit of `base` merged with the latest revision, to look over. Nothing is stored."""
        edit = validated(shapes.EditedTextSerializer, request.data)
        scenario = self.get_object()
        base, latest = find_revision(scenario, edit["base"]), scenario.latest
        merged = merge(base.text, edit["text"].replace("\r\n", "\n"), latest.text)
        return Response({"latest": latest.number, **merged._asdict()})

    @extend_schema(
        operation_id="scenarios_revision_retrieve",
        parameters=[OpenApiParameter("number", int, "path")],
        responses=shapes.RevisionDetailSerializer,
    )
    @action(detail=True, url_path="revisions/(?P<number>[0-9]{1,9})")
    def revision(self, request: Request, pk: str, number: str) -> Response:
        """One revision, with its warnings. `download/` has its text."""
        revision = find_revision(self.get_object(), int(number))
        return Response(shapes.RevisionDetailSerializer(revision).data)

    @extend_schema(request=shapes.ForkSerializer, responses={201: shapes.ScenarioDetailSerializer})
    @action(detail=True, methods=["post"])
    def fork(self, request: Request, pk: str) -> Response:
        """Start a new scenario from a revision of this one, or from an edit of it."""
        asked = validated(shapes.ForkSerializer, request.data)
        source = find_revision(self.get_object(), asked.get("revision"))
        return self.created(editing.fork(source, asked.get("text"), asked["name"], author(request)))

    @extend_schema(
        parameters=[shapes.WhichRevisionSerializer], responses={(200, "application/yaml"): str}
    )
    @action(detail=True)
    def download(self, request: Request, pk: str) -> HttpResponse:
        """A revision's text. Uploading it gives the same scenario."""
        scenario = self.get_object()
        number = validated(shapes.WhichRevisionSerializer, request.query_params).get("revision")
        leave_web_process(f"scenario {pk}")
        text = find_revision(scenario, number).text
        return attachment(text, f"{scenario.name}.yaml", "application/yaml; charset=utf-8")

    @extend_schema(responses=Typed(dict[str, JsonValue]))
    @action(detail=False, url_path="schema", url_name="schema")
    def format_schema(self, request: Request) -> Response:
        """The JSON Schema of scenario files."""
        return Response(json_schema())
