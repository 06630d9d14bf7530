"""Fetch passages within the steps that are left: by search, or document by document."""

from collections.abc import Sequence

from agents.desk import Desk
from agents.tools.passages import READ_DOCUMENT, SEARCH, PassageView, ReadDocument, Search
from agents.tools.sources import SourceInfo

HITS = 30
FEW_DOCUMENTS, FEW_PASSAGES = 12, 60
SPARE_STEPS = 2  # for reading the node's inputs


def are_few(documents: Sequence[SourceInfo]) -> bool:
    """Whether they can be read whole. Their reader then expects plain facts too, and not only the best."""
    return len(documents) <= FEW_DOCUMENTS and sum(one.passages for one in documents) <= FEW_PASSAGES


def search(desk: Desk, queries: Sequence[str], top: int = HITS) -> list[PassageView]:
    """The hits of as many queries as there are steps for, each passage once."""
    found: dict[str, PassageView] = {}
    for query in [query for query in queries if query.strip()][: desk.steps_left]:
        for passage in desk.use(SEARCH, Search(query=query[:1000], top=top)).passages:
            found.setdefault(passage.id, passage)
    return list(found.values())


def read(desk: Desk, names: Sequence[str], count: int = 40) -> list[PassageView]:
    """The first passages of each document."""
    return [
        passage
        for name in names[: max(desk.steps_left - SPARE_STEPS, 0)]
        for passage in desk.use(READ_DOCUMENT, ReadDocument(document=name, count=count)).passages
    ]
