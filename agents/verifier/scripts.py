"""Run a claim's script again, and give its result the shape of a query's."""

from collections.abc import Mapping

from agents.scripts.running import run_script, tables_named
from agents.scripts.text import is_year, numbers_compared, numbers_spelled
from agents.verifier.numbers import values_in
from knowledge.models import Table
from knowledge.tables.sql import QueryError, QueryResult


def rerun(script: str, tables: Mapping[str, Table]) -> QueryResult | QueryError:
    """It gets tables only: an agent's working files are no evidence."""
    named = tables_named(script, tables)
    run = run_script(script, tables=named, trace=bool(named))
    if run.error:
        return QueryError(run.error)
    typed = {*values_in([script]), *numbers_spelled(script)} - numbers_compared(script)
    return QueryResult(
        columns=run.columns,
        rows=run.rows,
        truncated=run.truncated,
        tables=tuple(named),
        from_cells=run.from_cells,
        constants=tuple(sorted(number for number in typed if not is_year(number))),
    )
