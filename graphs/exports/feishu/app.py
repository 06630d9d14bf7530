"""Connect a tenant to its Feishu or Lark app, and part them again."""

from django.db import transaction
from django.utils.translation import gettext as _

from audit.log import Entry
from graphs.models import FeishuApp
from tenants.events import record
from tenants.models import User
from tenants.refusal import Refusal
from tenants.secrets import delete_secret, read_secret, store_secret

SECRET = "feishu"


def connect_app(*, address: str, app_id: str, secret: str, folder: str, actor: User) -> None:
    """Saved only if Feishu accepts the id and secret. With no secret, the stored one stays."""
    from graphs.exports.feishu.client import signed_in
    from tenants.outbound.network import check_address

    address = check_address(address).rstrip("/").removesuffix("/open-apis")
    # The stored secret goes only where it went before, or changing the address would be a way to read it.
    same = FeishuApp.objects.filter(address=address, app_id=app_id).exists()
    if not (secret := secret or (read_secret(SECRET) if same else "")):
        raise Refusal(_("Enter the app’s secret. It is needed again whenever the address or the id changes."))
    with signed_in(address=address, app_id=app_id, secret=secret), transaction.atomic():
        fields = {"address": address, "app_id": app_id, "folder": folder}
        FeishuApp.objects.update_or_create(defaults=fields)
        store_secret(SECRET, secret)
        record(Entry(type="feishu_connected", summary=app_id, agent=actor.email, data=fields))


@transaction.atomic
def disconnect_app(*, actor: User) -> None:
    delete_secret(SECRET)
    if FeishuApp.objects.all().delete()[0]:
        record(Entry(type="feishu_disconnected", summary="", agent=actor.email))
