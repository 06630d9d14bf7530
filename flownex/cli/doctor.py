"""`flownex doctor`: one line for each thing that FlowNex depends on."""

import argparse
from collections.abc import Iterator

from django.conf import settings

from flownex.cli import startup
from flownex.cli.terminal import one_line
from flownex.operations import health
from flownex.operations.doctor import Finding, examine, finding_of
from flownex.operations.surroundings import examine_surroundings
from tenants.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It exits with 1 if it finds a problem. Warnings alone leave the status at 0."


def run(arguments: argparse.Namespace) -> None:
    problems = []
    for finding in _findings():
        print(f"{finding.level:<9}{finding.subject:<12}{one_line(finding.text)}", flush=True)
        if finding.level == "problem":
            problems.append(finding.text)
    if problems:
        raise Refusal(problems[0])


def _findings() -> Iterator[Finding]:
    mode = "Cluster" if settings.FLOWNEX_CLUSTER else "Embedded"
    yield Finding("ok", "mode", f"{mode}, with the data folder {settings.FLOWNEX_HOME}")
    yield from examine_surroundings()
    try:
        with startup.database(upgrade=False):
            yield from examine()
    except Refusal as refusal:
        yield Finding("problem", "database", str(refusal))
        yield from map(finding_of, health.services_beside_database())
