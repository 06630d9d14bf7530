"""`flownex backup`: the database and its files, as one archive."""

import argparse
from pathlib import Path

from flownex.cli import startup
from flownex.operations.backup import back_up
from tenants.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an older backup of that name is replaced")


def run(arguments: argparse.Namespace) -> None:
    with startup.database(upgrade=False):
        backup = back_up(arguments.file)
    manifest = backup.manifest
    print(f"Backed up {manifest.contents} to {arguments.file}")
    print(f"The secret key is not in the backup, and a restore needs it. It is in {manifest.key_location}")
    if backup.lost:
        tenant_id, digest = min(backup.lost)
        raise Refusal(
            f"The backup is incomplete: {len(backup.lost):,} of the files that the database names are "
            f"missing or damaged in the storage, such as {digest} of the tenant {tenant_id}."
        )
