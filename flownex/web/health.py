"""What monitors ask for: readiness, and metrics."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from flownex.operations.health import services

_TEXT = "text/plain; charset=utf-8"


@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    problems = "".join(f"{check.summary}\n" for check in services() if not check.ok)
    return HttpResponse(problems or "ok\n", content_type=_TEXT, status=503 if problems else 200)


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.FLOWNEX_METRICS_TOKEN:
        return HttpResponseNotFound("Metrics are off. Set FLOWNEX_METRICS_TOKEN.\n", content_type=_TEXT)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.FLOWNEX_METRICS_TOKEN):
        advice, headers = "Send “Authorization: Bearer TOKEN”.\n", {"WWW-Authenticate": "Bearer"}
        return HttpResponse(advice, content_type=_TEXT, status=401, headers=headers)

    from flownex.operations.metrics import render

    return HttpResponse(render(), content_type="text/plain; version=0.0.4; charset=utf-8")
