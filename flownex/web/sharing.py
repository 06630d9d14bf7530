"""Share a task or a collection."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import cast
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from flownex.web.files.projects import open_project
from flownex.web.library.collections import open_collection
from flownex.web.refusals import noting_refusals
from flownex.web.visits import Visit, member_page
from graphs.access import manages_task, visible_tasks
from graphs.models import TaskGraph
from graphs.sharing import share_collection, share_task
from knowledge.access import entitled_to, manages_collection, open_collections, who_may_open
from knowledge.models import Audience, Collection
from tenants.models import Member


class ShareForm(forms.Form):
    audience = forms.TypedChoiceField(choices=Audience, coerce=Audience)
    members = forms.TypedMultipleChoiceField(coerce=int, required=False)


@member_page("GET", "HEAD", "POST")
def task(visit: Visit, task_id: UUID) -> HttpResponse:
    found = visit.task(task_id)
    let_in = who_may_open(Member.objects.all(), found.collections.all())
    context = {
        "task": found,
        "name": found.title or found.goal,
        "back": visit.url("task", task_id),
        "manages": manages_task(visit.member, found),
        "shut_out": set(Member.objects.exclude(pk__in=let_in).values_list("pk", flat=True)),
        "collections": list(found.collections.filter(in_library=True).order_by("name")),
        "in_project": found.collections.filter(project__isnull=False).first(),
    }
    row = visible_tasks(visit.member).filter(pk=task_id)
    return _share(visit, row, found.creator_id, partial(share_task, task=found), context)


@member_page("GET", "HEAD", "POST")
def collection(visit: Visit, collection_id: UUID) -> HttpResponse:
    found = open_collection(visit, collection_id)
    context = {
        "name": found.name,
        "back": visit.url("collection", collection_id),
        "manages": manages_collection(visit.member, found),
    }
    owner = found.owner.user_id if found.owner else None
    row = open_collections(visit.member).filter(pk=collection_id)
    return _share(visit, row, owner, partial(share_collection, collection=found), context)


@member_page("GET", "HEAD", "POST")
def project(visit: Visit, project_id: UUID) -> HttpResponse:
    found = open_project(visit, project_id).collection
    context = {
        "name": found.name,
        "is_project": True,
        "back": visit.url("project", project_id),
        "manages": manages_collection(visit.member, found),
    }
    owner = found.owner.user_id if found.owner else None
    row = entitled_to(visit.member).filter(pk=found.pk)
    return _share(visit, row, owner, partial(share_collection, collection=found), context)


def _share(
    visit: Visit,
    row: QuerySet[TaskGraph] | QuerySet[Collection],
    owner: UUID | None,
    save: Callable[..., None],
    context: Mapping[str, object],
) -> HttpResponse:
    shared = row.get()
    others = Member.objects.exclude(user=owner).select_related("user").order_by("user__email").in_bulk()
    now = {"audience": shared.audience, "members": [str(member.pk) for member in shared.members.all()]}
    form = ShareForm(visit.posted, initial=now)
    cast(forms.ChoiceField, form.fields["members"]).choices = [
        (pk, member.user.email) for pk, member in others.items()
    ]
    if form.is_valid():
        chosen = [others[pk] for pk in form.cleaned_data["members"]]
        with noting_refusals(form):
            save(audience=form.cleaned_data["audience"], members=chosen, actor=visit.member)
            messages.success(visit.request, _("Sharing is saved."))
            # An admin may have shut themselves out.
            return redirect(str(context["back"]) if row.exists() else visit.url("tasks"))
    page = {**context, "form": form, "others": others.values()}
    return visit.render("library/share.html", page, status=422 if form.errors else 200)
