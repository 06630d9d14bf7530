"""The one gap that needs no reader to see: the text is silent on a section, and a table is not."""

from collections.abc import Iterator, Sequence

from agents.desk import Desk
from agents.extractive import goals
from agents.extractive.planner import ANSWER
from agents.extractive.tables.shapes import spaced
from agents.protocol import Addition, Assignment, Heading
from agents.tools.sources import LIST_SOURCES, NoArguments, TableInfo
from knowledge.search.words import terms

_TITLES = {"en": "{}: figures", "zh": "{}：数据"}


def find_gaps(desk: Desk) -> tuple[str, ...]:
    """The titles of such sections. A question has been put to the tables already."""
    fed = {finding.node for finding in desk.findings}
    silent = [
        heading
        for heading in desk.assignment.outline
        if heading.subtasks and not any(key in fed or key.startswith(ANSWER) for key in heading.subtasks)
    ]
    tables = desk.use(LIST_SOURCES, NoArguments()).tables if silent else ()
    return tuple(heading.title for heading in silent if _tables_on(heading, tables))


def additions_for(job: Assignment, tables: Sequence[TableInfo]) -> Iterator[Addition]:
    for heading in job.outline:
        if heading.title in job.queries and (names := _tables_on(heading, tables)):
            title = _TITLES[job.language].format(heading.title)
            yield Addition(
                role="executor", title=title, intent=heading.title, queries=names, section=heading.title
            )


def _tables_on(heading: Heading, tables: Sequence[TableInfo]) -> tuple[str, ...]:
    """Those whose name, title and columns have every word of the section's title."""
    wanted = set(terms(goals.keywords(heading.title)))
    return tuple(
        table.name
        for table in tables
        if wanted
        and wanted <= set(terms(" ".join([table.document, table.title, *map(spaced, table.columns)])))
    )
