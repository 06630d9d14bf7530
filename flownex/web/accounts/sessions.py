"""What a session opens. A password opens the whole account; single sign-on opens one membership."""

from django.contrib.sessions.backends.base import SessionBase

from tenants.members import memberships
from tenants.models import Identity, Member, User
from tenants.scope import across_tenants

IDENTITY = "flownex.identity"


def identity_of(session: SessionBase) -> int | None:
    """The `Identity` that signed in, or None after a password."""
    identity: int | None = session.get(IDENTITY)
    return identity


def session_memberships(user: User, session: SessionBase) -> list[Member]:
    members, identity = memberships(user), identity_of(session)
    if identity is None:
        return members
    opened = across_tenants(Identity).filter(pk=identity).values_list("member", flat=True).first()
    return [member for member in members if member.pk == opened]


def is_operator(user: User, session: SessionBase) -> bool:
    return user.is_instance_admin and identity_of(session) is None
