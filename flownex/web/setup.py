"""One-time links: the one that makes the first admin, and the one that sets a new member's password."""

from uuid import UUID

from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from tenants.members import add_member, ensure_tenant
from tenants.models import Role, Tenant, User
from tenants.refusal import Refusal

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


def password_link(user: User, base_url: str) -> str:
    """A link that works for three days, or until the password is set or the person signs in."""
    token = default_token_generator.make_token(user)
    return base_url.rstrip("/") + reverse("set_password", args=[user.pk, token])


def user_of_password_link(user_id: UUID, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if default_token_generator.check_token(user, token) else None


def _has_admin() -> bool:
    return User.objects.filter(is_instance_admin=True).exists()
