"""Mark the sentences that give one side of a conflict, or that rest on one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from agents.protocol import Conflict
from agents.verifier.dates import dates_in
from agents.verifier.numbers import Number, is_in, numbers_in
from graphs.dag import reachable
from graphs.models import Claim, Sentence
from graphs.reports.wording import CheckedSection, CheckedSentence
from knowledge.search.words import terms


@dataclass(frozen=True)
class _Dispute:
    flag: str
    sides: Sequence[set[str]]  # each with all that is inferred from it
    contested: set[str]  # the doubted sides, their twins, and all that is inferred from one side alone
    subject: set[object] | None  # the words and periods that all sides share, if they differ in a figure
    settled: str  # the words of every other claim

    def is_laid_out_in(self, line: CheckedSentence) -> bool:
        return all(side.intersection(line.claims) for side in self.sides)

    def bears_on(self, line: CheckedSentence) -> bool:
        """A claim may hold several facts, and a sentence may use only one that nobody disputes."""
        if self.contested.isdisjoint(line.claims) or self.is_laid_out_in(line):
            return False
        if self.subject is None or self.subject & _subject(line.text):
            return True
        return not all(is_in(figure, self.settled) for figure in _figures(line.text))


def mark_disputes(
    body: Sequence[CheckedSection], conflicts: Sequence[Conflict], claims: Mapping[str, Claim]
) -> list[CheckedSection]:
    """`claims` are in the graph's order, so a premise comes before what is inferred from it."""
    premises = defaultdict(set)
    inferred = Claim.objects.filter(pk__in=[claim.pk for claim in claims.values()], premises__isnull=False)
    for ref, premise in inferred.values_list("ref", "premises__ref") if conflicts else ():
        premises[ref].add(premise)
    disputes = [_dispute(conflict, claims, premises) for conflict in conflicts]

    return [replace(part, sentences=list(_marked(part.sentences, disputes))) for part in body]


def _marked(lines: Iterable[CheckedSentence], disputes: Sequence[_Dispute]) -> Iterator[CheckedSentence]:
    """A reader who has just been given every side of a disagreement needs no reminder in that section."""
    for line in lines:
        yield replace(line, flag=line.flag or next((d.flag for d in disputes if d.bears_on(line)), ""))
        disputes = [d for d in disputes if d.flag == Sentence.Flag.OVERTAKEN or not d.is_laid_out_in(line)]


def _dispute(
    conflict: Conflict, claims: Mapping[str, Claim], premises: Mapping[str, Collection[str]]
) -> _Dispute:
    overtaken, sides = conflict.kind == "overtaken", set(conflict.sides)
    doubted = {claims[ref].text for ref in (conflict.sides[:-1] if overtaken else conflict.sides)}
    contested: set[str] = set()
    for ref, claim in claims.items():
        own = set(premises.get(ref, ()))
        if claim.text in doubted or (own & contested and not sides <= own):
            contested.add(ref)
    texts = [claims[ref].text for ref in sides]
    of_figures = all(_figures(text) for text in texts) and _shared(texts)
    # An inference that gives every side repeats their figures, and settles none of them.
    others = (
        c.text
        for ref, c in claims.items()
        if ref not in contested and sides.isdisjoint(premises.get(ref, ()))
    )
    flag = Sentence.Flag.OVERTAKEN if overtaken else Sentence.Flag.DISPUTED
    arrows = [(premise, ref) for ref, own in premises.items() for premise in own]
    lineages = [{side, *reachable(side, arrows)} for side in sides]
    return _Dispute(str(flag), lineages, contested, of_figures or None, "\n".join(others))


def _shared(texts: Iterable[str]) -> set[object]:
    return set.intersection(*map(_subject, texts))


def _subject(text: str) -> set[object]:
    periods = {(date.quarter, date.month) for date in dates_in(text) if date.quarter or date.month}
    return {*periods, *(term for term in terms(text) if not term.isdecimal())}


def _figures(text: str) -> list[Number]:
    return [number for number in numbers_in(text) if number.is_figure]
