"""The one shape of every error: {"error": {"code", "message", "problems"}}."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied, SuspiciousOperation
from django.db import IntegrityError
from django.db.models import ProtectedError, RestrictedError
from django.http import Http404, HttpRequest, JsonResponse
from django.urls import resolve
from django.utils.text import camel_case_to_spaces
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import APIException, ValidationError

from allocator.errors import InputError, Problem
from explorer.database.faults import DATABASE_FAULTS, DISK_FULL, breaks_foreign_key, is_disk_full

logger = logging.getLogger(__name__)


class Conflict(APIException):
    """A sound request that the present state does not allow. `extra` joins the reply."""

    status_code = 409
    default_code = "conflict"

    def __init__(self, message: str, **extra: object) -> None:
        super().__init__(message)
        self.extra = extra


def error_response(
    status: int, code: str, message: str, problems: Iterable[Problem] = (), **extra: object
) -> JsonResponse:
    listed = [problem._asdict() for problem in problems]
    error = {"code": code, "message": message, "problems": listed}
    return JsonResponse({"error": error, **extra}, status=status)


def handle(error: Exception, context: dict[str, Any]) -> JsonResponse:
    if isinstance(error, ValidationError):
        error = InputError(*field_problems(error.detail))
    match error:
        case InputError():
            return error_response(400, "invalid", str(error), error.problems)
        case APIException():
            code = getattr(error.detail, "code", error.default_code)
            extra = error.extra if isinstance(error, Conflict) else {}
            return error_response(error.status_code, code, str(error.detail), (), **extra)
        case Http404() | ObjectDoesNotExist():
            return error_response(404, "not_found", not_found(error))
        case PermissionDenied():
            return error_response(403, "permission_denied", str(error) or "Not allowed.")
        case SuspiciousOperation():
            return error_response(400, "invalid", str(error))
        case ProtectedError() | RestrictedError():
            return error_response(409, "conflict", "Something else still needs this.")
        case IntegrityError() if breaks_foreign_key(error):
            return error_response(404, "not_found", "What this refers to has just been deleted.")
    status, code, message = fault(error)
    if status == 500:
        logger.error("A request failed", exc_info=error)
    return error_response(status, code, message)


def not_found(error: Exception) -> str:
    """Our own words as they are, and Django's in ours."""
    stock = re.fullmatch(r"(?:No )?(\w+) match(?:es the given|ing) query.*", str(error))
    if str(error) and not stock:
        return str(error)
    thing = camel_case_to_spaces(stock[1]) if stock else "thing"
    return f"There is no such {thing}. It may have been deleted."


def fault(error: BaseException | None) -> tuple[int, str, str]:
    """The status, code and message for a failure that is not the request's."""
    if error and is_disk_full(error):
        return 507, "disk_full", DISK_FULL
    if isinstance(error, DATABASE_FAULTS):
        logger.warning("The database does not answer: %s", error)
        return 503, "unavailable", "The database does not answer. Try again soon."
    return 500, "server_error", "The server failed. Its log says why."


def field_problems(detail: object, field: str | None = None) -> Iterator[Problem]:
    """Flattens a serializer's nested errors, naming each field by its path."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            name = None if key == "non_field_errors" else str(key)
            yield from field_problems(inner, ".".join(filter(None, [field, name])) or None)
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            place = field if isinstance(inner, str) else f"{field or ''}[{index}]"
            yield from field_problems(inner, place)
    else:
        yield Problem(str(detail), field=field)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    closed = request.path_info + "/"
    exists = resolve(closed).func is not no_such_route
    advice = f"Did you mean {closed}?" if exists else "/api/v1/docs/ lists them all."
    return error_response(404, "not_found", f"There is no such route. {advice}")
