"""A profile as a file for other tools."""

from collections.abc import Iterable, Iterator
from itertools import chain

from django.http import Http404, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request

from allocator.profiling import to_folded, to_pstats, to_speedscope, to_svg
from explorer.api.errors import Conflict
from explorer.api.parameters import validated
from explorer.api.tables import attachment
from explorer.profiles.open_profiles import OpenProfile, open_profile
from explorer.profiles.serializers import DiffQuery

CONTENT_TYPES = {
    "folded": "text/plain; charset=utf-8",
    "json": "application/json",
    "svg": "image/svg+xml",
    "pstats": "application/octet-stream",
}
BLOCK_BYTES = 2**16


@extend_schema(
    parameters=[OpenApiParameter("kind", location="path", enum=list(CONTENT_TYPES)), DiffQuery],
    responses={(200, "*/*"): OpenApiTypes.BINARY},
)
@api_view()
def download(request: Request, pk: int, kind: str) -> StreamingHttpResponse:
    """Folded stacks, speedscope JSON, a flamegraph (differential, with `before`) or pstats."""
    profile = open_profile(pk)
    if kind == "folded":
        return _file(profile, kind, map(str.encode, to_folded(profile.stacks)))
    if kind == "json":
        return _file(profile, kind, to_speedscope(profile.stacks, profile.profile.name))
    if kind == "svg":
        query = validated(DiffQuery, request.query_params)
        before = open_profile(query["before"]).stacks if query["before"] else None
        picture = to_svg(profile.stacks, profile.profile.name, before, query["normalise"])
        return _file(profile, kind, map(str.encode, picture))
    if kind != "pstats":
        raise Http404(f"A profile downloads as {', '.join(CONTENT_TYPES)}.")
    if not profile.profile.counted:
        raise Conflict("A .pstats file needs call counts, which only the profile of a run has.")
    return _file(profile, kind, [to_pstats(profile.counted_graph)])


def _file(profile: OpenProfile, kind: str, pieces: Iterable[bytes]) -> StreamingHttpResponse:
    """Streamed, because deep stacks written out in full are far larger than their tree."""
    blocks = _blocks(pieces)
    first = next(blocks)  # so that a refusal is an error reply, not a broken download
    named = attachment(b"", f"{profile.profile.name.replace('.', '-')}.{kind}", CONTENT_TYPES[kind])
    headers = {name: named[name] for name in ("Content-Type", "Content-Disposition")}
    return StreamingHttpResponse(chain([first], blocks), headers=headers)


def _blocks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for piece in pieces:
        block += piece
        if len(block) >= BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)
