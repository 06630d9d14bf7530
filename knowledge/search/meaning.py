"""Search by meaning: store passages' vectors, and compare a query with those stored so far."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from knowledge.models import DocumentVersion, Embedding, Passage, Segment
from knowledge.search.embedders import Embedder, EmbeddingFailed, configured_embedder
from knowledge.search.index import Index, Scores, Vectors, batches
from knowledge.search.postings import NUMBER

_STORED = np.dtype("<f2")
_STEP_PASSAGES = 64

_loading = threading.Lock()
logger = logging.getLogger(__name__)


def embed_pending(*, versions: Sequence[UUID] | None = None, check: Callable[[], None] = lambda: None) -> int:
    """Embed the ready passages that lack vectors, in these versions or the whole tenant, and count them.

    Each step commits, so a stopped run loses little. `check` may raise to stop; a failing model raises
    `EmbeddingFailed`. With no model set, nothing happens.
    """
    embedder, count = configured_embedder(), 0
    if embedder is None:
        return 0
    for step in _steps(_pending(embedder), versions):
        check()
        count += _embed_segments(embedder, step)
    return count


def closeness(index: Index, query: str) -> Scores | None:
    """By place, the cosine with the query, or NaN where there is no vector yet. None if there are none."""
    embedder = configured_embedder()
    vectors = _stored_vectors(index, embedder.model) if embedder else None
    if embedder is None or vectors is None or not vectors.present.any():
        return None
    try:
        [asked] = embedder.embed([query])
        if len(asked) != vectors.matrix.shape[1]:
            raise embedder.failure(_("Its vectors are not the size of those stored under its name."))
    except EmbeddingFailed as failure:
        logger.warning("Searching by words alone. %s", failure)
        return None
    present = vectors.present.copy()
    return np.where(present, vectors.matrix @ asked, np.nan).astype(np.float64)


def _pending(embedder: Embedder) -> QuerySet[Segment]:
    ready = Segment.objects.filter(version__status=DocumentVersion.Status.READY)
    return ready.exclude(embeddings__model=embedder.model).order_by("pk")


def _steps(pending: QuerySet[Segment], versions: Sequence[UUID] | None) -> Iterator[list[int]]:
    """Small segments go together, because a model is quicker on many texts at once."""
    parts = (
        [pending] if versions is None else [pending.filter(version__in=part) for part in batches(versions)]
    )
    step: list[int] = []
    passages = 0
    for segment, ids in [row for part in parts for row in part.values_list("pk", "passage_ids")]:
        step.append(segment)
        passages += len(ids) // NUMBER.itemsize
        if passages >= _STEP_PASSAGES:
            yield step
            step, passages = [], 0
    if step:
        yield step


def _embed_segments(embedder: Embedder, segments: list[int]) -> int:
    # Another worker may have been here first.
    rows = _pending(embedder).filter(pk__in=segments).values_list("pk", "passage_ids")
    members = {segment: np.frombuffer(ids, NUMBER).tolist() for segment, ids in rows}
    passages = Passage.objects.in_bulk([passage for ids in members.values() for passage in ids])
    if not passages:
        return 0
    texts = [f"{passage.heading}\n{passage.text}".strip() or "-" for passage in passages.values()]
    vectors = dict(zip(passages, embedder.embed(texts).astype(_STORED), strict=True))
    with transaction.atomic():
        # A document may have been deleted while the model worked.
        whole = [segment for segment, ids in members.items() if all(map(vectors.__contains__, ids))]
        remaining = Segment.objects.select_for_update(no_key=True).filter(pk__in=whole).order_by("pk")
        embeddings = [
            Embedding(
                segment_id=segment,
                model=embedder.model,
                vectors=b"".join(vectors[passage].tobytes() for passage in members[segment]),
            )
            for segment in remaining.values_list("pk", flat=True)
        ]
        Embedding.objects.bulk_create(embeddings, ignore_conflicts=True)
    return len(passages)


def _stored_vectors(index: Index, model: str) -> Vectors:
    with _loading:
        if model not in index.vectors:
            nothing = np.zeros((len(index), 0), np.float32)
            index.vectors[model] = Vectors(nothing, np.zeros(len(index), bool), set(index.segments))
        vectors, embeddings = index.vectors[model], Embedding.objects.filter(model=model)
        if vectors.missing and (stored := embeddings.count()) != vectors.stored:
            new = vectors.missing.intersection(embeddings.values_list("segment", flat=True))
            for batch in batches(sorted(new), 100):
                for segment, packed in embeddings.filter(segment__in=batch).values_list("segment", "vectors"):
                    _fill(vectors, index.segments[segment], bytes(packed))
            vectors.missing -= new
            vectors.stored = stored
        return vectors


def _fill(vectors: Vectors, places: slice, packed: bytes) -> None:
    rows = np.frombuffer(packed, _STORED).reshape(places.stop - places.start, -1)
    if not vectors.matrix.shape[1]:
        vectors.matrix = np.zeros((len(vectors.present), rows.shape[1]), np.float32)
    if rows.shape[1] == vectors.matrix.shape[1]:
        vectors.matrix[places], vectors.present[places] = rows, True
