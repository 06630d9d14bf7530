"""Say who is expected to settle an Inbox item. It is advice to colleagues, and locks nobody out."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from graphs.access import REVIEWING_ROLES
from graphs.changes import changing
from graphs.inbox.items import Item, items_for
from graphs.models import Assignee
from graphs.review.choices import can_decide
from knowledge.access import NotAllowed
from tenants.models import Member
from tenants.refusal import Refusal


def reviewers() -> QuerySet[Member]:
    members = Member.objects.filter(role__in=REVIEWING_ROLES, user__is_active=True)
    return members.select_related("user").order_by("user__email")


def assign_items(*, items: Iterable[Item], to: Member | None, member: Member) -> None:
    """`items` are from the member's own Inbox. With nobody to assign them to, they are free again."""
    if not can_decide(member):
        raise NotAllowed(_("Only a reviewer or an admin can assign items."))
    items = list(items)
    if to and not {item.id for item in items} <= {item.id for item in items_for(to)}:
        raise Refusal(
            _("%(who)s may not decide all of these, so none was assigned.") % {"who": to.user.email}
        )
    for item in items:
        with changing(item.task.pk) as change:
            Assignee.objects.filter(item=item.id).delete()
            if to:
                Assignee.objects.create(task=change.task, item=item.id, member=to)
            data = {"item": item.id, "member": to and to.pk, "notify": bool(to and to.pk != member.pk)}
            change.record(
                "item_assigned", to.user.email if to else "nobody", agent=member.user.email, data=data
            )
