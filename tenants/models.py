"""People, tenants, and the base class of every row that a tenant owns."""

import uuid
from collections.abc import Iterable
from typing import Any, ClassVar, Self, TypeVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.models import Chain
from tenants.scope import ScopeError, current_tenant_id


class User(AbstractBaseUser):
    """A person. The address is stored in lower case."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(_("email address"), unique=True)
    is_active = models.BooleanField(default=True)
    is_instance_admin = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"


class Tenant(Chain):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    code = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)


Owned = TypeVar("Owned", bound="TenantModel")


class ScopedManager(models.Manager[Owned]):
    def get_queryset(self) -> models.QuerySet[Owned]:
        return super().get_queryset().filter(tenant_id=current_tenant_id())

    def bulk_create(self, objs: Iterable[Owned], *args: Any, **kwargs: Any) -> list[Owned]:
        rows = list(objs)
        for row in rows:
            row.enter_scope()
        return super().bulk_create(rows, *args, **kwargs)


class TenantModel(models.Model):
    """A row that is read and written only with its tenant in scope. New rows take that tenant."""

    # Rows are found through their parents, so an index on the tenant alone would only slow writes.
    tenant = models.ForeignKey(Tenant, on_delete=models.CASCADE, related_name="+", db_index=False)

    objects: ClassVar[ScopedManager[Self]] = ScopedManager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.enter_scope()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        self.enter_scope()
        return super().delete(*args, **kwargs)

    def enter_scope(self) -> None:
        tenant_id = current_tenant_id()
        if self.tenant_id not in (None, tenant_id):
            raise ScopeError(f"This {self._meta.model_name} belongs to another tenant.")
        self.tenant_id = tenant_id


class Role(models.TextChoices):
    ANALYST = "analyst", _("Analyst")
    REVIEWER = "reviewer", _("Reviewer")
    ADMIN = "admin", _("Admin")


class Member(TenantModel):
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    role = models.CharField(max_length=20, choices=Role)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "user"], name="one_membership_per_tenant")]


class ApiKey(TenantModel):
    """Acts as its member. Only the key's hash is kept, with a few first characters to tell keys apart."""

    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="api_keys")
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class Secret(TenantModel):
    """A key or password for another service. Only `tenants.secrets` reads and writes these."""

    name = models.CharField(max_length=200)
    sealed = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_secret_per_name")]
