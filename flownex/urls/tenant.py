"""The addresses under /t/TENANT/."""

from django.urls import URLPattern, URLResolver, include, path

from flownex.web.administration import health
from flownex.web.tasks import estimate, new_task, task_list

urlpatterns: list[URLPattern | URLResolver] = [
    path("", task_list.tasks, name="tasks"),
    path("new/", new_task.new_task, name="new_task"),
    path("new/estimate/", estimate.estimate, name="estimate"),
    path("library/", include("flownex.urls.library")),
    path("files/", include("flownex.urls.projects")),
    path("sample/", new_task.sample, name="sample"),
    path("tasks/<uuid:task_id>/", include("flownex.urls.task")),
    path("inbox/", include("flownex.urls.inbox")),
    path("settings/", include("flownex.urls.settings")),
    path("agents/", include("flownex.urls.agents")),
    path("", include("flownex.urls.members")),
    path("permissions/", include("flownex.urls.permissions")),
    path("audit/", include("flownex.urls.audit")),
    path("health/", health.health, name="health"),
]
