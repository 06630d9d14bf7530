"""Find a claim's quotes in their passages."""

import unicodedata
from collections.abc import Iterator, Mapping

from agents.protocol import DraftClaim
from agents.verifier.verdicts import Cited, Evidence, Unsound
from knowledge.models import Passage
from knowledge.sentences import split_sentences

_PLAIN_MARKS = str.maketrans("‘’“”‐‑–—−", "''\"\"-----")


def cite_quotes(claim: DraftClaim, passages: Mapping[str, Passage]) -> list[Cited]:
    """`passages` holds, by id, those of the cited passages that the node was allowed to read."""
    cited = []
    for quote in claim.quotes:
        passage = passages.get(quote.passage)
        if passage is None:
            raise Unsound(f"It cites {quote.passage[:40]!r}, which is no passage of this task.")
        span = next(spans_of(quote.text, passage.text), None)
        if span is None:
            where = f"{passage.version.document.name}, {passage.locator}"
            raise Unsound(f"The quote “{quote.text[:200]}” is not in {where}.")
        evidence = _evidence(passage, span)
        exhibit = {
            "document": evidence.document,
            "heading": passage.heading,
            "quote": evidence.quote,
            "passage": passage.text,
        }
        setting = f"{evidence.document}\n{passage.heading}\n{passage.text}"
        cited.append(Cited(words=evidence.quote, setting=setting, evidence=evidence, exhibit=exhibit))
    return cited


def as_source_sentence(claim: DraftClaim, passages: Mapping[str, Passage]) -> Evidence | None:
    for passage in (passages[quote.passage] for quote in claim.quotes):
        if span := whole_sentences(claim.text, passage.text):
            return _evidence(passage, span)
    return None


def spans_of(quote: str, text: str) -> Iterator[tuple[int, int]]:
    """Where the quote stands in the text, whatever its spacing, letter case and style of punctuation."""
    needle = fold(quote)
    pieces = [fold(character) for character in text]
    places = [place for place, piece in enumerate(pieces) for _ in piece]
    haystack = "".join(pieces)
    start = haystack.find(needle) if needle else -1
    while start >= 0:
        yield places[start], places[start + len(needle) - 1] + 1
        start = haystack.find(needle, start + 1)


def whole_sentences(claim: str, text: str) -> tuple[int, int] | None:
    """The span of one or more consecutive sentences of the text that the claim repeats."""
    starts, ends, end = set(), set(), 0
    for sentence in split_sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        starts.add(start)
        ends.add(end)
    spans = (span for span in spans_of(claim, text) if span[0] in starts and span[1] in ends)
    # Spacing is free in a quote, but in a claim "1 5" and "15" are different statements.
    return next((span for span in spans if same_words(claim, text[span[0] : span[1]])), None)


def same_words(one: str, other: str) -> bool:
    return [fold(word) for word in one.split()] == [fold(word) for word in other.split()]


def fold(text: str) -> str:
    return "".join(unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_MARKS).split())


def _evidence(passage: Passage, span: tuple[int, int]) -> Evidence:
    return Evidence(
        version_id=passage.version_id,
        document=passage.version.document.name,
        locator=passage.locator,
        passage_id=passage.pk,
        quote=passage.text[span[0] : span[1]],
    )
