"""Invitations. Whoever sends one may see its link, so a link never opens an account that is in use."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.log import Entry
from tenants.events import lock_tenant, record
from tenants.keys import digest
from tenants.members import add_member, clean_email, memberships
from tenants.models import Invitation, Member, Role, User
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope

DAYS = 7


@transaction.atomic
def invite(*, email: str, role: str, actor: User, invited_by: Member | None = None) -> str:
    """Returns the link's token. It replaces an earlier invitation to that address."""
    email, token = clean_email(email), secrets.token_urlsafe(32)
    lock_tenant()
    if Member.objects.filter(user__email=email).exists():
        raise Refusal(_("%(email)s is already a member.") % {"email": email})
    Invitation.objects.filter(email=email).delete()
    ends = timezone.now() + timedelta(days=DAYS)
    invitation = Invitation.objects.create(
        email=email, role=Role(role), digest=digest(token), invited_by=invited_by, expires_at=ends
    )
    data = {"invitation": invitation.pk, "role": role, "expires_at": ends}
    record(Entry(type="member_invited", summary=f"{email} as {role}", agent=actor.email, data=data))
    return token


def open_invitations() -> QuerySet[Invitation]:
    """Those of every tenant."""
    invitations = across_tenants(Invitation).filter(expires_at__gt=timezone.now(), tenant__suspended_at=None)
    return invitations.select_related("tenant")


def invitation_for(token: str) -> Invitation | None:
    return open_invitations().filter(digest=digest(token)).first()


def is_in_use(email: str) -> bool:
    """Whether the address has an account that anyone can sign in to, or that opens anything."""
    user = User.objects.filter(email=email).first()
    return user is not None and bool(
        user.has_usable_password() or user.is_instance_admin or not user.is_active or memberships(user)
    )


@transaction.atomic
def accept(*, invitation: Invitation, user: User | None = None, password: str | None = None) -> Member:
    """Join as the signed-in `user`. With none, make the account, which is refused if it is in use."""
    with tenant_scope(invitation.tenant_id):
        lock_tenant()
        if not open_invitations().filter(pk=invitation.pk).exists():
            raise Refusal(_("The invitation is no longer open."))
        # Two tenants' invitations to one new address take turns at the person's row.
        person, _new = User.objects.select_for_update(no_key=True).get_or_create(
            email=invitation.email, defaults={"password": make_password(None)}
        )
        if user != person and (user or is_in_use(invitation.email)):
            raise Refusal(_("Sign in as %(email)s with your password to accept.") % {"email": person.email})
        return add_member(
            tenant=invitation.tenant,
            email=person.email,
            role=invitation.role,
            password=None if user else password,
            actor=person,
        )
