"""Pick the source sentences that bear most on a statement, with no model."""

from collections.abc import Iterable

from agents.protocol import Quote
from agents.tools.passages import PassageView
from knowledge.search.words import terms
from knowledge.sentences import split_sentences


def closest(statement: str, passages: Iterable[PassageView], *, most: int, share: float = 0.2) -> list[Quote]:
    """The closest sentence, then those that cover most of what it left. Each adds `share` of the terms."""
    sentences = {
        Quote(passage=passage.id, text=sentence): set(terms(sentence))
        for passage in passages
        for sentence in split_sentences(passage.text)
        if sentence not in passage.heading.split(" > ")
    }
    wanted = set(terms(statement))
    enough = max(2, len(wanted) * share)
    chosen: list[Quote] = []
    while sentences and len(chosen) < most:
        best = max(sentences, key=lambda quote: (len(sentences[quote] & wanted), -len(sentences[quote])))
        if len(sentences[best] & wanted) < enough:
            break
        chosen.append(best)
        wanted -= sentences.pop(best)
    return chosen
