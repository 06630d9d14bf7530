"""The terms on which a socket was let in. A socket outlives its request, so they are checked again."""

from dataclasses import dataclass, field

from django.contrib.sessions.models import Session
from django.utils import timezone

from tenants.models import Identity, Member
from tenants.scope import across_tenants


@dataclass(frozen=True)
class Pass:
    session_key: str = field(repr=False)
    member_id: int
    role: str
    password_hash: str = field(repr=False)
    identity: int | None = None  # through which it was signed in


def still_valid(passes: set[Pass]) -> set[Pass]:
    """Those whose holder has not signed out, lost their way in, or had their role or password changed."""
    sessions = Session.objects.filter(
        pk__in={one.session_key for one in passes}, expire_date__gt=timezone.now()
    )
    members = across_tenants(Member).filter(
        pk__in={one.member_id for one in passes}, user__is_active=True, tenant__suspended_at=None
    )
    through = across_tenants(Identity).filter(pk__in={one.identity for one in passes} - {None})
    identities = {None, *through.values_list("pk", flat=True)}
    keys, terms = (
        set(sessions.values_list("pk", flat=True)),
        set(members.values_list("pk", "role", "user__password")),
    )
    return {
        one
        for one in passes
        if one.session_key in keys
        and one.identity in identities
        and (one.member_id, one.role, one.password_hash) in terms
    }
