"""The blobs that the database names, and those that the storage holds."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import Q

from agfs.blobs import stored_digests
from flownex.operations.schema import Schema
from tenants.scope import tenant_scope

# The tables whose `digest` is always a blob's. A backup also takes any blob that another column mentions.
_TABLES = {"knowledge.documentversion": Q(), "knowledge.table": Q(), "agfs.fileversion": Q(inline=None)}

Blob = tuple[UUID, str]  # its tenant and its digest


def required_blobs(schema: Schema) -> Iterator[Blob]:
    tables = schema.tables()
    for label in _TABLES.keys() & tables.keys():
        rows = tables[label]._base_manager.filter(_TABLES[label]).exclude(digest="")
        yield from rows.values_list("tenant_id", "digest").order_by().distinct().iterator()


def stored_blobs(schema: Schema) -> set[Blob]:
    stored: set[Blob] = set()
    for tenant_id in schema.tables()["tenants.tenant"]._base_manager.values_list("pk", flat=True):
        with tenant_scope(tenant_id):
            stored.update((tenant_id, digest) for digest in stored_digests())
    return stored
