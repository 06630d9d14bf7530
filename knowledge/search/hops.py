"""The second hop: from a good passage to those about the things that it names."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from knowledge.models import Passage
from knowledge.search.bm25 import Matches, rarity
from knowledge.search.index import Index, Places, Scores
from knowledge.search.postings import pairs, title_opening, titled
from knowledge.search.words import terms

TITLE_WEIGHT = 0.8
NAME_WEIGHT = 0.2
REMAINDER_WEIGHT = 1.5

_NAME = re.compile(r"\b[A-Z][\w'-]+(?: (?:of |the )?[A-Z][\w'-]+)*")
_FOLLOWED_CHARACTERS = 2_000
_COMMON = 500  # a name in more passages than this leads nowhere in particular


def leads(
    index: Index, passage: Passage, *, asked: Sequence[str], matches: Matches, best: float
) -> tuple[Places, Scores]:
    """The places that the passage points to, and how strongly, from 0 to 1.

    It points to passages whose title it names. It also points to those that share a rare name with it, above
    all if they match the part of the query that it leaves unanswered, measured against the `best` score.
    """
    text = passage.text[:_FOLLOWED_CHARACTERS]
    words, heading = terms(text), terms(passage.heading)
    titles = list(_titles(index, words, besides=heading))
    names = list(_names(index, f"{passage.heading}\n{text}", set(asked)))
    places = _places(titles + names)
    remainder = matches.scores_at(places, sorted(set(asked).difference(words, heading))) / best
    by_name = _strongest(names, places) * (NAME_WEIGHT + REMAINDER_WEIGHT * remainder)
    return places, np.minimum(TITLE_WEIGHT * _strongest(titles, places) + by_name, 1)


def named_titles(index: Index, words: Sequence[str]) -> tuple[Places, Scores]:
    """The places whose heading or document the words name, and how surely, from 0 to 1."""
    titles = list(_titles(index, words, besides=()))
    places = _places(titles)
    return places, _strongest(titles, places)


def _titles(index: Index, words: Sequence[str], *, besides: Sequence[str]) -> Iterator[tuple[Places, float]]:
    phrases = {titled(phrase): phrase for phrase in _title_openings(index, words)}
    phrases.pop(titled(besides), None)
    found = [(pairs(phrases[title]) or phrases[title], places) for title, places, _ in index.find([*phrases])]
    mentions = index.frequencies([part for parts, _places in found for part in parts])
    for parts, places in found:
        if len(places) <= _COMMON:
            # "Time" is usually just a word, and "Introduction" heads many documents.
            rare = rarity(max(min(mentions[part] for part in parts), 1), len(index)) / rarity(1, len(index))
            yield places, rare / _stretch_count(index, places) ** 0.5


def _title_openings(index: Index, words: Sequence[str]) -> Iterator[Sequence[str]]:
    """Each run of the words that some title begins with."""
    runs = [(start, start + 1) for start in range(len(words))]
    while runs:
        features = [title_opening(words[start:end]) for start, end in runs]
        frequencies = index.frequencies(list(set(features)))
        runs = [run for run, feature in zip(runs, features, strict=True) if frequencies[feature]]
        yield from (words[start:end] for start, end in runs)
        runs = [(start, end + 1) for start, end in runs if end < len(words)]


def _names(index: Index, text: str, asked: set[str]) -> Iterator[tuple[Places, float]]:
    names = [name for name in map(terms, set(_NAME.findall(text))) if not asked.issuperset(name)]
    mentions = index.frequencies([part for name in names for part in pairs(name) or name])
    total = len(index.stretch_lengths)
    for _part, places, _counts in index.find([part for part in mentions if 1 < mentions[part] <= _COMMON]):
        if (found := _stretch_count(index, places)) > 1:
            yield places, (rarity(found, total) / rarity(2, total)) ** 2


def _stretch_count(index: Index, places: Places) -> int:
    return len(set(index.stretches[places].tolist()))


def _places(pointers: list[tuple[Places, float]]) -> Places:
    return np.array(sorted({place for places, _ in pointers for place in places.tolist()}), np.int64)


def _strongest(pointers: list[tuple[Places, float]], places: Places) -> Scores:
    strengths = np.zeros(len(places))
    for targets, strength in sorted(pointers, key=lambda pointer: pointer[1]):
        strengths[places.searchsorted(targets)] = strength
    return strengths
