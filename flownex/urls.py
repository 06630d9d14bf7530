"""Every address that FlowNex answers."""

from allauth.account import views as allauth
from django.urls import URLPattern, URLResolver, include, path

from flownex.api import api
from flownex.web import (
    accounts,
    actions,
    arbitration,
    documents,
    estimate,
    files,
    health,
    inbox,
    library,
    new_task,
    sharing,
    task_list,
    task_page,
    visits,
)
from flownex.web.administration import agents, budgets, checks, profiles
from flownex.web.administration.health import health as health_page

_task = [
    path("", task_page.task, name="task"),
    path("cancel/", actions.cancel, name="cancel"),
    path("resume/", actions.resume, name="resume"),
    path("share/", sharing.task, name="share_task"),
    path("budget/", actions.budget, name="budget"),
    path("nodes/<uuid:node_id>/retry/", actions.retry, name="retry"),
    path("nodes/<uuid:node_id>/skip/", actions.skip, name="skip"),
    path("claims/<uuid:claim_id>/", arbitration.claim, name="claim"),
    path("file", files.download, name="download"),
    path("report.md", files.download_report, name="download_report"),
]

_agents = [
    path("", agents.agents, name="agents"),
    path("profiles/new/", profiles.profile, name="new_profile"),
    path("profiles/<int:profile_id>/", profiles.profile, name="profile"),
    path("price/", budgets.price, name="price"),
    path("task-budget/", budgets.task_budget, name="task_budget"),
    path("month-budget/", budgets.month_budget, name="month_budget"),
]

_library = [
    path("", library.library, name="library"),
    path("<uuid:collection_id>/", library.collection, name="collection"),
    path("<uuid:collection_id>/upload/", library.upload, name="upload"),
    path("<uuid:collection_id>/share/", sharing.collection, name="share_collection"),
    path("<uuid:collection_id>/delete/", library.remove, name="remove_collection"),
    path("documents/<uuid:document_id>/", documents.document, name="document"),
    path("documents/<uuid:document_id>/delete/", documents.delete, name="delete_document"),
    path("documents/<uuid:document_id>/restore/", documents.restore, name="restore_document"),
    path("versions/<uuid:version_id>/file", documents.original, name="original"),
    path("versions/<uuid:version_id>/pages/<int:page>.png", documents.page_picture, name="page_picture"),
]

_tenant: list[URLPattern | URLResolver] = [
    path("", task_list.tasks, name="tasks"),
    path("new/", new_task.new_task, name="new_task"),
    path("new/estimate/", estimate.estimate, name="estimate"),
    path("library/", include(_library)),
    path("sample/", new_task.sample, name="sample"),
    path("tasks/<uuid:task_id>/", include(_task)),
    path("inbox/", inbox.inbox, name="inbox"),
    path("inbox/claims/", arbitration.queue, name="claims"),
    path("settings/", checks.settings, name="settings"),
    path("agents/", include(_agents)),
    path("health/", health_page, name="health"),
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
