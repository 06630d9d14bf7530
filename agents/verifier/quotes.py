"""Find a claim's quotes in their passages."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from agents.protocol import DraftClaim
from agents.verifier.agreement import lost_by_cutting
from agents.verifier.verdicts import Cited, Evidence, Unsound
from knowledge.sentences import split_sentences

MOST_READINGS = 5
_WRAPPED = re.compile(r"(?<=[\w,]) *\r?\n *(?=[a-z])|(?<=[不没未无非，])\r?\n")
_PLAIN_MARKS = str.maketrans("‘’“”‐‑–—−", "''\"\"-----")


@dataclass(frozen=True, kw_only=True)
class Source:
    """A passage that a claim may quote."""

    text: str
    heading: str = ""
    place: Evidence


def cite_quotes(claim: DraftClaim, sources: Mapping[str, Source]) -> list[Cited]:
    """`sources` holds, by id, those of the cited passages that the node was allowed to read."""
    cited = []
    for quote in claim.quotes:
        source = sources.get(quote.passage)
        if source is None:
            raise Unsound(f"It cites {quote.passage[:40]!r}, which is no passage of this task.")
        # Words that stand in the passage twice are given the benefit of the doubt.
        readings = [_cite(source, span) for span in islice(spans_of(quote.text, source.text), MOST_READINGS)]
        if not readings:
            where = f"{source.place.document}, {source.place.locator}"
            raise Unsound(f"The quote “{quote.text[:200]}” is not in {where}.")
        cited.append(min(readings, key=lambda one: any(lost_by_cutting(claim.text, one.before, one.after))))
    return cited


def as_source_sentence(claim: DraftClaim, sources: Mapping[str, Source]) -> Cited | None:
    for source in (sources[quote.passage] for quote in claim.quotes):
        if span := whole_sentences(claim.text, source.text):
            return _cite(source, span)
    return None


def spans_of(quote: str, text: str) -> Iterator[tuple[int, int]]:
    """Where the quote stands in the text, whatever its spacing, letter case and style of punctuation."""
    needle = fold(quote)
    folded = {character: fold(character) for character in set(text)}
    pieces = [folded[character] for character in text]
    places = [place for place, piece in enumerate(pieces) for _ in piece]
    haystack = "".join(pieces)
    start = haystack.find(needle) if needle else -1
    while start >= 0:
        yield places[start], places[start + len(needle) - 1] + 1
        start = haystack.find(needle, start + 1)


def whole_sentences(claim: str, text: str) -> tuple[int, int] | None:
    """The span of one or more consecutive sentences of the text that the claim repeats."""
    bounds = _sentence_spans(text)
    starts, ends = {start for start, _ in bounds}, {end for _, end in bounds}
    spans = (span for span in spans_of(claim, text) if span[0] in starts and span[1] in ends)
    # Spacing is free in a quote, but in a claim "1 5" and "15" are different statements.
    return next((span for span in spans if same_words(claim, text[span[0] : span[1]])), None)


def same_words(one: str, other: str) -> bool:
    return [fold(word) for word in one.split()] == [fold(word) for word in other.split()]


def fold(text: str) -> str:
    return "".join(unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_MARKS).split())


def _cite(source: Source, span: tuple[int, int]) -> Cited:
    start, end = span
    quote, document = source.text[start:end], source.place.document
    shown = {"document": document, "heading": source.heading, "quote": quote}
    if quote != source.text.strip():
        shown["passage"] = source.text
    # A line break in mid-sentence must not hide the "not" on the line before.
    bounds = _sentence_spans(_WRAPPED.sub(lambda match: " " * len(match.group()), source.text))
    first = max((opening for opening, _ in bounds if opening <= start), default=start)
    last = min((closing for _, closing in bounds if closing >= end), default=end)
    return Cited(
        words=quote,
        setting=f"{document}\n{source.heading}\n{source.text}",
        evidence=replace(source.place, quote=quote),
        exhibit={key: value for key, value in shown.items() if value},
        before=source.text[first:start],
        after=source.text[end:last],
    )


def _sentence_spans(text: str) -> list[tuple[int, int]]:
    spans, end = [], 0
    for sentence in split_sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        spans.append((start, end))
    return spans
