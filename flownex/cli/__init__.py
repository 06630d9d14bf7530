"""The `flownex` command. A subcommand is one module here and one line in `COMMANDS`."""

import argparse
import atexit
import gc
import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version

from flownex.cli import startup, terminal


@dataclass(frozen=True)
class Command:
    """Its module has `add_arguments(parser)` and `run(arguments)`, and is imported once Django is ready."""

    summary: str
    keeps_nothing: bool = False  # it works in a throw-away data folder
    service: bool = False  # it runs until stopped, and writes a full log
    opens_database: bool = False  # by itself or never, as it must not upgrade it first


COMMANDS = {
    "serve": Command("Serve the application.", service=True),
    "worker": Command("Work on tasks as a Celery worker, in cluster mode.", service=True),
    "adduser": Command("Add a member, and the tenant if it is new."),
    "run": Command("Run one task from start to finish, and print its report."),
    "resume": Command("Finish a task that stopped short, and print its report."),
    "read": Command("Print what FlowNex sees in files, one JSON line a passage.", keeps_nothing=True),
    "search": Command("Search files as the Researcher does, one JSON line a query.", keeps_nothing=True),
    "sql": Command("Query the tables in files, and print CSV.", keeps_nothing=True),
    "check": Command("Check claims against their passages, one JSON line a claim.", keeps_nothing=True),
    "audit": Command("Check an evidence bundle, offline.", keeps_nothing=True, opens_database=True),
    "doctor": Command("Check everything that FlowNex depends on.", opens_database=True),
    "tidy": Command("Delete abandoned uploads, and stored files that nothing needs.", opens_database=True),
    "backup": Command("Write the database and its files to one archive.", opens_database=True),
    "rekey": Command("Replace the secret key, and encrypt the stored secrets anew.", opens_database=True),
    "restore": Command("Load a backup into an empty database.", opens_database=True),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0 when done and 1 when failed or refused. Wrong usage exits with 2."""
    # Starting makes a million objects that all stay. Python would search them for cycles again and again.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    terminal.use_utf8()
    words = list(sys.argv[1:] if argv is None else argv)
    name = _overview().parse_args(words[:1]).command
    # A shell starts background jobs with SIGINT ignored, and Python would leave it so.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        _run(name, words[1:])
        sys.stdout.flush()
    except (Exception, KeyboardInterrupt) as error:
        terminal.report_failure(error)
        return 1
    return 0


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="flownex", description="From a goal and documents to a report that shows its grounds."
    )
    parser.add_argument("--version", action="version", version=f"flownex {version('flownex')}")
    subcommands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        subcommands.add_parser(name, help=command.summary)
    return parser


def _run(name: str, words: list[str]) -> None:
    command = COMMANDS[name]
    only_help = not {"-h", "--help"}.isdisjoint(words)
    with startup.throw_away_home() if command.keeps_nothing or only_help else nullcontext():
        startup.load_django()
        terminal.start_log(full=command.service)
        module = import_module(f"{__name__}.{name}")
        parser = argparse.ArgumentParser(prog=f"flownex {name}", description=command.summary)
        module.add_arguments(parser)
        arguments = parser.parse_intermixed_args(words)
        database = startup.throw_away_database if command.keeps_nothing else startup.database
        with nullcontext() if command.opens_database else database():
            module.run(arguments)
