"""Read a task's documents. It happens under the Planner's lease, so it recovers as any attempt does."""

from collections.abc import Sequence
from contextlib import suppress

from django.db.models.functions import Now

from agents.failures import Failure
from agents.protocol import Heading
from audit.log import Entry
from graphs.assignments import readable_sources
from graphs.journal import FencedJournal
from graphs.leases import Lease
from graphs.models import Source
from knowledge.background import embed_briefly
from knowledge.ingest import read_version
from knowledge.models import DocumentVersion, Passage
from knowledge.search.embedders import EmbeddingFailed, configured_embedder

GUIDANCE_LENGTH = 600
MOST_SECTIONS = 30
EMBEDDING_SECONDS = 60  # the longest that a task waits for vectors


class NothingToRead(Failure):
    """No remedy helps: the analyst must bring other files."""


def read_sources(lease: Lease, journal: FencedJournal) -> list[Heading]:
    """Read what is not yet read, and return the template's sections, if there is a template."""
    versions = DocumentVersion.objects.filter(pk__in=lease.sources).select_related("document").in_bulk()
    sources, outline = [], []
    for version_id, use in lease.sources.items():
        version = versions[version_id]
        if version.unfinished:
            version = read_version(version_id, check=journal.check)
            kind = "source_unread" if version.problem else "source_read"
            journal.emit(Entry(type=kind, summary=_describe(version), inputs=[str(version_id)]))
        if use == Source.Use.TEMPLATE:
            outline = _template_outline(version)
        elif use == Source.Use.DRAFT:
            if not Passage.objects.filter(version=version).exists():
                raise NothingToRead(f"The draft cannot be read. {_describe(version)}")
        else:
            sources.append(version)
    if not lease.task.web and all(version.problem for version in sources):
        raise NothingToRead(f"No document could be read. {' '.join(map(_describe, sources[:5]))}")
    _embed(lease, journal)
    return outline


def _embed(lease: Lease, journal: FencedJournal) -> None:
    """What takes too long, or fails, is left to the background. Until then it is searched by its words."""
    embedder = configured_embedder()
    if embedder is None:
        return
    ready = DocumentVersion.objects.filter(
        pk__in=readable_sources(lease), status=DocumentVersion.Status.READY
    )
    waiting = ready.exclude(embedded_with=embedder.model)
    # The Library's documents are being seen to already, and may be many.
    own = list(waiting.filter(due_at=None).values_list("pk", flat=True))
    with suppress(EmbeddingFailed):
        if embed_briefly(own, seconds=EMBEDDING_SECONDS, stopping=lease.lost):
            waiting.filter(pk__in=own).update(embedded_with=embedder.model)
    journal.check()
    waiting.filter(due_at=None).update(due_at=Now())


def _template_outline(template: DocumentVersion) -> list[Heading]:
    outline = sections_of(list(Passage.objects.filter(version=template).order_by("position")))
    if not outline:
        cause = template.problem or "It has no headings to use as sections."
        raise NothingToRead(f"The template {template.document.name} cannot be used. {cause}")
    if len(outline) > MOST_SECTIONS:
        raise NothingToRead(f"The template has more than the limit of {MOST_SECTIONS} top headings.")
    return outline


def sections_of(passages: Sequence[Passage]) -> list[Heading]:
    """The top headings with the text under each. A lone heading above all others is the title."""
    paths = [(passage.heading.split(" > "), passage.text) for passage in passages if passage.heading]
    titled = len({path[0] for path, _ in paths}) == 1 and any(len(path) > 1 for path, _ in paths)
    guidance: dict[str, list[str]] = {}
    for path, text in paths:
        if section := path[titled : titled + 1]:
            lines = guidance.setdefault(section[0].strip(), [])
            lines += [line for line in text.splitlines() if line not in path[: titled + 1]]
    return [
        Heading(title=title, intent=" ".join(lines)[:GUIDANCE_LENGTH]) for title, lines in guidance.items()
    ]


def _describe(version: DocumentVersion) -> str:
    return f"{version.document.name}: {version.problem}" if version.problem else version.document.name
