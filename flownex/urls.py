"""Every address that FlowNex answers."""

from allauth.account import views as allauth
from django.urls import URLPattern, URLResolver, include, path

from flownex.api import api
from flownex.web import accounts, actions, files, health, new_task, task_list, task_page, visits

_task = [
    path("", task_page.task, name="task"),
    path("cancel/", actions.cancel, name="cancel"),
    path("resume/", actions.resume, name="resume"),
    path("nodes/<uuid:node_id>/retry/", actions.retry, name="retry"),
    path("nodes/<uuid:node_id>/skip/", actions.skip, name="skip"),
    path("file", files.download, name="download"),
    path("report.md", files.download_report, name="download_report"),
]

_tenant: list[URLPattern | URLResolver] = [
    path("", task_list.tasks, name="tasks"),
    path("new/", new_task.new_task, name="new_task"),
    path("sample/", new_task.sample, name="sample"),
    path("tasks/<uuid:task_id>/", include(_task)),
]

urlpatterns = [
    path("", visits.home, name="home"),
    path("t/<slug:tenant>/", include(_tenant)),
    path("api/v1/", api.urls),
    path("healthz", health.healthz, name="healthz"),
    path("metrics", health.metrics, name="metrics"),
    path("setup/<str:token>/", accounts.first_admin, name="first_admin"),
    path("welcome/<uuid:user_id>/<str:token>/", accounts.set_password, name="set_password"),
    # Only these of allauth's pages: the others need open sign-up or outgoing email.
    path("account/sign-in/", allauth.login, name="account_login"),
    path("account/sign-out/", allauth.logout, name="account_logout"),
    path("account/password/", allauth.password_change, name="account_change_password"),
    path("account/inactive/", allauth.account_inactive, name="account_inactive"),
]
