"""The stored form of the index.

A posting is one 64-bit number: 36 bits of a term's hash, 24 of a passage's place, and 4 of the term's count
there. So sorting any segments' postings together makes an inverted index of just those segments.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from knowledge.models import Passage
from knowledge.search.words import terms

COUNT_BITS, PLACE_BITS = 4, 24
MAX_COUNT, MAX_PLACE = 2**COUNT_BITS - 1, 2**PLACE_BITS - 1
TERM_SHIFT = COUNT_BITS + PLACE_BITS
NUMBER = np.dtype("<u8")


def term_key(term: str) -> int:
    """The lowest posting that the term can have."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest()) >> TERM_SHIFT << TERM_SHIFT


def pack_postings(passages: Sequence[Passage], *, document: str) -> bytes:
    postings = [
        term_key(term) | place << COUNT_BITS | min(count, MAX_COUNT)
        for place, passage in enumerate(passages)
        for term, count in Counter(terms(f"{document}\n{passage.heading}\n{passage.text}")).items()
    ]
    return np.array(postings, NUMBER).tobytes()


def pack_ids(passages: Sequence[Passage]) -> bytes:
    return np.array([passage.pk for passage in passages], NUMBER).tobytes()
