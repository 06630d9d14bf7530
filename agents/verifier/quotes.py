"""Exact checks of a claim that quotes passages."""

import unicodedata
from collections.abc import Iterator, Mapping

from agents.protocol import DraftClaim
from agents.verifier.numbers import unsupported_figures
from agents.verifier.verdicts import Evidence, Examined, Ruling, rejected, weak
from knowledge.models import Passage
from knowledge.search.words import terms
from knowledge.sentences import split_sentences

FEWEST_TERMS = 3
_PLAIN_MARKS = str.maketrans("‘’“”‐‑–—−", "''\"\"-----")


def examine_quotes(claim: DraftClaim, passages: Mapping[str, Passage]) -> Examined:
    """`passages` holds, by id, those of the cited passages that the node was allowed to read."""
    evidence = []
    for quote in claim.quotes:
        passage = passages.get(quote.passage)
        if passage is None:
            return rejected(f"It cites {quote.passage[:40]!r}, which is no passage of this task.")
        span = next(spans_of(quote.text, passage.text), None)
        if span is None:
            where = f"{passage.version.document.name}, {passage.locator}"
            return rejected(f"The quote “{quote.text[:200]}” is not in {where}.")
        evidence.append(_evidence(passage, span))

    cited = [passages[quote.passage] for quote in claim.quotes]
    for passage in cited:
        if span := whole_sentences(claim.text, passage.text):
            ruling = Ruling("verified", "sentence", "The source says this in the same words.", 1)
            return Examined((_evidence(passage, span),), ruling)
    if len(terms(" ".join(item.quote for item in evidence))) < FEWEST_TERMS:
        return weak("The quote is too short to support anything.", *evidence)
    context = [
        text for passage in cited for text in (passage.text, passage.heading, passage.version.document.name)
    ]
    if figures := unsupported_figures(claim.text, sources=context):
        return weak(f"The figure {figures[0]} is not in the cited passage.", *evidence)
    exhibits = tuple(
        {"document": item.document, "heading": passage.heading, "quote": item.quote, "passage": passage.text}
        for item, passage in zip(evidence, cited, strict=True)
    )
    return Examined(tuple(evidence), exhibits=exhibits)  # type: ignore[arg-type]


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
