"""The readiness check."""

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from tenants.models import Tenant


@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Tenant.objects.exists()
    except Error:
        return HttpResponse("The database does not answer.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
