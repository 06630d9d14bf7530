"""The list of a task's documents and table schemas."""

from collections import defaultdict
from uuid import UUID

from django.db.models import Count, Min

from agents.protocol import Message
from agents.tools.tool import Access, Tool
from knowledge.content import Column
from knowledge.models import DocumentVersion, Passage

HEADINGS_SHOWN = 40


class SourceInfo(Message):
    name: str
    policy: bool  # given as a rule to check against, not as a source about the subject
    passages: int
    headings: tuple[str, ...]


class TableInfo(Message):
    name: str  # in SQL
    document: str
    title: str
    rows: int
    columns: tuple[Column, ...]
    notes: tuple[str, ...]


class Sources(Message):
    documents: tuple[SourceInfo, ...]
    tables: tuple[TableInfo, ...]


class NoArguments(Message):
    pass


def list_sources(arguments: NoArguments, access: Access) -> Sources:
    grant = access.grant
    versions = DocumentVersion.objects.filter(pk__in=grant.sources, status="ready").order_by("document__name")
    names = dict(versions.values_list("pk", "document__name"))
    sections = Passage.objects.filter(version__in=grant.sources).values_list("version", "heading")
    headings: dict[UUID, dict[str, int]] = defaultdict(dict)
    for version, heading, size, _start in sections.annotate(Count("pk"), at=Min("position")).order_by("at"):
        headings[version][heading] = size
    documents = (
        SourceInfo(
            name=name,
            policy=pk in grant.policies,
            passages=sum(headings[pk].values()),
            headings=tuple(filter(None, headings[pk]))[:HEADINGS_SHOWN],
        )
        for pk, name in names.items()
    )
    tables = (
        TableInfo(
            name=name,
            document=names[table.version_id],
            title=table.title,
            rows=table.row_count,
            columns=table.columns,
            notes=table.notes,
        )
        for name, table in access.tables().items()
    )
    return Sources(documents=tuple(documents), tables=tuple(tables))


LIST_SOURCES = Tool(
    name="list_sources",
    description="List the documents with their headings, and the tables with their columns.",
    arguments=NoArguments,
    answer=Sources,
    run=list_sources,
    limited_by=("collections", "tables"),
    summary=lambda arguments: "",
)
