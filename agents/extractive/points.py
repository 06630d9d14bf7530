"""All that a passage says: beside its statements, its short sentences, bullets, fields, lists and rows."""

import re
from collections.abc import Iterable, Iterator

from agents.extractive import signals
from agents.extractive.excerpts import Excerpt, statements
from agents.extractive.text import any_of, length
from agents.tools.passages import PassageView
from agents.verifier.reflow import lists_in, rows_in
from knowledge.sentences import split_sentences

LONGEST = 120
# A row alone would lose the scale that its table's title gives.
_SCALED = any_of(r"thousands millions billions \W000", "[千万亿]元")
_MARKUP = re.compile(r"^(?:\.\. |:[\w -]+:|[=~^*#-]{4}|(?:From|To|Cc|Date|Subject): )|\|\w+\||<https?://")
_RUN_IN_HEADING = re.compile(r"(?:[(（]\w{1,2}[)）]|\w{1,2}[、.])\s?[^\d，,]{2,50}[。.]")


def points(passages: Iterable[PassageView]) -> list[Excerpt]:
    """In reading order. Those that are not plainly whole statements are marked `loose`."""
    found: list[Excerpt] = []
    for passage in passages:
        sure = {excerpt.text for excerpt in statements([passage])}
        lists = [one for one in lists_in(passage.text) if length(one.text) <= signals.MAX_WORDS]
        own = [Excerpt(one.text, passage, loose=True, quote=one.quote) for one in lists]
        if passage.kind == "code":
            own = [Excerpt(line, passage, loose=True) for line in map(str.strip, passage.text.splitlines())]
        elif passage.kind == "table":
            rows = () if _SCALED.search(passage.heading) else rows_in(passage.text)
            own = [Excerpt(row.text, passage, loose=True, quote=row.quote) for row in rows]
        else:
            own += [
                Excerpt(text, passage, context, loose=text[context:] not in sure and text not in sure)
                for text, context in _sentences(passage)
                if not any(text[context:] in one.quote for one in lists)
            ]
        orders = [line[len(signals.without_orders(line)) :] for line in passage.text.splitlines()]
        own = [one for one in own if not any(order and _overlap(order, one) for order in orders)]
        whole = (excerpt for excerpt in own if 2 < length(excerpt.text) <= LONGEST)
        found += sorted(whole, key=lambda excerpt: excerpt.place)
    return found


def _overlap(order: str, excerpt: Excerpt) -> bool:
    return excerpt.point in order or order in (excerpt.quote or excerpt.text)


def _sentences(passage: PassageView) -> Iterator[tuple[str, int]]:
    """Each with what it needs before it: its subject, the question that it answers, or its label."""
    text, headings = passage.text, passage.heading.split(" > ")
    opening: int | None = None
    end, leads = 0, False
    for sentence in split_sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        if sentence in headings or sentence.endswith((":", "：", ",", "，")) or _MARKUP.search(sentence):
            opening, leads = None, False
        elif sentence.endswith(("?", "？")) or (length(sentence) < 7 and _RUN_IN_HEADING.fullmatch(sentence)):
            # A question in passing, as in a letter, is not answered by what follows it.
            opening, leads = (start, True) if text[start - 1 : start] in "\n" else (None, False)
        else:
            # Only a numbered clause runs on from the paragraph before.
            runs_on = "\n" not in text[opening:start] or signals.unnumbered(sentence) != sentence
            needy = leads or (runs_on and signals.dangles(sentence))
            if opening is None or not needy or length(text[opening:end]) > signals.MAX_WORDS:
                opening = start
            yield text[opening:end], 0 if leads else start - opening
            opening, leads = opening if signals.is_ended(sentence) else None, False
