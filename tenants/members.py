"""Make tenants and members, change and remove members, and find a person's memberships."""

import re

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils.translation import gettext as _

from audit.log import Entry
from tenants.events import agent_of, lock_tenant, record, record_for_instance
from tenants.models import ApiKey, Invitation, Member, Role, Tenant, User
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope


def clean_code(code: str) -> str:
    code = code.strip().lower()
    if not re.fullmatch(r"[a-z0-9_-]{1,50}", code):
        raise Refusal(_("A tenant's code is 1 to 50 letters, digits, hyphens or underscores."))
    return code


def clean_email(email: str) -> str:
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Refusal(_("“%(email)s” is not an email address.") % {"email": email}) from None
    if len(email) > 254:
        raise Refusal(_("An email address has at most 254 characters."))
    return email


def check_not_suspended(tenant: Tenant) -> None:
    if tenant.suspended_at:
        raise Refusal(_("The tenant “%(code)s” is suspended.") % {"code": tenant.code})


@transaction.atomic
def ensure_tenant(*, code: str, name: str = "", actor: User | None = None) -> Tenant:
    code = clean_code(code)
    tenant, created = Tenant.objects.get_or_create(code=code, defaults={"name": name or code})
    check_not_suspended(tenant)
    if created:
        data = {"tenant": tenant.pk, "name": tenant.name}
        entry = Entry(type="tenant_created", summary=code, agent=agent_of(actor), data=data)
        with tenant_scope(tenant.pk):
            record(entry)
        record_for_instance(entry)
    return tenant


@transaction.atomic
def add_member(
    *, tenant: Tenant, email: str, role: str, password: str | None = None, actor: User | None = None
) -> Member:
    """Add a person to a tenant, or change their role. With no password, a new person cannot sign in."""
    email = clean_email(email)
    with tenant_scope(tenant.pk):
        lock_tenant()
        user, created = User.objects.get_or_create(email=email)
        if created or password is not None:
            user.set_password(password)
            user.save()
        Invitation.objects.filter(email=email).delete()
        member, new = Member.objects.get_or_create(user=user, defaults={"role": Role(role)})
        if new:
            _record("member_added", member, actor)
        else:
            change_role(member=member, role=role, actor=actor)
    return member


@transaction.atomic
def change_role(*, member: Member, role: str, actor: User | None) -> None:
    """Their sockets close, and open again under the new role."""
    if _lock(member).role == role:
        return
    if role != Role.ADMIN:
        _step_down(member, actor)
    member.role = Role(role)
    member.save(update_fields=["role"])
    _record("member_role_changed", member, actor)


@transaction.atomic
def remove_member(*, member: Member, actor: User | None) -> None:
    """Their keys, sockets and single sign-on end with the row. `graphs.tenancy` also stops their tasks."""
    _step_down(_lock(member), actor)
    keys = list(ApiKey.objects.filter(member=member).values_list("pk", flat=True))
    _record("member_removed", member, actor, keys=keys)
    Member.objects.filter(pk=member.pk).delete()


def memberships(user: User) -> list[Member]:
    """Every tenant that this person belongs to, suspended or not, the one they joined first in front."""
    return list(across_tenants(Member).filter(user=user).select_related("tenant", "user").order_by("pk"))


def looks_after(admin: Member, user: User) -> bool:
    """Whether a tenant's admin may reset this person's sign-in: only if the account opens nothing else."""
    tenants = {member.tenant_id for member in memberships(user)}
    return admin.role == Role.ADMIN and tenants == {admin.tenant_id} and not user.is_instance_admin


def record_for_person(user: User, event: str, *, actor: User | None) -> None:
    """A change to an account concerns each of its tenants."""
    for member in memberships(user):
        with tenant_scope(member.tenant_id):
            record(Entry(type=event, summary=user.email, agent=agent_of(actor), data={"user": user.pk}))


def _lock(member: Member) -> Member:
    """The member as they are now. Of two admins who remove each other, the second waits here."""
    lock_tenant()
    present = Member.objects.filter(pk=member.pk).first()
    if present is None:
        raise Refusal(_("%(email)s is no longer a member.") % {"email": member.user.email})
    return present


def _step_down(member: Member, actor: User | None) -> None:
    admins = Member.objects.filter(role=Role.ADMIN, user__is_active=True)
    if list(admins.values_list("pk", flat=True)[:2]) == [member.pk]:
        message = _("%(email)s is the only admin. Make someone else an admin first.")
        raise Refusal(message % {"email": member.user.email})
    # They may have kept the links, and could come back in through one.
    for invitation in Invitation.objects.filter(invited_by=member):
        withdraw_invitation(invitation=invitation, actor=actor)


@transaction.atomic
def withdraw_invitation(*, invitation: Invitation, actor: User | None) -> None:
    lock_tenant()
    if Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        data = {"invitation": invitation.pk}
        record(Entry(type="invitation_withdrawn", summary=invitation.email, agent=agent_of(actor), data=data))


def _record(event: str, member: Member, actor: User | None, **more: object) -> None:
    data = {"member": member.pk, "user": member.user_id, "role": member.role, **more}
    record(
        Entry(type=event, summary=f"{member.user.email} as {member.role}", agent=agent_of(actor), data=data)
    )
