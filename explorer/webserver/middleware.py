"""Decides which requests the web process answers itself, and hands the others on."""

from django.http import HttpRequest, HttpResponseBase

from explorer.access.guards import Handler
from explorer.access.refusals import is_for_api, refusal
from explorer.jobs.offloading import TooMuchForWebProcess, in_web_process
from explorer.webserver.bodies import SMALL_BODY_BYTES
from explorer.webserver.offloaded import OffloadedRequest

# The key under which our server gives each request a context in which its thread may wait.
WAITING = "offerscope.waiting"


def offload_requests(respond: Handler) -> Handler:
    """Every write to the API goes to a request process, and so does a read that asks to."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if WAITING not in request.META:  # this is a request process, or another WSGI server
            return respond(request)
        if request.method in ("GET", "HEAD", "OPTIONS"):
            try:
                with in_web_process():
                    return respond(request)
            except TooMuchForWebProcess as large:
                return offloaded(request, large.subject)
        if is_for_api(request):
            return offloaded(request)
        if int(request.META.get("CONTENT_LENGTH") or 0) > SMALL_BODY_BYTES:
            return refusal(request, 413, "too_large", "A form may hold at most 1 MB.")
        return respond(request)

    return middleware


def offloaded(request: HttpRequest, subject: str = "") -> HttpResponseBase:
    with request.META[WAITING]():
        return OffloadedRequest(request, subject).first_response()
