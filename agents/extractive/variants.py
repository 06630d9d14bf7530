"""Tell whether two sentences say the same thing, but for one count or date."""

import re
import unicodedata

from agents.extractive import signals
from agents.extractive.text import HAN, overlap
from agents.verifier.dates import Date, dates_in
from agents.verifier.numbers import numbers_in
from knowledge.search.words import terms

SAME_WORDS = 0.75  # of the shorter sentence's terms
FEWEST_SHARED = 4
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_SPEAKER = re.compile(r"^(?:.*[?？] )?\w{1,3}[:：]")
_WORD_AFTER = re.compile(r"\s*([A-Za-z]+|.?)")


def differing_value(one: str, other: str) -> frozenset[object] | None:
    """The two values. If both a date and a count differ, the sentences are about different times."""
    dates = dates_in(one), dates_in(other)
    first, second = _undated(one, dates[0]), _undated(other, dates[1])
    if not _say_the_same(first, second):
        return None
    counts, days = _differing_counts(first, second), _clashing(*dates)
    if counts and not days and bool(dates[0]) == bool(dates[1]):
        return counts
    exact = days and all(day.day for day in days) and len({(day.month, day.year) for day in days}) == 1
    return frozenset(day.day for day in days) if exact and not counts else None


def _undated(text: str, dates: list[Date]) -> str:
    text = unicodedata.normalize("NFKC", _SPEAKER.sub("", signals.unnumbered(text)))
    for date in dates:
        text = text.replace(date.written, " ")
    return text


def _say_the_same(one: str, other: str) -> bool:
    first, second = (re.sub(r"[\d,.]+", " ", text) for text in (one, other))
    names = set(_NAME.findall(one)), set(_NAME.findall(other))
    return (
        overlap(first, second) >= SAME_WORDS
        and len(set(terms(first)) & set(terms(second))) >= FEWEST_SHARED
        and not (names[0] - names[1] and names[1] - names[0])
        and bool(signals.FUTURE.search(one)) == bool(signals.FUTURE.search(other))
        and _opening(first) in [*terms(second), ""]
        and _opening(second) in [*terms(first), ""]
    )


def _opening(text: str) -> str:
    """A sentence mostly opens with its subject. An English one that opens with a pronoun has none."""
    return "" if signals.dangles(text) and not HAN.search(text) else next(iter(terms(text)), "")


def _differing_counts(one: str, other: str) -> frozenset[object] | None:
    """Numbers between the same two words, where neither text has the other's."""
    ours, theirs = _counts(one), _counts(other)
    for place in sorted(ours.keys() & theirs.keys()):
        mine, yours = ours[place], theirs[place]
        if not any(n.states(mine) for n in numbers_in(other)) and not any(
            n.states(yours) for n in numbers_in(one)
        ):
            return frozenset((mine, yours))
    return None


def _counts(text: str) -> dict[tuple[str, str], float]:
    found = {}
    for number in numbers_in(text):
        after = _WORD_AFTER.match(text, number.end)
        before = terms(text[: number.start])[-1:]
        if before and after:
            found[before[0], number.unit or after[1].strip(" ,.;。")] = number.value
    return found


def _clashing(ours: list[Date], theirs: list[Date]) -> list[Date]:
    mine = [date for date in ours if date.clashes_with(theirs)]
    return mine + [date for date in theirs if date.clashes_with(ours)]
