"""Make tenants and members, and find a person's memberships."""

import re

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils.translation import gettext as _

from audit.log import Entry
from tenants.events import record
from tenants.models import Member, Role, Tenant, User
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope


@transaction.atomic
def ensure_tenant(*, code: str, name: str = "") -> Tenant:
    code = code.strip().lower()
    if not re.fullmatch(r"[a-z0-9_-]{1,50}", code):
        raise Refusal(_("A tenant's code is 1 to 50 letters, digits, hyphens or underscores."))
    tenant, created = Tenant.objects.get_or_create(code=code, defaults={"name": name or code})
    if created:
        with tenant_scope(tenant.pk):
            record(Entry(type="tenant_created", summary=code, agent="system"))
    return tenant


@transaction.atomic
def add_member(*, tenant: Tenant, email: str, role: str, password: str | None = None) -> Member:
    """Add a person to a tenant, or change their role. With no password, a new person cannot sign in."""
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Refusal(_("“%(email)s” is not an email address.") % {"email": email}) from None
    user, created = User.objects.get_or_create(email=email)
    if created or password is not None:
        user.set_password(password)
        user.save()
    with tenant_scope(tenant.pk):
        member, _new = Member.objects.update_or_create(user=user, defaults={"role": Role(role)})
        data = {"user": user.pk, "role": role}
        record(Entry(type="member_added", summary=f"{email} as {role}", agent="system", data=data))
    return member


def memberships(user: User) -> list[Member]:
    """Every tenant that this person may enter, the one they joined first in front."""
    return list(across_tenants(Member).filter(user=user).select_related("tenant", "user").order_by("pk"))
