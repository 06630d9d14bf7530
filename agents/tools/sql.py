"""SQL over the task's whole tables."""

from pydantic import Field

from agents.protocol import Message
from agents.tools.tool import Access, Tool
from knowledge.tables.sql import QueryError, QueryResult, run_queries


class Queries(Message):
    queries: tuple[str, ...] = Field(min_length=1, max_length=40)


class Answered(Message):
    query: str
    result: QueryResult | None = None
    error: str | None = None


class Answers(Message):
    answers: tuple[Answered, ...]


def _run(arguments: Queries, access: Access) -> Answers:
    results = run_queries(arguments.queries, versions=access.grant.sources, check=access.check)
    return Answers(
        answers=tuple(
            Answered(query=query, error=str(result))
            if isinstance(result, QueryError)
            else Answered(query=query, result=result)
            for query, result in zip(arguments.queries, results, strict=True)
        )
    )


SQL = Tool(
    name="sql",
    description="Run read-only SELECT statements (DuckDB) over whole tables. Put names in double quotes.",
    arguments=Queries,
    answer=Answers,
    run=_run,
    timeout=600,
    summary=lambda arguments: "; ".join(arguments.queries),
)
