"""Find passages, and read a document in order."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field

from agents.failures import Denied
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


class SearchEach(Message):
    queries: tuple[str, ...] = Field(min_length=1, max_length=1_000)
    top: int = Field(default=5, ge=1, le=20)


class PassagesEach(Message):
    each: tuple[Passages, ...]


class ReadDraft(Message):
    start: int = Field(default=0, ge=0, le=10**9, description="the position of the first passage")
    count: int = Field(default=6, ge=1, le=200)


class ReadDocument(ReadDraft):
    document: str


def passage_id(passage: Passage) -> str:
    return f"p{passage.pk}"


def _search(arguments: Search, access: Access) -> Passages:
    versions = _versions(arguments.document, access.grant)
    hits = search(arguments.query, versions=versions, top=arguments.top)
    return Passages(passages=tuple(view_of(hit.passage, hit.score) for hit in hits))


def _search_each(arguments: SearchEach, access: Access) -> PassagesEach:
    versions = [version for version in access.grant.sources if version not in access.grant.policies]
    found = []
    for query in arguments.queries:
        access.check()
        hits = search(query[:1_000], versions=versions, top=arguments.top)
        found.append(Passages(passages=tuple(view_of(hit.passage, hit.score) for hit in hits)))
    return PassagesEach(each=tuple(found))


def _read(versions: Sequence[UUID], arguments: ReadDraft) -> Passages:
    passages = Passage.objects.filter(version__in=versions, position__gte=arguments.start)
    ordered = passages.select_related("version__document").order_by("position", "pk")
    return Passages(passages=tuple(view_of(passage) for passage in ordered[: arguments.count]))


def _versions(document: str | None, grant: Grant) -> Sequence[UUID]:
    if not document:
        return grant.sources
    named = DocumentVersion.objects.filter(pk__in=grant.sources, document__name=document)
    if versions := list(named.values_list("pk", flat=True)):
        return versions
    raise Denied(f"No document that this node may read is named {document[:100]!r}.")


def view_of(passage: Passage, score: float = 0) -> PassageView:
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
    limited_by=("collections",),
    summary=lambda arguments: arguments.query,
)
READ_DOCUMENT = Tool(
    name="read_document",
    description="Read a document's passages in order, for instance those around a search hit.",
    arguments=ReadDocument,
    answer=Passages,
    run=lambda arguments, access: _read(_versions(arguments.document, access.grant), arguments),
    limited_by=("collections",),
    summary=lambda arguments: f"{arguments.document}, from passage {arguments.start}",
)
SEARCH_EACH = Tool(
    name="search_each",
    description="Search once for each of several statements, leaving out the policies.",
    arguments=SearchEach,
    answer=PassagesEach,
    run=_search_each,
    limited_by=("collections",),
    summary=lambda arguments: f"{len(arguments.queries)} statement" + "s" * (len(arguments.queries) != 1),
    timeout=600,
)
READ_DRAFT = Tool(
    name="read_draft",
    description="Read the draft that is to be checked. It is no source, and cannot be cited.",
    arguments=ReadDraft,
    answer=Passages,
    run=lambda arguments, access: _read(access.grant.drafts, arguments),
    limited_by=("collections",),
    summary=lambda arguments: f"from passage {arguments.start}",
)
