"""The second hop: from a good passage to those about the things that it names."""

import re
from collections.abc import Sequence

import numpy as np

from knowledge.models import Passage
from knowledge.search.bm25 import rarity
from knowledge.search.index import Index, Places, Scores
from knowledge.search.postings import MAX_TITLE_TERMS, pairs, titled
from knowledge.search.words import terms

TITLE_WEIGHT = 0.8
NAME_WEIGHT = 0.2
REMAINDER_WEIGHT = 1.5

_NAME = re.compile(r"\b[A-Z][\w'-]+(?: (?:of |the )?[A-Z][\w'-]+)*")
_FOLLOWED_CHARACTERS = 2_000
_COMMON = 1_000  # a name in more passages than this leads nowhere in particular


def leads(index: Index, passage: Passage, *, asked: Sequence[str], remainder: Scores) -> Scores:
    """By place, from 0 to 1, how strongly the passage points there.

    It points to passages whose title it names. It also points to those that share a rare name with it, above
    all if they score on `remainder`, the part of the query that the passage itself leaves unanswered.
    """
    text = passage.text[:_FOLLOWED_CHARACTERS]
    titles = named_titles(index, terms(text), besides=terms(passage.heading))
    names = _shared_names(index, f"{passage.heading}\n{text}", set(asked))
    return np.minimum(TITLE_WEIGHT * titles + names * (NAME_WEIGHT + REMAINDER_WEIGHT * remainder), 1)


def named_titles(index: Index, words: Sequence[str], *, besides: Sequence[str] = ()) -> Scores:
    """By place, from 0 to 1, how surely the words name a passage's heading or document."""
    phrases = {
        titled(phrase := words[start : start + size]): phrase
        for size in range(1, MAX_TITLE_TERMS + 1)
        for start in range(len(words) - size + 1)
    }
    phrases.pop(titled(besides), None)
    strengths = np.zeros(len(index))
    for title, places, _counts in index.find(list(phrases)):
        # "Introduction" heads many documents, and "Time" is usually just a word.
        parts = pairs(phrases[title]) or phrases[title]
        mentions = min((len(found) for _, found, _ in index.find(parts)), default=len(places))
        strength = rarity(mentions, len(index)) / rarity(1, len(index)) / _stretch_count(index, places) ** 0.5
        strengths[places] = np.maximum(strengths[places], strength)
    return strengths


def _shared_names(index: Index, text: str, asked: set[str]) -> Scores:
    names = [name for name in map(terms, set(_NAME.findall(text))) if not asked.issuperset(name)]
    strengths, total = np.zeros(len(index)), int(index.stretches[-1]) + 1
    for _feature, places, _counts in index.find([part for name in names for part in pairs(name) or name]):
        if len(places) <= _COMMON and (found := _stretch_count(index, places)) > 1:
            strengths[places] = np.maximum(strengths[places], (rarity(found, total) / rarity(2, total)) ** 2)
    return strengths


def _stretch_count(index: Index, places: Places) -> int:
    return int(np.count_nonzero(np.diff(index.stretches[places]))) + 1
