"""People, tenants, and the base class of every row that a tenant owns."""

import uuid
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar, Self, TypeVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.sql import Query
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
    language = models.CharField(max_length=10, blank=True)  # of emails; empty until the first sign-in
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"


class Tenant(Chain):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    code = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    suspended_at = models.DateTimeField(null=True)


class Instance(Chain):
    """One row. Its chain records what outlives a tenant or belongs to none, under the tenant id `CHAIN`."""

    CHAIN = uuid.UUID(int=0)


Owned = TypeVar("Owned", bound="TenantModel")


@lru_cache(maxsize=4_096)
def _rows_of(model: type["TenantModel"], tenant_id: uuid.UUID) -> Query:
    """Every query starts from this, and copying it is several times quicker than filtering."""
    return models.QuerySet(model).filter(tenant_id=tenant_id).query


class ScopedManager(models.Manager[Owned]):
    def get_queryset(self) -> models.QuerySet[Owned]:
        return models.QuerySet(self.model, _rows_of(self.model, current_tenant_id()).chain(), self._db)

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


def roles_from(role: str) -> list[str]:
    """This role and those above it. Each may do all that the ones below it may."""
    return Role.values[Role.values.index(role) :]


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
    name = models.CharField(max_length=100, default="", db_default="")
    # The most that it may be. It is never more than its member.
    role = models.CharField(max_length=20, choices=Role, default=Role.ADMIN, db_default="admin")
    expires_at = models.DateTimeField(null=True)

    @property
    def acts_as(self) -> Role:
        return Role(min(self.role, self.member.role, key=Role.values.index))

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class Invitation(TenantModel):
    """Open until it is accepted, withdrawn or expired. Only its token's hash is kept."""

    email = models.EmailField()
    role = models.CharField(max_length=20, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    # None when the instance's administrator sent it.
    invited_by = models.ForeignKey(Member, null=True, on_delete=models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "email"], name="one_invitation_per_address")]

    @property
    def expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Provider(TenantModel):
    """The tenant's OpenID Connect provider. Its client secret is a `Secret`."""

    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=190)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_provider_per_tenant")]


class Identity(TenantModel):
    """Who a member is at the tenant's provider. It opens this one membership, not the person's account."""

    member = models.OneToOneField(Member, on_delete=models.CASCADE, related_name="identity")
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "subject"], name="one_member_per_subject")]


class Secret(TenantModel):
    """A key or password for another service. Only `tenants.secrets` reads and writes these."""

    name = models.CharField(max_length=200)
    sealed = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_secret_per_name")]
