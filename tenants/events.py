"""The tenant's own chain, which records administration."""

from django.db import transaction

from audit import log
from audit.models import Event
from tenants.models import Tenant
from tenants.scope import current_tenant_id


@transaction.atomic
def record(entry: log.Entry) -> None:
    # Without no_key, this lock would hold up every insert that refers to the tenant.
    tenant = Tenant.objects.select_for_update(no_key=True).get(pk=current_tenant_id())
    Event.objects.bulk_create(log.seal(tenant, [entry], tenant_id=tenant.pk, task_id=None))
    tenant.save(update_fields=["event_count", "event_head"])
