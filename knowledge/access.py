"""Who may open a collection of the Library. A task's own uploads follow the task: see `graphs.access`."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.lookups import Exact
from django.utils.translation import gettext as _

from knowledge.models import Audience, Collection
from tenants.models import Member, Role
from tenants.refusal import Refusal

_Chosen = Collection.members.through


class NotAllowed(Refusal):
    """The person may see the thing, but not do this to it."""


def open_collections(member: Member) -> QuerySet[Collection]:
    return entitled_to(member).filter(in_library=True)


def entitled_to(member: Member) -> QuerySet[Collection]:
    """Removed ones too, which still bar their tasks. An admin gets a private one once its owner has left."""
    chosen = _Chosen.objects.filter(member=member).values("collection")
    opens = Q(owner=member) | Q(audience=Audience.TENANT) | Q(pk__in=chosen)
    if member.role == Role.ADMIN:
        opens |= Q(owner=None)
    return Collection.objects.filter(opens, tenant_id=member.tenant_id)


def who_may_open(members: QuerySet[Member], collections: QuerySet[Collection]) -> QuerySet[Member]:
    """Those of the members who may open every one of the collections: the same rule, from the other side."""
    chosen = _Chosen.objects.filter(collection=OuterRef("pk"), member=OuterRef(OuterRef("pk")))
    opens = Q(owner=OuterRef("pk")) | Q(audience=Audience.TENANT) | Q(Exists(chosen))
    opens |= Q(Exact(OuterRef("role"), Role.ADMIN.value), owner=None)
    return members.exclude(Exists(collections.exclude(opens)))


def manages_collection(member: Member, collection: Collection) -> bool:
    """Whoever may open a collection adds to it. Sharing and deleting take its owner or an admin."""
    return collection.owner_id == member.pk or member.role == Role.ADMIN


def check_manages_collection(member: Member, collection: Collection) -> None:
    if not manages_collection(member, collection):
        raise NotAllowed(_("Only the collection’s owner or an admin can share or delete it."))
