"""Follow claims' grounds into newer versions of their documents, and find what those versions add."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from uuid import UUID

from agents.scripts.text import is_script
from agents.verifier import Evidence
from agents.verifier.scripts import rerun
from graphs.claims.ledger import evidence_of
from graphs.models import Claim
from knowledge.models import DocumentVersion, Passage, Table
from knowledge.search import search
from knowledge.tables.sql import QueryError, catalog, run_over

# A new passage matters to a node if one of the node's own searches now ranks it this high.
TOP_HITS = 5
SHARE_OF_BEST = 0.5


class Renewal:
    """`sources` are the versions to be read from now on, at most one of each document."""

    def __init__(self, sources: Collection[UUID]) -> None:
        self._sources = list(sources)

    def own_grounds(self, claims: Sequence[Claim]) -> dict[UUID, list[Evidence] | None]:
        """Each claim's evidence, without its premises', as it stands in the sources. None if it changed.

        The claims come with their citations and their premises' citations fetched.
        """
        own = {claim.pk: _own_evidence(claim) for claim in claims}
        old = [item for items in own.values() for item in items if item.version_id not in self._sources]
        if not old:
            return dict(own)
        successors = self._successors({item.version_id for item in old})
        passages = _same_passages(old, successors)
        queried = {c.pk for c in claims if not c.premises.all() and not any(e.quote for e in own[c.pk])}
        results = self._results([item for pk in queried for item in own[pk] if item in old], successors)

        def renew(item: Evidence, *, by_query: bool) -> Evidence | None:
            if item.version_id in self._sources:
                return item
            if not (version := successors.get(item.version_id)):
                return None
            if item.passage_id:
                if not (found := passages.get(item.passage_id)):
                    return None
                return replace(item, version_id=version, passage_id=found.pk, locator=found.locator)
            # What is left is a query, or a formula, which stands or falls with the figures in it.
            same = not by_query or results.get(item.query) == item.result
            return replace(item, version_id=version) if same else None

        renewed = {pk: [renew(item, by_query=pk in queried) for item in items] for pk, items in own.items()}
        return {pk: list(filter(None, items)) if all(items) else None for pk, items in renewed.items()}

    def adds_passages(self, new: Collection[UUID], *, queries: Iterable[str], cited: Collection[int]) -> bool:
        """Whether the `new` versions hold words that their forerunners lack, and that the queries find."""
        known = set(Passage.objects.filter(version__in=_forerunners(new)).values_list("text", flat=True))
        for query in queries:
            hits = search(query, versions=self._sources, top=TOP_HITS)
            for hit in hits:
                fresh = hit.passage.version_id in new and hit.passage.text not in known
                if fresh and hit.passage.pk not in cited and hit.score >= SHARE_OF_BEST * hits[0].score:
                    return True
        return False

    def adds_tables(self, new: Collection[UUID], *, cited: Collection[UUID]) -> bool:
        """Whether they bring a first table of a document, or change the tables of a `cited` version."""
        before = Table.objects.filter(version__in=_forerunners(new))
        changed = Table.objects.filter(version__in=new).exclude(digest__in=before.values("digest"))
        if cited:
            uncited = before.exclude(version__document__versions__in=cited)
            changed = changed.exclude(version__document__in=uncited.values("version__document"))
        return changed.exists()

    @cached_property
    def _by_document(self) -> dict[UUID, UUID]:
        return dict(DocumentVersion.objects.filter(pk__in=self._sources).values_list("document", "pk"))

    def _successors(self, versions: Collection[UUID]) -> dict[UUID, UUID]:
        documents = DocumentVersion.objects.filter(pk__in=versions).values_list("pk", "document")
        return {
            pk: self._by_document[document] for pk, document in documents if document in self._by_document
        }

    def _results(self, items: Sequence[Evidence], successors: Mapping[UUID, UUID]) -> dict[str, object]:
        """What each query gives now. One whose tables are all as they were is not run."""
        digests: dict[UUID, list[str]] = {}
        tables = Table.objects.filter(version__in=[*successors, *successors.values()]).order_by("position")
        for version, digest in tables.values_list("version", "digest"):
            digests.setdefault(version, []).append(digest)
        results: dict[str, object] = {item.query: item.result for item in items}
        changed = {
            item.query
            for item in items
            if digests.get(item.version_id) != digests.get(successors.get(item.version_id, item.version_id))
        }
        current = catalog(self._sources) if changed else {}
        again = {query: rerun(query, current) for query in changed if is_script(query)}
        selects = sorted(changed - again.keys())
        again |= zip(selects, run_over(current, selects) if selects else [], strict=True)
        for query, result in again.items():
            shown = {"columns", "rows"}
            results[query] = (
                None if isinstance(result, QueryError) else result.model_dump(mode="json", include=shown)
            )
        return results


def _own_evidence(claim: Claim) -> list[Evidence]:
    carried = {evidence_of(c).ground() for premise in claim.premises.all() for c in premise.citations.all()}
    return [item for item in map(evidence_of, claim.citations.all()) if item.ground() not in carried]


def _same_passages(items: Sequence[Evidence], successors: Mapping[UUID, UUID]) -> dict[int, Passage]:
    """By an old passage's id, the one with the same heading and words in the newer version."""
    old = Passage.objects.filter(pk__in=[item.passage_id for item in items if item.passage_id])
    newer = Passage.objects.filter(version__in=successors.values(), text__in=old.values("text"))
    places = {(each.version_id, each.heading, each.text): each for each in newer.order_by("-position")}
    wanted = {each.pk: (successors.get(each.version_id), each.heading, each.text) for each in old}
    return {pk: places[place] for pk, place in wanted.items() if place in places}


def _forerunners(versions: Collection[UUID]) -> list[UUID]:
    """The other versions of the same documents."""
    others = DocumentVersion.objects.filter(document__versions__in=versions).exclude(pk__in=versions)
    return list(others.values_list("pk", flat=True))
