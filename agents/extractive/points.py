"""All that a passage says: beside its statements, its short sentences, bullets, fields and rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from agents.extractive import signals
from agents.extractive.excerpts import Excerpt, statements
from agents.extractive.text import length
from agents.tools.passages import PassageView
from agents.verifier.cues import any_of
from knowledge.sentences import split_sentences

LONGEST = 120
_CELLS = re.compile(r"\t| \| ")
# A row alone would lose the scale that its table's title gives.
_SCALED = any_of(r"thousands millions billions \W000", "[千万亿]元")
_MARKUP = re.compile(r"^(?:\.\. |:[\w -]+:|[=~^*#-]{4}|(?:From|To|Cc|Date|Subject): )|\|\w+\||<https?://")
_RUN_IN_HEADING = re.compile(r"(?:[(（]\w{1,2}[)）]|\w{1,2}[、.])\s?[^\d，,]{2,50}[。.]")


def points(passages: Iterable[PassageView]) -> list[Excerpt]:
    """In reading order, and word for word. Those that are not plainly whole statements are marked `loose`."""
    found: list[Excerpt] = []
    for passage in passages:
        lines = [line.strip() for line in passage.text.splitlines()]
        if passage.kind == "code":
            own = [Excerpt(line, passage, loose=True) for line in lines]
        elif passage.kind == "table":
            rows = [] if _SCALED.search(passage.heading) else list(filter(_CELLS.search, lines))
            # Two columns may be labels and values, with no header.
            body = rows if rows and len(_CELLS.split(rows[0])) == 2 else rows[1:]
            own = [Excerpt(row, passage, loose=True, header=rows[0] * (body is not rows)) for row in body]
        else:
            sure, items = {excerpt.text for excerpt in statements([passage])}, set(_led_items(lines))
            own = [
                Excerpt(text, passage, context, loose=text[context:] not in sure and text not in sure)
                for text, context in _sentences(passage)
                if text[context:] not in items and not _is_flattened_table(text)
            ]
            own += [
                Excerpt(f"{split_sentences(lead)[-1]}\n{rest}", passage)
                for lead, rest in pairwise(lines)
                if lead.endswith(":") and rest[:1].islower() and signals.is_ended(rest)
            ]
        orders = [line[len(signals.without_orders(line)) :] for line in lines]
        own = [one for one in own if not any(order and _overlap(order, one) for order in orders)]
        whole = (excerpt for excerpt in own if 2 < length(excerpt.text) <= LONGEST)
        found += sorted(whole, key=lambda excerpt: excerpt.place)
    return found


def _led_items(lines: Iterable[str]) -> Iterator[str]:
    """The items under a lead such as "Staff cannot claim:". Alone, one could say the opposite."""
    led = False
    for line in lines:
        if led and (line[:1].islower() or not line.endswith((".", "。"))):
            yield from split_sentences(line)
        led = line.endswith((":", "：")) or (led and not line.endswith((".", "。")))


def _is_flattened_table(text: str) -> bool:
    """Cells that have lost their borders: many capitals and figures, and no punctuation."""
    words = text.split()
    plain = sum(word[0].islower() for word in words)
    return len(words) >= 6 and plain < len(words) / 3 and not re.search(r"[,:;.] |[.\u4e00-\u9fff]", text)


def _overlap(order: str, excerpt: Excerpt) -> bool:
    return excerpt.point in order or order in excerpt.text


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
