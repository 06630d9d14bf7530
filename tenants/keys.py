"""API keys. A key is shown once; it is long and random, so a fast hash is enough to keep it."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.log import Entry
from tenants.events import agent_of, record
from tenants.models import ApiKey, Member, User, roles_from
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope


@transaction.atomic
def create_api_key(
    *, member: Member, name: str = "", role: str = "", days: int | None = None, actor: User | None = None
) -> str:
    """With no `role` it takes its member's present one. With no `days` it does not expire."""
    role = role or member.role
    if member.role not in roles_from(role):
        raise Refusal(_("A key cannot have a higher role than its member."))
    key, ends = f"fnx_{secrets.token_urlsafe(32)}", timezone.now() + timedelta(days=days) if days else None
    with tenant_scope(member.tenant_id):
        row = ApiKey.objects.create(
            member=member, prefix=key[:10], digest=digest(key), name=name, role=role, expires_at=ends
        )
        data = {"key": row.pk, "member": member.pk, "role": role, "expires_at": ends}
        record(Entry(type="api_key_created", summary=_title(row), agent=agent_of(actor), data=data))
    return key


@transaction.atomic
def revoke_api_key(*, key: ApiKey, actor: User) -> None:
    data = {"key": key.pk, "member": key.member_id}
    record(Entry(type="api_key_revoked", summary=_title(key), agent=actor.email, data=data))
    ApiKey.objects.filter(pk=key.pk).delete()


def _title(key: ApiKey) -> str:
    return f"{key.name} ({key.member.user.email})" if key.name else key.member.user.email


def member_for_key(key: str) -> Member | None:
    """Its member, with the role that the key acts in. So the row must not be saved."""
    keys = across_tenants(ApiKey).filter(
        digest=digest(key), member__user__is_active=True, member__tenant__suspended_at=None
    )
    found = keys.select_related("member__tenant", "member__user").first()
    if found is None or found.expired:
        return None
    found.member.role = found.acts_as
    return found.member


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
