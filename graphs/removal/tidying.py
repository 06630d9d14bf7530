"""Delete what nobody will use: the uploads of forms that were never sent, and blobs that no row names."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from agfs.collector import collect
from knowledge.models import Collection, Document, DocumentVersion
from tenants.models import Tenant
from tenants.scope import tenant_scope

GRACE = timedelta(hours=24)
UPLOAD_LIFE = timedelta(days=7)

# Each model, and the way from it to its collection.
_HELD = {Collection: "", Document: "__collection", DocumentVersion: "__document__collection"}


@dataclass
class Tidied:
    uploads: int = 0
    blobs: int = 0
    waiting: int = 0  # blobs that a later run will delete


def tidy_up(*, grace: timedelta = GRACE) -> Tidied:
    """Every tenant's. Any number of processes may run this at once."""
    tidied = Tidied()
    for tenant_id in list(Tenant.objects.values_list("pk", flat=True)):
        with tenant_scope(tenant_id):
            tidied.uploads += sum(map(_delete, list(_abandoned())))
            deleted, waiting = collect(grace=grace)
        tidied.blobs += deleted
        tidied.waiting += waiting
    return tidied


def _abandoned() -> QuerySet[Collection]:
    """Old uploads that no row outside `knowledge` refers to: no task, citation or project."""
    recent = DocumentVersion.objects.filter(created_at__gte=(limit := timezone.now() - UPLOAD_LIFE))
    uploads = Collection.objects.filter(in_library=False, owner=None, created_at__lt=limit)
    uploads = uploads.exclude(Exists(recent.filter(document__collection=OuterRef("pk"))))
    for model, way in _HELD.items():
        relations: Any = model._meta.get_fields(include_hidden=True)
        for relation in relations:
            backward = relation.auto_created and (relation.one_to_many or relation.one_to_one)
            if backward and relation.related_model._meta.app_label != "knowledge":
                rows: QuerySet[Any] = QuerySet(relation.related_model)
                users = rows.filter(**{relation.field.name + way: OuterRef("pk")})
                uploads = uploads.exclude(Exists(users))
    return uploads


def _delete(collection: Collection) -> int:
    try:
        with transaction.atomic():
            documents = collection.documents.count()
            return documents if _abandoned().filter(pk=collection.pk).delete()[0] else 0
    except IntegrityError:  # its form was sent after all, at this very moment
        return 0
