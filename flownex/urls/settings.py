"""The addresses under /t/TENANT/settings/."""

from django.urls import path

from flownex.web.administration import checks

urlpatterns = [
    path("", checks.settings, name="settings"),
]
