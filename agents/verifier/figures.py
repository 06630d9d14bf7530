"""Exact checks of a claim that states a query's result."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agents.protocol import DraftClaim
from agents.scripts.text import is_script, is_year
from agents.verifier import cues
from agents.verifier.directions import against_result
from agents.verifier.numbers import Number, numbers_in, values_in
from agents.verifier.units import CURRENCIES, unit_beside, units_clash
from agents.verifier.verdicts import Evidence, Examined, Ruling, rejected, weak
from knowledge.models import Table
from knowledge.tables.sql import QueryError, QueryResult

ROWS_FOR_THE_JUDGE = 40
MOST_POINTS, MOST_SERIES = 40, 4
# These turn up in honest arithmetic, and may also be its honest result.
_NEUTRAL_CONSTANTS = {0, 1, 100}


def examine_figures(
    claim: DraftClaim, result: QueryResult | QueryError, tables: Mapping[str, Table]
) -> Examined:
    """`result` is what the claim's query gave when the verifier ran it again."""
    if isinstance(result, QueryError):
        return rejected(f"Its query fails: {result}")
    if not result.tables or not any(result.from_cells):
        return rejected("Its query takes nothing from a table's cells.")
    read = {name: tables[name] for name in result.tables}
    shown: dict[str, Any] = result.model_dump(mode="json", include={"columns", "rows"})
    evidence = [
        Evidence(
            version_id=table.version_id,
            document=table.version.document.name,
            locator=table.locator,
            query=claim.query or "",
            result=shown,
        )
        for table in read.values()
    ]
    cells = [
        cell
        for row in result.rows
        for cell, derived in zip(row, result.from_cells, strict=True)
        if derived and cell is not None
    ]
    if not cells:
        return weak("Its query gives no values.", *evidence)

    if claim.chart and not _can_be_drawn(result):
        return rejected(
            f"A chart needs 2 to {MOST_POINTS} rows, each a label and 1 to {MOST_SERIES} table values.",
            *evidence,
        )

    written_in = set(map(abs, result.constants)) - _NEUTRAL_CONSTANTS
    labels = [cell for cell in cells if isinstance(cell, str)]
    values = [cell for cell in cells if not isinstance(cell, str) and abs(cell) not in written_in]
    names = [text for table in read.values() for text in _names(table)]
    filters = [value for value in values_in([claim.query or ""]) if value not in written_in]
    # A projection counts its years out, so they come from no cell.
    headed = map(int, re.findall(r"\d+", " ".join(result.columns)))
    years = [n for row in (headed, *result.rows) for n in row if isinstance(n, int) and is_year(n)]
    setting = values_in([*labels, *names]) + filters + years
    numbers = [number for number in numbers_in(claim.text) if number.is_figure or not number.spelled]
    supposed = _supposed(claim.text, written_in) if _states_any(numbers, values) else []
    if stray := [number for number in numbers if not any(map(number.states, values + setting + supposed))]:
        return rejected(
            f"The figure {stray[0].written} is not among its query's results from the table.", *evidence
        )

    if ruling := against_result(claim.text, claim.query or "", result, names=[*labels, *names]):
        return Examined(tuple(evidence), ruling)

    if not claim.worded_by_code:
        if other := _other_currency(numbers, read.values()):
            return weak(f"It gives {other.written} in {other.unit}, which its table does not use.", *evidence)
        # A query that repeats proves nothing about whether the sentence means what the query does.
        exhibit: dict[str, Any] = {
            "script" if is_script(claim.query or "") else "sql": claim.query,
            "tables": [_schema(name, table) for name, table in read.items()],
            "columns": shown["columns"],
            "rows": shown["rows"][:ROWS_FOR_THE_JUDGE],
            "more_rows": result.truncated or len(result.rows) > ROWS_FOR_THE_JUDGE,
        }
        return Examined(tuple(evidence), exhibits=(exhibit,))
    if not (_states_any(numbers, values) or claim.chart or any(label in claim.text for label in labels)):
        return rejected("It states nothing that its query took from the table.", *evidence)
    return Examined(tuple(evidence), Ruling("verified", "recomputed", "The query gives these figures.", 1))


def _states_any(numbers: Iterable[Number], values: Sequence[float]) -> bool:
    return any(number.states(value) for number in numbers for value in values)


def _supposed(text: str, typed: Iterable[float]) -> list[float]:
    """The rates typed into a query that the claim gives only as suppositions: "assuming 3% a year, …"."""
    given: list[Number] = []
    asserted: list[Number] = []
    for clause in cues.CLAUSE_END.split(text):
        cue = cues.SUPPOSITION.search(clause)
        rates = [number for number in numbers_in(clause[cue.end() :]) if number.percent][:1] if cue else []
        given += rates
        asserted += [n for n in numbers_in(clause) if n.written not in {rate.written for rate in rates}]
    # A rise of 3% is as often typed as a factor, 1.03 or 103.
    readings = [abs(value - whole) for value in typed for whole in (0, 1, 100)]
    return [value for value in readings if _states_any(given, [value]) and not _states_any(asserted, [value])]


def _other_currency(numbers: Iterable[Number], tables: Iterable[Table]) -> Number | None:
    units = {unit_beside("", column.unit) for table in tables for column in table.columns} & CURRENCIES.keys()
    priced = (number for number in numbers if units and number.unit in CURRENCIES)
    return next((number for number in priced if all(units_clash(number.unit, unit) for unit in units)), None)


def _can_be_drawn(result: QueryResult) -> bool:
    values = [cell for row in result.rows for cell in row[1:] if cell is not None]
    return (
        2 <= len(result.rows) <= MOST_POINTS
        and 1 <= len(result.columns) - 1 <= MOST_SERIES
        and all(result.from_cells[1:])
        and (set(result.constants) - _NEUTRAL_CONSTANTS).isdisjoint(values)
        and {type(cell) for cell in values} in ({int}, {float}, {int, float})
    )


def _names(table: Table) -> list[str]:
    return [table.title, table.name, table.version.document.name, *(column.name for column in table.columns)]


def _schema(name: str, table: Table) -> dict[str, Any]:
    columns = [
        {"name": column.name, "type": column.type, "unit": column.unit, "examples": column.examples[:8]}
        for column in table.columns
    ]
    about = {
        "name": name,
        "document": table.version.document.name,
        "title": table.title,
        "notes": table.notes,
    }
    return about | {"row_count": table.row_count, "columns": columns}
