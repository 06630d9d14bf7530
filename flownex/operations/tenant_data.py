"""Everything that one tenant owns: written out as a zip, or deleted.

manifest.json               the format's version, the tenant, the rows in each table, and files that were lost
people.jsonl                the id and address of each member
tables/APP.MODEL.jsonl      one JSON object a row
blobs/TENANT_ID/DIGEST
"""

import json
from collections.abc import Iterator
from importlib.metadata import version
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agfs.blobs import delete_blob, stored_digests
from audit.log import Entry
from flownex.operations.archive import MANIFEST, encode_row, table_member
from flownex.operations.backup import DIGEST, snapshot, write_blob
from knowledge.search.index import forget_indexes
from tenants.events import lock_tenant, record, record_for_instance
from tenants.models import ApiKey, Invitation, Member, Secret, Tenant, TenantModel, User
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope

FORMAT = 1
_CREDENTIALS = (Secret, ApiKey, Invitation)
_CHUNK_ROWS = 100


def export_tenant(*, tenant: Tenant, file: IO[bytes], actor: User) -> None:
    """One snapshot, with no secret, password or key in it, sealed or not."""
    entry = Entry(type="tenant_exported", summary=tenant.code, agent=actor.email, data={"tenant": tenant.pk})
    with tenant_scope(tenant.pk), ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        record(entry)
        record_for_instance(entry)
        mentioned: set[str] = set()
        with snapshot():
            stored, about = stored_digests(), Tenant.objects.filter(pk=tenant.pk).values().get()
            people = User.objects.filter(pk__in=Member.objects.values("user")).values("id", "email")
            archive.writestr("people.jsonl", b"".join(encode_row(person) for person in people))
            tables = {
                rows.model._meta.label_lower: _write_table(archive, rows, stored, mentioned)
                for rows in rows_of(tenant)
                if rows.model not in _CREDENTIALS
            }
        lost = [digest for digest in sorted(mentioned) if not write_blob(archive, (tenant.pk, digest))]
        manifest = {"format": FORMAT, "release": version("flownex"), "created_at": timezone.now()}
        manifest |= {"tenant": about, "tables": tables, "lost": lost}
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False, default=str))


def delete_tenant(*, tenant: Tenant, actor: User) -> None:
    """Its rows, events and files, and the accounts that nothing else refers to. It must be suspended."""
    with tenant_scope(tenant.pk), transaction.atomic():
        present = lock_tenant()
        if not present.suspended_at:
            raise Refusal(_("Suspend the tenant first."))
        # The database lets the events go only once this one stands.
        data = {"tenant": tenant.pk, "event_count": present.event_count, "event_head": present.event_head}
        record_for_instance(Entry(type="tenant_deleted", summary=tenant.code, agent=actor.email, data=data))
        people = list(User.objects.filter(pk__in=Member.objects.values("user"), is_instance_admin=False))
        for rows in rows_of(tenant):
            # Django's own delete would load every row. References are checked at the commit.
            rows._raw_delete(rows.db)
        Tenant.objects.filter(pk=tenant.pk)._raw_delete("default")
        for person in people:
            if not _known_to_a_tenant(person):
                person.delete()
    with tenant_scope(tenant.pk):
        for digest in stored_digests():
            delete_blob(digest)
        forget_indexes()


def rows_of(tenant: Tenant) -> Iterator[QuerySet[Any]]:
    """The tenant's rows in every table. Joining tables come first, as they are found through the others."""
    models = apps.get_models(include_auto_created=True)
    for model in sorted(models, key=lambda model: not model._meta.auto_created):
        if "tenant_id" in (field.attname for field in model._meta.concrete_fields):
            yield across_tenants(model).filter(tenant_id=tenant.pk)
        elif isinstance(owner := model._meta.auto_created, type) and issubclass(owner, TenantModel):
            side = next(field.name for field in model._meta.fields if field.related_model is owner)
            yield across_tenants(model).filter(**{f"{side}__in": across_tenants(owner).filter(tenant=tenant)})


def _write_table(archive: ZipFile, rows: QuerySet[Any], stored: set[str], mentioned: set[str]) -> int:
    count = 0
    with archive.open(table_member(rows.model._meta.label_lower), "w", force_zip64=True) as member:
        for row in rows.order_by("pk").values().iterator(_CHUNK_ROWS):
            line = encode_row(row)
            member.write(line)
            count += 1
            mentioned |= {digest.decode() for digest in DIGEST.findall(line)} & stored
    return count


def _known_to_a_tenant(person: User) -> bool:
    """Also as a former member: a task that lost its creator would open to that tenant's reviewers."""
    return any(
        across_tenants(model).filter(**{field.name: person}).exists()
        for model in apps.get_models()
        if issubclass(model, TenantModel)
        for field in model._meta.fields
        if field.related_model is User
    )
