"""Every error under /api/v1 is JSON with one sentence in `detail`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic import BaseModel

from agfs.disk import DiskFull
from agfs.spaces import FileConflict, OverQuota
from graphs.plans.actions import NotHeld
from graphs.reports.editing import Faults
from knowledge.access import NotAllowed
from tenants.refusal import Refusal

# Any other refusal is a 400, or a 409 within `refusals_as_conflicts`.
_STATUSES: dict[type[Refusal], int] = {
    NotAllowed: 403,
    FileConflict: 409,
    NotHeld: 409,
    OverQuota: 413,
    Faults: 422,
    DiskFull: 507,
}


class Error(BaseModel, frozen=True):
    detail: str


def add_handlers(api: NinjaAPI) -> None:
    api.add_exception_handler(AuthenticationError, _no_key)
    api.add_exception_handler(ValidationError, _invalid)
    for kind, status in [(Refusal, 400), *_STATUSES.items()]:
        api.add_exception_handler(kind, partial(_refused, status))
    api.add_exception_handler(RequestDataTooBig, _too_much_text)
    api.add_exception_handler(TooManyFilesSent, _too_many_files)


@contextmanager
def refusals_as_conflicts() -> Iterator[None]:
    """For a sound request that the task's present state does not allow."""
    try:
        yield
    except tuple(_STATUSES):
        raise
    except Refusal as refusal:
        raise HttpError(409, str(refusal)) from refusal


class JsonErrors(MiddlewareMixin):
    """Covers what no route answers: an unknown path, a wrong method, a malformed request or a crash."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        failed = response.status_code >= 400 and f"{request.path_info}/".startswith("/api/v1/")
        if failed and isinstance(response, HttpResponse) and "json" not in response.get("Content-Type", ""):
            response.content = Error(detail=HTTPStatus(response.status_code).phrase).model_dump_json()
            response["Content-Type"] = "application/json"
            response["Content-Length"] = len(response.content)
        return response


def _refused(status: int, request: HttpRequest, refusal: object) -> HttpResponse:
    return _error(status, str(refusal))


def _no_key(request: HttpRequest, error: object) -> HttpResponse:
    response = _error(401, "Send a valid API key as “Authorization: Bearer KEY”.")
    response["WWW-Authenticate"] = "Bearer"
    return response


def _invalid(request: HttpRequest, error: Any) -> HttpResponse:
    return _error(422, " ".join(f"{problem['loc'][-1]}: {problem['msg']}." for problem in error.errors))


def _too_much_text(request: HttpRequest, error: object) -> HttpResponse:
    limit = settings.FLOWNEX_MAX_GOAL_CHARACTERS
    return _error(413, f"The request holds too much text. A goal's limit is {limit:,} characters.")


def _too_many_files(request: HttpRequest, error: object) -> HttpResponse:
    limit = settings.DATA_UPLOAD_MAX_NUMBER_FILES
    return _error(413, f"The request holds more than the limit of {limit:,} files. Send them as a zip.")


def _error(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)
