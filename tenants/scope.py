"""The tenant that the current request, socket or worker acts for. With none, queries fail."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar
from uuid import UUID

from django.db import models

_tenant: ContextVar[UUID | None] = ContextVar("tenant", default=None)

Row = TypeVar("Row", bound=models.Model)


class ScopeError(RuntimeError):
    """Tenant data was touched with no tenant in scope, or with another one."""


@contextmanager
def tenant_scope(tenant_id: UUID) -> Iterator[None]:
    token = _tenant.set(tenant_id)
    try:
        yield
    finally:
        _tenant.reset(token)


def current_tenant_id() -> UUID:
    tenant_id = _tenant.get()
    if tenant_id is None:
        raise ScopeError("No tenant is in scope.")
    return tenant_id


def across_tenants(model: type[Row]) -> models.QuerySet[Row]:
    """Every tenant's rows: only for sign-in, the scheduler, the sweeper and instance administration."""
    return models.QuerySet(model)
