"""`flownex tidy`: what the workers do by themselves every six hours."""

import argparse
from datetime import timedelta

from flownex.cli import startup
from flownex.operations import locks
from flownex.operations.upgrade import prepare_database
from graphs.removal.tidying import tidy_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--now", action="store_true", help="skip the day's grace; nothing else may be running"
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.now:
        with startup.connected(), locks.setting_up():
            locks.refuse_beside_others("The grace period cannot be skipped")
            prepare_database(upgrade=True)
            tidied = tidy_up(grace=timedelta(0))
    else:
        with startup.database():
            tidied = tidy_up()
    print(f"Abandoned uploads deleted: {tidied.uploads:,}")
    print(f"Unneeded stored files deleted: {tidied.blobs:,}")
    print(f"Unneeded stored files that a run will delete after a day's grace: {tidied.waiting:,}")
