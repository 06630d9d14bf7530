"""What is indexed for a passage, and its stored form.

A posting is one 64-bit number: 36 bits of a feature's hash, 24 of a passage's place, and 4 of the feature's
count there. So sorting any segments' postings together makes an inverted index of just those segments.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np

from knowledge.models import Passage
from knowledge.search.words import terms

NUMBER = np.dtype("<u8")
COUNT_BITS, PLACE_BITS = 4, 24
MAX_COUNT, MAX_PLACE = 2**COUNT_BITS - 1, 2**PLACE_BITS - 1
HASH_SHIFT = COUNT_BITS + PLACE_BITS

_TITLE_TERMS = 8
_HEADING_TERMS = 60  # a paragraph styled as a heading would otherwise be indexed again for every passage
_QUALIFIER = re.compile(r"[(（][^(（)）]*[)）]")


def pairs(words: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(words)]


def in_heading(term: str) -> str:
    """The feature of passages whose heading or document's name holds the term."""
    return f"#{term}"


def titled(words: Sequence[str]) -> str:
    """The feature of passages whose heading or document's name is just these terms."""
    return "=" + " ".join(words)


def title_opening(words: Sequence[str]) -> str:
    """The feature of passages with a title that begins so. It tells a search whether to read on."""
    return "^" + " ".join(words)


def lowest_posting(feature: str) -> int:
    digest = hashlib.blake2b(feature.encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> HASH_SHIFT << HASH_SHIFT


def pack_postings(passages: Sequence[Passage], *, document: str) -> bytes:
    headings = {passage.heading for passage in passages}
    contexts = {heading: _context(heading, PurePosixPath(document)) for heading in headings}
    postings = []
    for place, passage in enumerate(passages):
        words = terms(passage.text)
        counts = Counter([*words, *pairs(words), *contexts[passage.heading]])
        postings += [
            lowest_posting(feature) | place << COUNT_BITS | min(count, MAX_COUNT)
            for feature, count in counts.items()
        ]
    return np.array(postings, NUMBER).tobytes()


def pack_ids(passages: Sequence[Passage]) -> bytes:
    return np.array([passage.pk for passage in passages], NUMBER).tobytes()


def _context(heading: str, document: PurePosixPath) -> list[str]:
    words = terms(f"{document.parent} {document.stem}") + terms(heading)[-_HEADING_TERMS:]
    # Text names "Mercury (planet)" as "Mercury".
    titles = [terms(_QUALIFIER.sub("", title)) for title in (document.stem, *heading.split(" > "))]
    marks = {in_heading(word) for word in words}
    for title in titles:
        if 0 < len(title) <= _TITLE_TERMS:
            marks |= {titled(title), *(title_opening(title[: end + 1]) for end in range(len(title)))}
    return [*words, *pairs(words), *sorted(marks)]
