"""Answer 507 with the cause, not 500, when the disk is too full even to record a refusal."""

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from agfs.disk import NO_ROOM, DiskFull, has_room, has_temporary_room

_POSTGRESQL_FULL = "53100"


class FullDisk(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        """An upload is unpacked into the temporary folder before any view could catch the error."""
        length = request.headers.get("Content-Length", "")
        upload = request.content_type == "multipart/form-data" and length.isdecimal()
        return refuse(request, DiskFull()) if upload and not has_temporary_room(int(length)) else None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, DiskFull):
            return refuse(request, error)
        return refuse(request, DiskFull()) if caused_by_full_disk(error) else None


def caused_by_full_disk(error: BaseException) -> bool:
    if isinstance(error, OperationalError):
        # SQLite may call it an I/O error, so the disk is asked.
        return getattr(error.__cause__, "sqlstate", "") == _POSTGRESQL_FULL or not has_room()
    return isinstance(error, OSError) and error.errno in NO_ROOM


def refuse(request: HttpRequest, cause: DiskFull) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": str(cause)}, status=507)
    return HttpResponse(render_to_string("507.html", {"cause": cause}), status=507)
