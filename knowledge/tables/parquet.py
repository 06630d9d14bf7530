"""A table's file: its columns, then one that holds the label of each total row."""

import json
import uuid
from collections.abc import Mapping, Sequence
from itertools import islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge.tables.quoting import literal, quoted

if TYPE_CHECKING:  # the SQL process imports this module, and has no use for the parsers
    from knowledge.tables.columns import TypedColumn

# Cells are stripped, so no heading can clash with this name.
TOTAL_COLUMN = " total"
DOUBTS_KEY = "doubts"


def write_parquet(columns: Sequence["TypedColumn"], totals: Mapping[int, str], folder: Path) -> Path:
    import duckdb  # the server needs only the names above

    target = folder / f"{uuid.uuid4().hex}.parquet"
    staged = target.with_suffix(".csv")
    labels = map(totals.get, range(len(columns[0].cells)), repeat(""))
    with staged.open("w", encoding="utf-8", newline="") as file:
        # A tidy cell holds no tab or line break, so nothing needs quoting.
        lines = map("\t".join, zip(*(column.values for column in columns), labels, strict=True))
        while batch := list(islice(lines, 1_000)):
            file.write("\n".join(batch) + "\n")
    types = {column.name: column.sql_type for column in columns} | {TOTAL_COLUMN: "VARCHAR"}
    declared = ", ".join(f"c{number}: {literal(type_)}" for number, type_ in enumerate(types.values()))
    named = ", ".join(f"c{number} AS {quoted(name)}" for number, name in enumerate(types))
    doubts = json.dumps({column.name: column.doubt for column in columns if column.doubt})
    line_size = min(staged.stat().st_size + 1_000, 20_000_000)
    duckdb.execute(
        f"COPY (SELECT {named} FROM read_csv({literal(staged)}, columns = {{{declared}}},"
        " auto_detect = false, header = false, delim = '\t', quote = '', escape = '', parallel = false,"
        f" max_line_size = {line_size}, buffer_size = {line_size + 1}))"
        f" TO {literal(target)} (FORMAT parquet, KV_METADATA {{{DOUBTS_KEY}: {literal(doubts)}}})"
    )
    staged.unlink()
    return target
