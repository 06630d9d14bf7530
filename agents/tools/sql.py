"""SQL over the task's whole tables."""

from pydantic import Field

from agents.failures import Denied
from agents.protocol import Message
from agents.tools.tool import Access, Tool
from knowledge.tables.sql import Forbidden, QueryError, QueryResult, run_over


class Queries(Message):
    queries: tuple[str, ...] = Field(min_length=1, max_length=40)


class Answered(Message):
    query: str
    result: QueryResult | None = None
    error: str | None = None


class Answers(Message):
    answers: tuple[Answered, ...]


def _run(arguments: Queries, access: Access) -> Answers:
    results = run_over(access.tables(), arguments.queries, check=access.check)
    return Answers(
        answers=tuple(
            Answered(query=query, error=_error(result, access))
            if isinstance(result, QueryError)
            else Answered(query=query, result=result)
            for query, result in zip(arguments.queries, results, strict=True)
        )
    )


def _error(error: QueryError, access: Access) -> str:
    return (
        access.refuse(Denied(str(error), check="confinement")) if isinstance(error, Forbidden) else str(error)
    )


SQL = Tool(
    name="sql",
    description="Run read-only SELECT statements (DuckDB) over whole tables. Put names in double quotes.",
    arguments=Queries,
    answer=Answers,
    run=_run,
    limited_by=("collections", "tables"),
    timeout=600,
    summary=lambda arguments: "; ".join(arguments.queries),
)
