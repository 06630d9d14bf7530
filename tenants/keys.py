"""API keys. A key is shown once; it is long and random, so a fast hash is enough to keep it."""

import hashlib
import secrets

from django.db import transaction

from audit.log import Entry
from tenants.events import record
from tenants.models import ApiKey, Member
from tenants.scope import across_tenants, tenant_scope


@transaction.atomic
def create_api_key(*, member: Member) -> str:
    key = f"fnx_{secrets.token_urlsafe(32)}"
    with tenant_scope(member.tenant_id):
        row = ApiKey.objects.create(member=member, prefix=key[:10], digest=_digest(key))
        record(Entry(type="api_key_created", summary=member.user.email, agent="system", data={"key": row.pk}))
    return key


def member_for_key(key: str) -> Member | None:
    keys = across_tenants(ApiKey).filter(digest=_digest(key), member__user__is_active=True)
    found = keys.select_related("member__tenant", "member__user").first()
    return found.member if found else None


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
