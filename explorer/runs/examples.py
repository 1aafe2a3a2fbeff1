"""The examples, each of which runs in one request."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from allocator.examples import EXAMPLES, Example
from explorer.api.parameters import validated
from explorer.runs.api import start
from explorer.runs.models import Run
from explorer.runs.serializers import RunDetailSerializer, RunOptionsSerializer
from explorer.scenarios import editing
from explorer.scenarios.models import Revision


class ExampleSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="slug")
    title = serializers.CharField()
    description = serializers.CharField(source="look_at")
    tab = serializers.CharField(help_text="The tab of its run that shows it best.")
    framework = serializers.CharField(allow_null=True, help_text="Whom to ask why about.")


def stored(example: Example) -> Revision:
    """The example as it is shipped. Once it is edited, its scenario is the user's own."""
    text = example.text()
    copies = Revision.objects.filter(scenario__example=example.slug, number=1, text=text)
    unedited = copies.exclude(scenario__revisions__number=2)
    return unedited.first() or editing.create(text, "An example", example=example.slug).latest


@extend_schema(responses=ExampleSerializer(many=True))
@api_view()
def list_examples(request: Request) -> Response:
    """The scenarios that come with Offerscope."""
    return Response(ExampleSerializer(EXAMPLES, many=True).data)


@extend_schema(request=RunOptionsSerializer, responses={201: RunDetailSerializer})
@api_view(["POST"])
def run_example(request: Request, name: str) -> Response:
    """Queue a run of an example."""
    options = validated(RunOptionsSerializer, request.data)
    for example in EXAMPLES:
        if example.slug == name:
            return start(Run.of(stored(example), **options))
    raise Http404(f"The examples are {', '.join(example.slug for example in EXAMPLES)}.")
