"""Pick the few sentences that answer a question."""

from collections.abc import Sequence

from agents.extractive import signals
from agents.extractive.demands import Demand
from agents.extractive.excerpts import Excerpt, Rarity, best, statements
from agents.extractive.text import length
from agents.tools.passages import PassageView
from knowledge.search.words import terms
from knowledge.sentences import split_sentences

_RISK = frozenset(terms("risk"))


def answer(question: str, passages: Sequence[PassageView], context: str = "") -> list[Excerpt]:
    """Nothing, unless a sentence accounts for the question: one that only names its subject does not.

    `context` is what was asked just before, to which an "it" in the question may point.
    """
    demand, excerpts = Demand(question), _candidates(passages)
    if not demand.words or not excerpts:
        return []
    rarity, top = Rarity(excerpts), max(passage.score for passage in passages) or 1
    whole, wanted, earlier = demand.met_by(demand.terms), demand.terms, Demand(context).terms
    titles = {p.id: set(terms(f"{p.document} {p.heading}")) for p in passages}
    around = {p.id: titles[p.id] | set(terms(p.text)) for p in passages}
    anywhere = set().union(*around.values())
    if not demand.names <= anywhere:
        return []

    def score(excerpt: Excerpt) -> float:
        text, passage = excerpt.text, excerpt.passage
        said = excerpt.terms | (_RISK if signals.adversity(text) >= 1 else set())
        section = set(terms(passage.heading.partition(" > ")[2]))
        if not demand.met_by(said | section) or not demand.admits(text) or passage.score < top / 2:
            return 0
        titled, own = demand.met_by(titles[passage.id]), demand.met_by(said | titles[passage.id])
        # A word that stands only elsewhere is half missing, and one of the title is half a sign.
        missing = (demand.missing_from(said | titles[passage.id]) + demand.missing_from(said | anywhere)) / 2
        if missing > _excused(own - titled / 2):
            return 0
        shared = (demand.met_by(said) + own + rarity(said & wanted)) / 3 + 0.5 * bool(said & earlier)
        fit = (shared + 0.4 * demand.met_by(around[passage.id])) / whole + 0.4 * passage.score / top
        style = (0.9 if signals.dangles(text) else 1) * min(1, 30 / length(text)) ** 0.15
        return float(fit * style * (0.85 if missing else 1))

    scores = {excerpt: score(excerpt) for excerpt in excerpts}
    return best(scores, limit=3, floor=0.8 * max(scores.values()))


def _excused(shared: float) -> float:
    """How many of a question's words may be missing. Two that are shared may be only its subject."""
    return float(0.75 * max(shared - 1, 0) ** 1.5)


def _candidates(passages: Sequence[PassageView]) -> list[Excerpt]:
    """A question supplies context, so any whole sentence may answer it, and so may a line of code."""
    found = statements(passages)
    for passage in passages:
        taken = " ".join(excerpt.text for excerpt in found if excerpt.passage is passage)
        split = str.splitlines if passage.kind == "code" else split_sentences
        pieces = [piece.strip() for piece in split(passage.text)] if passage.kind != "table" else []
        found += [
            Excerpt(piece, passage)
            for piece in pieces
            if piece not in taken
            and 3 <= length(piece) <= 120
            and piece[-1] not in "?？:："
            and piece not in passage.heading
        ]
    return found
