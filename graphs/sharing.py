"""Choose who may open a task or a collection. Each choice is recorded in the tenant's chain."""

from collections.abc import Collection as Several
from contextlib import suppress

from django.db import transaction
from django.utils.translation import gettext as _

from audit.log import Entry
from graphs.access import check_manages_task
from graphs.control import cancel_task
from graphs.models import TaskGraph
from graphs.states import TASK_ENDED
from knowledge.access import check_manages_collection, who_may_open
from knowledge.models import Audience, Collection
from knowledge.storable import storable
from tenants.events import record
from tenants.models import Member
from tenants.refusal import Refusal


def share_task(*, task: TaskGraph, audience: Audience, members: Several[Member], actor: Member) -> None:
    """It opens no collection: a member who may not open the task's still does not see it."""
    check_manages_task(actor, task)
    _share(task, "task_shared", audience, members, actor)


def share_collection(
    *, collection: Collection, audience: Audience, members: Several[Member], actor: Member
) -> None:
    """An unfinished task whose creator is shut out is cancelled, as it may read no more than they may."""
    check_manages_collection(actor, collection)
    _share(collection, "collection_shared", audience, members, actor)
    let_in = who_may_open(Member.objects.all(), Collection.objects.filter(pk=collection.pk))
    unfinished = TaskGraph.objects.filter(collections=collection, creator__isnull=False).exclude(
        status__in=TASK_ENDED
    )
    for task in unfinished.exclude(creator__in=let_in.values("user")):
        with suppress(Refusal):  # it has just ended by itself
            cancel_task(task=task, actor=actor.user)


def members_named(emails: Several[str]) -> list[Member]:
    wanted = {storable(email).strip().lower() for email in emails}
    members = list(Member.objects.filter(user__email__in=wanted).select_related("user"))
    if unknown := wanted - {member.user.email for member in members}:
        raise Refusal(_("%(email)s is not a member.") % {"email": min(unknown)})
    return members


@transaction.atomic
def _share(
    shared: TaskGraph | Collection, event: str, audience: Audience, members: Several[Member], actor: Member
) -> None:
    chosen = sorted(member.pk for member in members) if audience == Audience.CHOSEN else []
    if audience == Audience.CHOSEN and not chosen:
        raise Refusal(_("Choose at least one member."))
    shared.audience = audience
    shared.save(update_fields=["audience"])
    shared.members.set(Member.objects.filter(pk__in=chosen))
    data = {"audience": audience, "members": chosen}
    record(Entry(type=event, summary=audience, agent=actor.user.email, inputs=[str(shared.pk)], data=data))
