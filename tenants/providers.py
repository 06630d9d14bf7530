"""A tenant's single sign-on, and who its provider may sign in.

The tenant's admin chooses the provider, so it can claim to be anyone. An address that it names therefore
never opens an account. An identity is connected by the signed-in member, or by accepting an invitation
with a new account, and it opens that one membership.
"""

from django.db import transaction
from django.utils.translation import gettext as _

from audit.log import Entry
from tenants.events import lock_tenant, record
from tenants.invitations import accept
from tenants.models import Identity, Invitation, Member, Provider, User
from tenants.refusal import Refusal
from tenants.secrets import delete_secret, has_secret, store_secret

SECRET = "single-sign-on"


@transaction.atomic
def save_provider(*, issuer: str, client_id: str, secret: str, actor: User) -> None:
    """An empty secret keeps the stored one, but never for another issuer, to whom it would be sent."""
    lock_tenant()
    same = Provider.objects.filter(issuer=issuer).exists()
    if not secret and not (same and has_secret(SECRET)):
        raise Refusal(_("Enter the client secret."))
    if not same:
        Identity.objects.all().delete()  # a subject means something only at its own issuer
    Provider.objects.update_or_create(defaults={"issuer": issuer, "client_id": client_id})
    if secret:
        store_secret(SECRET, secret)
    data = {"issuer": issuer, "client_id": client_id, "identities_kept": same}
    record(Entry(type="provider_saved", summary=issuer, agent=actor.email, data=data))


@transaction.atomic
def remove_provider(*, actor: User) -> None:
    lock_tenant()
    if provider := Provider.objects.first():
        record(Entry(type="provider_removed", summary=provider.issuer, agent=actor.email))
        provider.delete()
        Identity.objects.all().delete()
        delete_secret(SECRET)


@transaction.atomic
def connect(*, member: Member, subject: str) -> Identity:
    lock_tenant()
    if Identity.objects.filter(subject=subject).exclude(member=member).exists():
        raise Refusal(_("That account at the provider is connected to another member."))
    Identity.objects.filter(member=member).delete()
    _record("identity_connected", member)
    return Identity.objects.create(member=member, subject=subject)


@transaction.atomic
def disconnect(*, member: Member) -> None:
    lock_tenant()
    if Identity.objects.filter(member=member).delete()[0]:
        _record("identity_disconnected", member)


@transaction.atomic
def join(*, invitation: Invitation, subject: str) -> Identity:
    return connect(member=accept(invitation=invitation), subject=subject)


def _record(event: str, member: Member) -> None:
    record(Entry(type=event, summary=member.user.email, agent=member.user.email, data={"member": member.pk}))
