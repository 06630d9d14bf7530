"""The inverted index of a set of versions, merged from their stored segments and kept for the next search.

A ready version never changes, so a merged index goes stale only when another of its versions becomes ready,
or when a document is purged.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar
from uuid import UUID

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from knowledge.models import Document, DocumentVersion, Segment
from knowledge.search.postings import COUNT_BITS, HASH_SHIFT, MAX_COUNT, MAX_PLACE, NUMBER, lowest_posting
from tenants.refusal import Refusal
from tenants.scope import current_tenant_id

STRETCH_PASSAGES = 16
_KEPT_INDEXES, _KEPT_BYTES = 16, 500_000_000

Places = NDArray[np.int64]
Scores = NDArray[np.float64]
Item = TypeVar("Item")


@dataclass
class Vectors:
    """One model's vectors by place. `knowledge.search.meaning` fills them in as they are stored."""

    matrix: NDArray[np.float32]
    present: NDArray[np.bool_]
    missing: set[int]  # segments
    stored: int = 0  # how many embeddings the tenant had at the last look


@dataclass(frozen=True)
class Index:
    """A place is a passage's number here. A stretch is a run of neighbouring passages in one document."""

    postings: NDArray[np.uint64]
    passage_ids: Places
    lengths: Scores  # relative to the average, as are the stretches'
    stretch_lengths: Scores
    documents: Places
    stretches: Places
    segments: dict[int, slice]  # each segment's places
    unfinished: list[UUID]
    vectors: dict[str, Vectors] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.passage_ids)

    def find(self, features: Sequence[str]) -> Iterator[tuple[str, Places, Scores]]:
        """Each feature that occurs, with its places in order and its count at each."""
        for feature, postings in zip(features, self._runs(features), strict=True):
            if len(postings):
                yield feature, *_unpack(postings)

    def frequencies(self, features: Sequence[str]) -> dict[str, int]:
        """How many passages have each feature."""
        return dict(zip(features, map(len, self._runs(features)), strict=True))

    def _runs(self, features: Sequence[str]) -> list[NDArray[np.uint64]]:
        lowest = np.array([lowest_posting(feature) for feature in features], NUMBER)
        starts = self.postings.searchsorted(lowest).tolist()
        ends = self.postings.searchsorted(lowest | np.uint64(2**HASH_SHIFT - 1), side="right").tolist()
        return [self.postings[start:end] for start, end in zip(starts, ends, strict=True)]

    @property
    def size(self) -> int:
        return self.postings.nbytes + sum(vectors.matrix.nbytes for vectors in list(self.vectors.values()))


_kept: OrderedDict[tuple[UUID, frozenset[int]], Index] = OrderedDict()
_purges: dict[UUID, int] = {}  # how many of each tenant's documents were purged when this process last looked
_keeping = threading.Lock()
# Agents that start together would otherwise each merge the same index.
_merging = threading.Lock()


def index_of(versions: Sequence[UUID]) -> Index:
    key = current_tenant_id(), frozenset(version.int for version in versions)
    # Another process may have purged one.
    if (purges := Document.objects.filter(purged_at__isnull=False).count()) != _purges.get(key[0], 0):
        forget_indexes()
        _purges[key[0]] = purges
    index = _kept.get(key)
    if index is None or _has_new_versions(index):
        with _merging:
            index = _kept.get(key)
            if index is None or _has_new_versions(index):
                index = _merge(list(set(versions)))
            _keep(key, index)
    else:
        _keep(key, index)
    return index


def forget_indexes() -> None:
    """Let go of the tenant's indexes and their vectors."""
    with _merging, _keeping:
        for key in [key for key in _kept if key[0] == current_tenant_id()]:
            del _kept[key]


def batches(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    """Runs that are short enough to be a query's parameters."""
    return (items[start : start + size] for start in range(0, len(items), size))


def _keep(key: tuple[UUID, frozenset[int]], index: Index) -> None:
    with _keeping:
        _kept[key] = index
        _kept.move_to_end(key)
        while len(_kept) > 1 and (
            len(_kept) > _KEPT_INDEXES or sum(kept.size for kept in _kept.values()) > _KEPT_BYTES
        ):
            _kept.popitem(last=False)


def _has_new_versions(index: Index) -> bool:
    return any(
        DocumentVersion.objects.filter(pk__in=batch, status=DocumentVersion.Status.READY).exists()
        for batch in batches(index.unfinished)
    )


def _merge(versions: Sequence[UUID]) -> Index:
    ready, unfinished = _sort_out(versions)
    merged = bytearray()
    ids: list[int] = []
    documents: list[int] = []
    positions: list[int] = []
    lengths = [np.zeros(0)]
    segments: dict[int, slice] = {}
    for document, start, segment, packed_ids, packed_postings in _segments(ready):
        first, postings = len(ids), np.frombuffer(packed_postings, NUMBER)
        ids += np.frombuffer(packed_ids, NUMBER).tolist()
        if len(ids) > MAX_PLACE:
            raise Refusal(_("One search covers at most %(limit)s passages.") % {"limit": f"{MAX_PLACE:,}"})
        count = len(ids) - first
        segments[segment] = slice(first, len(ids))
        documents += [document] * count
        positions += range(start, start + count)
        lengths.append(np.bincount(*_unpack(postings), minlength=count).astype(np.float64))
        merged += (postings + np.uint64(first << COUNT_BITS)).astype(NUMBER).tobytes()
    postings = np.frombuffer(merged, NUMBER)
    postings.sort()
    stretches = np.cumsum(np.array(positions, np.int64) % STRETCH_PASSAGES == 0) - 1
    return Index(
        postings=postings,
        passage_ids=np.array(ids, np.int64),
        lengths=_relative(np.concatenate(lengths)),
        stretch_lengths=_relative(np.bincount(stretches, np.concatenate(lengths)).astype(np.float64)),
        documents=np.array(documents, np.int64),
        stretches=stretches,
        segments=segments,
        unfinished=unfinished,
    )


def _sort_out(versions: Sequence[UUID]) -> tuple[list[UUID], list[UUID]]:
    """The ready versions, and those that may yet become so."""
    fields = "document__name", "digest", "pk", "status"
    # Places break ties, so their order must not depend on a database's collation or on chance.
    rows = sorted(
        row
        for batch in batches(versions)
        for row in DocumentVersion.objects.filter(pk__in=batch).values_list(*fields)
    )
    ready = [pk for *_order, pk, status in rows if status == DocumentVersion.Status.READY]
    settled = {*ready, *(pk for *_order, pk, status in rows if status == DocumentVersion.Status.UNREAD)}
    return ready, [version for version in versions if version not in settled]


def _segments(versions: list[UUID]) -> Iterator[tuple[int, int, int, bytes, bytes]]:
    numbers = {version: number for number, version in enumerate(versions)}
    for batch in batches(versions, 200):
        rows = Segment.objects.filter(version__in=batch).values_list(
            "version", "start", "pk", "passage_ids", "postings"
        )
        yield from sorted(
            (numbers[version], start, segment, bytes(ids), bytes(postings))
            for version, start, segment, ids, postings in rows
        )


def _relative(lengths: Scores) -> Scores:
    return lengths * len(lengths) / max(float(lengths.sum()), 1)


def _unpack(postings: NDArray[np.uint64]) -> tuple[Places, Scores]:
    places = postings >> np.uint64(COUNT_BITS) & np.uint64(MAX_PLACE)
    return places.astype(np.int64), (postings & np.uint64(MAX_COUNT)).astype(np.float64)
