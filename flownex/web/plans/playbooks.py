"""Save a plan as a playbook; list and remove the tenant's."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flownex.web.refusals import noting_refusals
from flownex.web.visits import Visit, admin_page, member_page
from graphs.access import manages_task
from graphs.models import SavedPlaybook
from graphs.plans import saved


class PlaybookForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=saved.NAME_LENGTH)
    description = forms.CharField(
        label=gettext_lazy("What it is for"), required=False, max_length=saved.DESCRIPTION_LENGTH
    )


@member_page("GET", "HEAD", "POST")
def save(visit: Visit, task_id: UUID) -> HttpResponse:
    task, form, back = visit.task(task_id), PlaybookForm(visit.posted), visit.url("plan", task_id)
    if not manages_task(visit.member, task):
        messages.error(visit.request, _("Only the task’s creator or an admin can save its plan."))
        return redirect(back)
    if form.is_valid():
        with noting_refusals(form):
            playbook = saved.save_playbook(task=task, actor=visit.member, **form.cleaned_data)
            messages.success(
                visit.request, _("“%(name)s” is now offered in New task.") % {"name": playbook.name}
            )
            return redirect(back)
    return visit.render("plan/save.html", {"form": form, "back": back}, status=422 if form.errors else 200)


@admin_page("GET", "HEAD", "POST")
def remove(visit: Visit, playbook_id: UUID) -> HttpResponse:
    playbook, back = (
        get_object_or_404(SavedPlaybook.objects, pk=playbook_id),
        visit.url("agents") + "#playbooks",
    )
    if visit.posted is None:
        return visit.render("plan/remove.html", {"playbook": playbook, "back": back})
    saved.remove_playbook(playbook=playbook, actor=visit.member)
    return redirect(back)


def playbooks_panel(visit: Visit) -> dict[str, object]:
    """For the Agents page."""
    return {"playbooks": Paginator(saved.saved_playbooks(), 50).get_page(visit.request.GET.get("playbooks"))}
