"""The chains that record administration: each tenant's own, and the instance's."""

from django.db import transaction

from audit import log
from audit.models import Event
from tenants.models import Instance, Tenant, User
from tenants.scope import current_tenant_id


def lock_tenant() -> Tenant:
    """Until the transaction ends, nobody else administers the tenant in scope."""
    # Without no_key, this lock would hold up every insert that refers to the tenant.
    return Tenant.objects.select_for_update(no_key=True).get(pk=current_tenant_id())


@transaction.atomic
def record(entry: log.Entry) -> None:
    tenant = lock_tenant()
    Event.objects.bulk_create(log.seal(tenant, [entry], tenant_id=tenant.pk, task_id=None))
    tenant.save(update_fields=["event_count", "event_head"])


@transaction.atomic
def record_for_instance(entry: log.Entry) -> None:
    instance, _new = Instance.objects.select_for_update().get_or_create(pk=1)
    Event.objects.bulk_create(log.seal(instance, [entry], tenant_id=Instance.CHAIN, task_id=None))
    instance.save()


def agent_of(user: User | None) -> str:
    return user.email if user else "system"
