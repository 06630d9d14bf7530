"""The secret key stays out of the database and out of backups. Its fingerprint ties them to it."""

import os

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac

from flownex.home import KEY_FILE
from flownex.operations.models import KeyFingerprint
from tenants.refusal import Refusal


def fingerprint() -> str:
    return salted_hmac("flownex.key-fingerprint", "", algorithm="sha256").hexdigest()[:16]


def location() -> str:
    if os.environ.get("FLOWNEX_SECRET_KEY"):
        return "the variable FLOWNEX_SECRET_KEY"
    return f"the file {settings.FLOWNEX_HOME / KEY_FILE}"


def accepts(expected: str) -> bool:
    return expected in (fingerprint(), settings.FLOWNEX_REPLACED_KEY)


def advice(expected: str) -> str:
    return (
        f"Put the right key in {location()}. "
        f"If it is lost, or you mean to replace it, set FLOWNEX_REPLACED_KEY={expected}."
    )


def check_against_database() -> None:
    if KeyFingerprint._meta.db_table not in connection.introspection.table_names():
        return
    expected = KeyFingerprint.objects.values_list("value", flat=True).first()
    if expected and not accepts(expected):
        raise Refusal(f"The secret key is not the one that the database was set up with. {advice(expected)}")


def record() -> None:
    # It reads first, so that commands still start on a full disk.
    if not KeyFingerprint.objects.filter(value=fingerprint()).exists():
        KeyFingerprint.objects.update_or_create(pk=1, defaults={"value": fingerprint()})
