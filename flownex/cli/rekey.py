"""`flownex rekey`: a new secret key, with every stored secret encrypted under it."""

import argparse
import os

from django.conf import settings

from flownex import home
from flownex.cli import startup
from flownex.operations import locks, secret_key
from flownex.operations.upgrade import prepare_database
from tenants.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    given, folder = os.environ.get("FLOWNEX_SECRET_KEY"), settings.FLOWNEX_HOME
    if given and os.environ.get("FLOWNEX_OLD_SECRET_KEY", given) == given:
        raise Refusal(
            "The key is in FLOWNEX_SECRET_KEY. Put a new one there and the present one in "
            "FLOWNEX_OLD_SECRET_KEY, and run this again."
        )
    with startup.connected(), locks.setting_up():
        locks.refuse_beside_others("The secret key cannot be changed")
        prepare_database(upgrade=True)
        if not given:
            home.replace_secret_key(folder)
            settings.SECRET_KEY, settings.FLOWNEX_OLD_KEYS = (
                home.secret_key(folder),
                home.old_secret_keys(folder),
            )
            secret_key.record()
    kept = "Keep it too." if given else f"It is in {folder / home.OLD_KEYS_FILE}"
    print(f"The secrets are encrypted under the new key. Keep a copy of {secret_key.location()}")
    print(f"Everyone is signed out. Earlier backups need the old key. {kept}")
