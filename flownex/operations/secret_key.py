"""The secret key stays out of the database and out of backups. Its fingerprint ties them to it."""

import os

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import connection, transaction
from django.utils.crypto import salted_hmac

from audit.log import Entry
from flownex.home import KEY_FILE
from flownex.operations import locks
from flownex.operations.models import KeyFingerprint
from tenants.events import record_for_instance
from tenants.models import Secret
from tenants.refusal import Refusal
from tenants.scope import across_tenants
from tenants.sealing import reseal


def fingerprint(key: str | None = None) -> str:
    return salted_hmac("flownex.key-fingerprint", "", secret=key, algorithm="sha256").hexdigest()[:16]


def location() -> str:
    if os.environ.get("FLOWNEX_SECRET_KEY"):
        return "the variable FLOWNEX_SECRET_KEY"
    return f"the file {settings.FLOWNEX_HOME / KEY_FILE}"


def accepts(expected: str) -> bool:
    return expected in (
        fingerprint(),
        *map(fingerprint, settings.FLOWNEX_OLD_KEYS),
        settings.FLOWNEX_REPLACED_KEY,
    )


def advice(expected: str) -> str:
    return (
        f"Put the right key in {location()}, or to move to the present one, in FLOWNEX_OLD_SECRET_KEY. "
        f"If it is lost, set FLOWNEX_REPLACED_KEY={expected}, and enter the stored secrets again."
    )


def check_against_database() -> None:
    if KeyFingerprint._meta.db_table not in connection.introspection.table_names():
        return
    expected = KeyFingerprint.objects.values_list("value", flat=True).first()
    if expected and not accepts(expected):
        raise Refusal(f"The secret key is not the one that the database was set up with. {advice(expected)}")


def record() -> None:
    """Tie the database to the present key. If it had another, its secrets are sealed anew with that."""
    # It reads first, so that commands still start on a full disk.
    before = KeyFingerprint.objects.values_list("value", flat=True).first()
    if before == fingerprint():
        return
    if before:
        locks.refuse_beside_others("The secret key cannot be changed")
    with transaction.atomic():
        KeyFingerprint.objects.update_or_create(pk=1, defaults={"value": fingerprint()})
        if before:
            _seal_anew()
            data = {"before": before, "after": fingerprint()}
            record_for_instance(
                Entry(type="key_changed", summary="The secret key", agent="system", data=data)
            )


def _seal_anew() -> None:
    for pk, sealed in list(across_tenants(Secret).values_list("pk", "sealed")):
        across_tenants(Secret).filter(pk=pk).update(sealed=reseal(sealed))
    for factor in Authenticator.objects.all():
        factor.data |= {name: reseal(factor.data[name]) for name in ("secret", "seed") if name in factor.data}
        factor.save(update_fields=["data"])
