"""The run that a request names."""

from django.shortcuts import get_object_or_404

from explorer.runs.models import Run


def find_run(pk: int) -> Run:
    """Without its summary, which can be large and is read only if it is used."""
    return get_object_or_404(Run.objects.defer("summary"), pk=pk)
