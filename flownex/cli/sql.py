"""`flownex sql`: one query over the tables in some files."""

import argparse
import csv
import re
import sys

from flownex.cli.files import add_paths_argument, read_paths
from knowledge.tables.queries import Value
from knowledge.tables.sql import run_query

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"-|[+-]\d[\d,.]*%?")  # a dash for "none", or a signed number that is kept as text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths_argument(parser)
    parser.add_argument(
        "--query", required=True, metavar="SQL", help="one SELECT; a table has its file's stem"
    )


def run(arguments: argparse.Namespace) -> None:
    with read_paths(arguments.paths) as documents:
        result = run_query(arguments.query, versions=[version.pk for version in documents], max_rows=None)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in (result.columns, *result.rows))


def _inert(cell: Value) -> Value:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    text = f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell
    # The writer would leave a lone carriage return unquoted, where it starts a new row.
    return re.sub(r"\r\n?", "\n", text)
