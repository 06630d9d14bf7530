"""Keep the Library: its collections, and what people say of a document."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from audit.log import Entry
from knowledge.access import check_manages_collection, open_collections
from knowledge.documents import current_versions, note_change
from knowledge.models import Collection, Document, DocumentVersion, Table
from knowledge.tables.queries import Value
from knowledge.tables.quoting import quoted
from knowledge.tables.sql import QueryError, catalog, run_queries
from tenants.events import record
from tenants.models import Member
from tenants.refusal import Refusal

FIRST_ROWS = 10


@dataclass(frozen=True)
class FirstRows:
    rows: tuple[tuple[Value, ...], ...] = ()
    problem: str = ""


def listed_collections(member: Member) -> QuerySet[Collection]:
    """Those that the member may open, by name, each with its `document_count`."""
    in_use = Count("documents", filter=Q(documents__state=Document.State.ACTIVE))
    collections = open_collections(member).annotate(document_count=in_use)
    return collections.select_related("owner__user").order_by("name", "pk")


def sources_in(
    collections: Iterable[Collection], *, besides: Iterable[DocumentVersion]
) -> list[DocumentVersion]:
    """What a new task gets. Of equal files it gets the first, so that no table counts twice."""
    seen = {version.digest for version in besides}
    sources = []
    for version in current_versions([collection.pk for collection in collections]).order_by("created_at"):
        if not version.digest or version.digest not in seen:
            seen.add(version.digest)
            sources.append(version)
    return sources


def duplicates_of(versions: Iterable[DocumentVersion], member: Member) -> dict[UUID, list[Document]]:
    """For each version, the other documents in use with the same bytes, where the member may look."""
    versions = list(versions)
    same = current_versions(open_collections(member).values_list("pk", flat=True))
    holders = defaultdict(list)
    for twin in same.filter(digest__in={version.digest for version in versions} - {""}):
        holders[twin.digest].append(twin.document)
    return {
        version.pk: [other for other in holders[version.digest] if other.pk != version.document_id]
        for version in versions
    }


def first_rows(version: DocumentVersion, tables: Sequence[Table]) -> list[tuple[Table, FirstRows]]:
    """Through SQL, so that they are just what an agent's query would get."""
    names = {table.pk: name for name, table in catalog([version.pk]).items()}
    queries = [f"SELECT * FROM {quoted(names[table.pk])} LIMIT {FIRST_ROWS}" for table in tables]
    return [
        (table, FirstRows(problem=str(result)) if isinstance(result, QueryError) else FirstRows(result.rows))
        for table, result in zip(tables, run_queries(queries, versions=[version.pk]), strict=True)
    ]


@transaction.atomic
def describe_document(*, document: Document, date: date | None, standing: str, actor: Member) -> None:
    """Citations show both, in finished reports too."""
    document.date, document.standing = date, standing
    document.save(update_fields=["date", "standing"])
    note_change(document.collection_id)
    data = {"date": date, "standing": standing}
    inputs = [str(document.pk)]
    record(
        Entry(type="document_described", summary=standing, agent=actor.user.email, inputs=inputs, data=data)
    )


@transaction.atomic
def remove_collection(*, collection: Collection, actor: Member) -> None:
    """Its row stays, outside the Library, for the tasks that still name its purged documents."""
    check_manages_collection(actor, collection)
    note_change(collection.pk)  # this also locks it against an upload
    if collection.documents.exclude(state=Document.State.PURGED).exists():
        raise Refusal(_("Purge the collection’s documents first, the archived ones too."))
    Collection.objects.filter(pk=collection.pk).update(in_library=False)
    record(Entry(type="collection_removed", summary="", agent=actor.user.email, inputs=[str(collection.pk)]))
