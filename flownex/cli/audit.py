"""`flownex audit verify`: check an evidence bundle, with no database."""

import argparse
from pathlib import Path

from audit.bundle import BadBundle, check_bundle
from flownex.cli.terminal import tell
from tenants.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["verify"])
    parser.add_argument("bundle", type=Path, metavar="BUNDLE")
    parser.add_argument("--key", default=None, metavar="FINGERPRINT", help="fail unless this key signed it")


def run(arguments: argparse.Namespace) -> None:
    if arguments.key is not None and not arguments.key.strip():
        raise Refusal("--key is empty. Give it the fingerprint to expect.")
    try:
        checked = check_bundle(arguments.bundle, expected=arguments.key or "")
    except OSError as error:
        raise Refusal(f"{arguments.bundle} cannot be read: {error.strerror}.") from None
    except BadBundle as problem:
        raise Refusal(f"{arguments.bundle} failed verification. {problem}") from None
    manifest = checked.manifest
    print(f"Intact: {len(manifest['files'])} files and {manifest['events']} events.")
    print(f"Task {manifest['task']!a}, report version {manifest['version']!a}".replace("'", ""))
    print(f"Key: {checked.fingerprint}")
    if not arguments.key:
        tell("Anyone can sign a bundle. To know who did, give --key the fingerprint that the instance shows.")
