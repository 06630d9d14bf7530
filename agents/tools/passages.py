"""Find passages, and read a document in order."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field

from agents.failures import ToolError
from agents.protocol import Message
from agents.sandbox.tokens import Grant
from agents.tools.tool import Access, Tool
from knowledge.models import DocumentVersion, Passage
from knowledge.search import search


class PassageView(Message):
    id: str
    document: str
    locator: str
    heading: str
    position: int
    kind: str
    text: str
    score: float = 0


class Passages(Message):
    passages: tuple[PassageView, ...]


class Search(Message):
    query: str = Field(min_length=1, max_length=1_000)
    top: int = Field(default=6, ge=1, le=50)
    document: str | None = Field(default=None, description="search this document only")


class ReadDocument(Message):
    document: str
    start: int = Field(default=0, ge=0, le=10**9, description="the position of the first passage")
    count: int = Field(default=6, ge=1, le=200)


def passage_id(passage: Passage) -> str:
    return f"p{passage.pk}"


def _search(arguments: Search, access: Access) -> Passages:
    versions = _versions(arguments.document, access.grant)
    hits = search(arguments.query, versions=versions, top=arguments.top)
    return Passages(passages=tuple(_view(hit.passage, hit.score) for hit in hits))


def _read(arguments: ReadDocument, access: Access) -> Passages:
    passages = Passage.objects.filter(
        version__in=_versions(arguments.document, access.grant), position__gte=arguments.start
    )
    ordered = passages.select_related("version__document").order_by("position", "pk")
    return Passages(passages=tuple(_view(passage) for passage in ordered[: arguments.count]))


def _versions(document: str | None, grant: Grant) -> Sequence[UUID]:
    if not document:
        return grant.sources
    named = DocumentVersion.objects.filter(pk__in=grant.sources, document__name=document)
    if versions := list(named.values_list("pk", flat=True)):
        return versions
    raise ToolError(f"No document of this task is named {document!r}.")


def _view(passage: Passage, score: float = 0) -> PassageView:
    return PassageView(
        id=passage_id(passage),
        document=passage.version.document.name,
        locator=passage.locator,
        heading=passage.heading,
        position=passage.position,
        kind=passage.kind,
        text=passage.text,
        score=round(score, 4),
    )


SEARCH = Tool(
    name="search",
    description="Find the passages that best match some keywords.",
    arguments=Search,
    answer=Passages,
    run=_search,
    summary=lambda arguments: arguments.query,
)
READ_DOCUMENT = Tool(
    name="read_document",
    description="Read a document's passages in order, for instance those around a search hit.",
    arguments=ReadDocument,
    answer=Passages,
    run=_read,
    summary=lambda arguments: f"{arguments.document}, from passage {arguments.start}",
)
