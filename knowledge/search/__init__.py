"""Find the passages that answer a query. `docs/reference/search.md` explains the method."""

from knowledge.search.choice import Hit
from knowledge.search.meaning import embed_pending
from knowledge.search.ranking import search

__all__ = ["Hit", "embed_pending", "search"]
