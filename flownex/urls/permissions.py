"""The addresses under /t/TENANT/permissions/."""

from django.urls import path

from flownex.web.administration import permissions

urlpatterns = [
    path("", permissions.permissions, name="permissions"),
    path("explain/", permissions.explain, name="explain_call"),
    path("grants/<slug:agent_role>/<path:tool_name>/", permissions.grant, name="grant"),
]
