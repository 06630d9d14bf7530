"""The page that shows what has changed under a report, refreshes it, and schedules that."""

from typing import IO, cast
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flownex.web.task.actions import steering
from flownex.web.visits import Visit, member_page
from graphs.access import manages_document
from graphs.models import TaskGraph
from graphs.repair import refresh as living
from graphs.repair.impact import impact_of
from graphs.repair.staleness import stale_claims, unfinished_versions, unreadable_versions
from tenants.refusal import Refusal


class _Schedule(forms.Form):
    days = forms.IntegerField(
        label=gettext_lazy("Days between refreshes"),
        help_text=gettext_lazy("Leave it empty to refresh only by hand."),
        required=False,
        min_value=1,
        max_value=living.MOST_DAYS,
    )


@member_page("GET", "HEAD", "POST")
@steering
def refresh(visit: Visit, task_id: UUID) -> HttpResponse:
    task, action = visit.task(task_id), visit.request.POST.get("action")
    schedule = _Schedule(visit.posted if action == "schedule" else None, initial={"days": task.refresh_days})
    try:
        if action == "refresh":
            return _refresh(visit, task)
        if action == "upload":
            return _upload(visit, task)
        if schedule.is_valid():
            living.schedule_refresh(task=task, days=schedule.cleaned_data["days"], actor=visit.member.user)
            messages.success(visit.request, _("The schedule was saved."))
            return redirect(visit.request.path)
    except Refusal as refusal:
        messages.error(visit.request, str(refusal))
        return redirect(visit.request.path)
    stale = list(stale_claims(task))
    context = {
        "task": task,
        "updates": living.updates_for(task),
        "reading": list(unfinished_versions(task).select_related("document")),
        "unreadable": unreadable_versions(task),
        "impact": stale and impact_of(task, claims=stale, stale=True),
        "documents": [each for each in living.own_documents(task) if manages_document(visit.member, each)],
        "schedule": schedule,
    }
    return visit.render("report/refresh.html", context, status=400 if schedule.errors else 200)


def _refresh(visit: Visit, task: TaskGraph) -> HttpResponse:
    if living.refresh_task(task=task, actor=visit.member.user):
        news = _("The report is being refreshed. Only what has changed is redone.")
    elif unfinished_versions(task).exists():
        news = _("The refresh will start as soon as the new version has been read.")
    else:
        news = _("No document has changed, so the report is up to date.")
    messages.success(visit.request, news)
    return redirect(visit.url_after_action(task.pk, "?tab=report"))


def _upload(visit: Visit, task: TaskGraph) -> HttpResponse:
    chosen, file = visit.request.POST.get("document"), visit.request.FILES.get("file")
    document = next((each for each in living.own_documents(task) if str(each.pk) == chosen), None)
    if not (file and document):
        raise Refusal(_("Choose a document, and the file that replaces it."))
    version = living.add_version(
        task=task, document=document, name=file.name or "", stream=cast(IO[bytes], file), actor=visit.member
    )
    same = task.sources.filter(version=version).exists()
    news = _("That file is the same as the version in use.") if same else _("The new version was added.")
    messages.success(visit.request, news)
    return redirect(visit.request.path)
