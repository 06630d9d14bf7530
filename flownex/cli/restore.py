"""`flownex restore`: a backup, into an empty database."""

import argparse
from pathlib import Path

from flownex.cli import startup
from flownex.operations.restore import restore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="written by `flownex backup`")


def run(arguments: argparse.Namespace) -> None:
    with startup.connected():
        manifest = restore(arguments.file)
    print(f"Restored {manifest.contents}, as they stood at {manifest.created_at:%Y-%m-%d %H:%M:%S} UTC.")
