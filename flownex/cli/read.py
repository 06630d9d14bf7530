"""`flownex read`: every passage of some files."""

import argparse

from flownex.cli.files import add_paths_argument, read_paths
from flownex.cli.terminal import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    with read_paths(arguments.paths) as versions:
        for version in versions:
            for locator, text in version.passages.order_by("position").values_list("locator", "text"):
                print_json({"document": version.document.name, "locator": locator, "text": text})
