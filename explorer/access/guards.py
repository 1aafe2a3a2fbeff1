"""Middleware that every request passes, so that no view can forget a check."""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponseBase
from django.middleware.csrf import get_token
from django.urls import reverse
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from explorer.access.addresses import is_loopback
from explorer.access.refusals import is_for_api, refusal, server_error
from explorer.database.faults import DATABASE_FAULTS

Handler = Callable[[HttpRequest], HttpResponseBase]


def screen_requests(respond: Handler) -> Handler:
    """Refuses other websites, and bodies past the size limit, before anything is read."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = screened_out(request) or respond(request)
        response["Cross-Origin-Resource-Policy"] = "same-origin"
        # Otherwise Back shows what the browser kept: an old revision, or a cluster after Log out.
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def screened_out(request: HttpRequest) -> HttpResponseBase | None:
    try:
        host = request.get_host()
    except DisallowedHost:
        advice = "To serve a team under it, add it to OFFERSCOPE_HOSTS."
        return refusal(
            request, 400, "foreign_host", f"This server does not go by that name. {advice}"
        )
    if comes_from_another_site(request, host):
        return refusal(request, 403, "foreign_origin", "Other websites may not use this server.")
    if int(request.META.get("CONTENT_LENGTH") or 0) > settings.REQUEST_BYTES:
        limit = settings.REQUEST_BYTES // 2**20 - 1
        message = f"An upload may hold at most {limit:,} MB. Gzip a master's log first."
        return refusal(request, 413, "too_large", message)
    return None


def comes_from_another_site(request: HttpRequest, host: str) -> bool:
    headers = request.headers
    if "Origin" in headers:
        return headers["Origin"].partition("://")[2].lower() != host.lower()
    follows_a_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    return headers.get("Sec-Fetch-Site") in {"cross-site", "same-site"} and not follows_a_link


def require_login(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        to_api = is_for_api(request)
        try:
            refused = needs_login(request) and not is_known(request)
        except DATABASE_FAULTS:
            return server_error(request)
        if refused:
            is_link = request.headers.get("Sec-Fetch-Dest") == "document"  # such as Download
            if not to_api or is_link or request.path == reverse("api-docs"):
                return redirect_to_login(request.get_full_path())
            advice = 'Log in, or send the header "Authorization: Token YOUR_TOKEN".'
            response = refusal(request, 401, "not_authenticated", advice)
            response["WWW-Authenticate"] = "Token"
            return response
        if not to_api:
            get_token(request)  # sets the cookie that a page's scripts send back
        return respond(request)

    return middleware


def needs_login(request: HttpRequest) -> bool:
    if request.path in {reverse("login"), reverse("api-health")}:
        return False
    # The address is checked too, for a server that was started by other means than `serve`.
    return settings.LOGIN_REQUIRED or not is_loopback(request.META.get("REMOTE_ADDR", ""))


def is_known(request: HttpRequest) -> bool:
    try:
        return request.user.is_authenticated or bool(
            TokenAuthentication().authenticate(Request(request))
        )
    except AuthenticationFailed:
        return False
