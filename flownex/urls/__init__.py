"""Every address that FlowNex answers, one module an area."""

from django.urls import include, path

from flownex.api import api
from flownex.web import health, visits

urlpatterns = [
    path("", visits.home, name="home"),
    path("t/<slug:tenant>/", include("flownex.urls.tenant")),
    path("tenants/", include("flownex.urls.tenants")),
    path("api/v1/", api.urls),
    path("healthz", health.healthz, name="healthz"),
    path("metrics", health.metrics, name="metrics"),
    path("", include("flownex.urls.accounts")),
]
