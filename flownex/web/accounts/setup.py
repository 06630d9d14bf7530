"""Ways back into an account: the link that makes the first admin, password links, and a two-factor reset."""

from uuid import UUID

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from tenants.members import add_member, ensure_tenant, looks_after, record_for_person
from tenants.models import Member, Role, Tenant, User
from tenants.refusal import Refusal
from tenants.scope import across_tenants

FIRST_TENANT = "local"
_SALT = "flownex.first-admin"


def first_admin_link(base_url: str) -> str | None:
    """A link that works until the instance has an admin, or None once it has."""
    if _has_admin():
        return None
    return base_url.rstrip("/") + reverse("first_admin", args=[signing.Signer(salt=_SALT).sign("first")])


def opens_first_admin(token: str) -> bool:
    try:
        signing.Signer(salt=_SALT).unsign(token)
    except signing.BadSignature:
        return False
    return not _has_admin()


@transaction.atomic
def create_first_admin(*, email: str, password: str, organisation: str) -> User:
    # Of two people who open the link at once, the second waits at this lock and then sees the first.
    tenant = Tenant.objects.select_for_update(no_key=True).get(pk=ensure_tenant(code=FIRST_TENANT).pk)
    if _has_admin():
        raise Refusal(_("FlowNex already has an admin."))
    tenant.name = organisation
    tenant.save(update_fields=["name"])
    member = add_member(tenant=tenant, email=email, role=Role.ADMIN, password=password)
    User.objects.filter(pk=member.user_id).update(is_instance_admin=True)
    return User.objects.get(pk=member.user_id)


def password_link(user: User, base_url: str, *, admin: Member | None = None) -> str:
    """A link that works for three days, or until the password is set or the person signs in.

    One from a tenant's `admin` names them, and works only for as long as they may make it.
    """
    maker = f"{admin.pk}." if admin else ""
    token = maker + _tokens(maker).make_token(user)
    return base_url.rstrip("/") + reverse("set_password", args=[user.pk, token])


def user_of_password_link(user_id: UUID, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    maker, dot, rest = token.rpartition(".")
    if user is None or not _tokens(maker + dot).check_token(user, rest):
        return None
    admin = across_tenants(Member).filter(pk=int(maker)).first() if maker else None
    return user if not maker or (admin and looks_after(admin, user)) else None


def issue_password_link(*, user: User, admin: Member, base_url: str) -> str:
    if settings.FLOWNEX_EMAIL:
        raise Refusal(_("They can ask for a link by email on the sign-in page."))
    _check_looks_after(admin, user)
    record_for_person(user, "password_link_made", actor=admin.user)
    return password_link(user, base_url, admin=admin)


def reset_two_factor(*, user: User, admin: Member | None = None) -> None:
    """With no `admin`, the operator does it."""
    if admin:
        _check_looks_after(admin, user)
    if Authenticator.objects.filter(user=user).delete()[0]:
        record_for_person(user, "two_factor_off", actor=admin.user if admin else None)


def _check_looks_after(admin: Member, user: User) -> None:
    if user == admin.user:
        raise Refusal(_("Change your own sign-in under “Your account”."))
    if not looks_after(admin, user):
        raise Refusal(_("This account opens more than your organisation, so only the operator can reset it."))


def _tokens(maker: str) -> PasswordResetTokenGenerator:
    tokens = PasswordResetTokenGenerator()
    tokens.key_salt += maker
    return tokens


def _has_admin() -> bool:
    return User.objects.filter(is_instance_admin=True).exists()
