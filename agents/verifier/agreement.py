"""Exact checks that a reworded claim still agrees with what it cites. None of them can verify a claim."""

import re
from collections.abc import Iterator, Sequence

from agents.verifier import cues
from agents.verifier.dates import dates_in, missing_dates
from agents.verifier.edits import changes
from agents.verifier.exhibits import pieces
from agents.verifier.names import missing_names
from agents.verifier.numbers import Number, numbers_in, unsupported_figures
from agents.verifier.verdicts import Cited, Ruling
from knowledge.search.words import terms

_RELATIVE_TIME = re.compile(
    r"(?:last|next|this|previous|prior|following)[ -](?:year|month|week|quarter)|\b(?:ago|later|earlier)\b"
    r"|yesterday|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day|[去今明上次前]年|[上下本]个?月|[昨今明][天日]",
    re.I,
)
_BOUND = re.compile(r"\b(?:before|after) \d{4}|年[之以]?[前后]", re.I)


def disagreement(claim: str, cited: Sequence[Cited], *, premises_only: bool) -> Ruling | None:
    quoted, setting = "\n".join(item.words for item in cited), "\n".join(item.setting for item in cited)
    changed = list(changes(claim, quoted=quoted, setting=setting))
    if certain := next((change for change in changed if change.certain), None):
        return Ruling("rejected", "exact", certain.reason, 0)
    reasons = [
        *(additions(claim, setting) if premises_only else _other_facts(claim, setting)),
        *(change.reason for change in changed),
        *(reason for item in cited for reason in lost_by_cutting(claim, item.before, item.after)),
        *_turned(claim, quoted),
    ]
    return Ruling("weak", "exact", reasons[0], 0.1) if reasons else None


def additions(text: str, known: str) -> Iterator[str]:
    """Settled findings are short and whole, so what is built on them may bring in nothing."""
    for figure in unsupported_figures(text, sources=[known]):
        yield f"The figure {figure} is in nothing that it cites."
    for date in missing_dates(text, source=known):
        yield f"The date {date.written} is in nothing that it cites."
    for name in missing_names(text, source=known):
        yield f"The name {name} is in nothing that it cites."
    if (cause := cues.CAUSE.search(text)) and not cues.CAUSE.search(known):
        yield f"It gives a cause (“{cause.group()}”), and nothing that it cites does."


def lost_by_cutting(claim: str, before: str, after: str) -> Iterator[str]:
    """`before` and `after` are the rest of the sentences that a quote was cut from."""
    clause = cues.CLAUSE_END.split(before)[-1]
    # Chinese puts the negation after the subject, as English does: "the loan | was not approved".
    following = " ".join(cues.CLAUSE_END.split(after)[0].split()[:3])[:20]
    denial = cues.NEGATION.search(clause) or cues.DISBELIEF.search(clause) or cues.NEGATION.search(following)
    if denial and not cues.is_negative(claim):
        yield f"The quote is cut so as to lose “{denial.group()}”."
    condition = cues.CONDITION.search(f"{before} {after}")
    if condition and not cues.CONDITION.search(claim):
        yield f"The quote is cut so as to lose the condition “{condition.group()} …”."


def _other_facts(claim: str, setting: str) -> Iterator[str]:
    """A passage may leave its subject and its year to the rest of the document, but not a figure."""
    for figure in unsupported_figures(claim, sources=[setting]):
        yield f"The figure {figure} is in nothing that it cites."
    known = dates_in(setting)
    derived = _RELATIVE_TIME.search(setting) or _BOUND.search(claim)
    for date in () if derived else missing_dates(claim, source=setting):
        if date.clashes_with(known):
            yield f"The date {date.written} is not the one that its source gives."


def _turned(claim: str, quoted: str) -> Iterator[str]:
    """What can be told without a shared wording, and so across languages too."""
    for one, other in cues.OPPOSITES:
        said, source = one.search(claim), other.search(quoted)
        mixed = one.search(quoted) or other.search(claim) or cues.is_negative(f"{claim} {quoted}")
        if said and source and not mixed and _same_point(claim, quoted, other):
            yield f"It says “{said.group()}” where the source says “{source.group()}”."
    clauses = [clause for piece in pieces(quoted) for clause in cues.CLAUSE_END.split(piece) if terms(clause)]
    kept = cues.is_negative(claim) or cues.restates_rule(claim, quoted)
    if not kept and (denial := _denied(claim, clauses)):
        yield f"It drops the source's “{denial}”."
    if not cues.TENTATIVE.search(claim):
        for figure in (number for number in numbers_in(claim) if number.is_figure):
            homes = [piece for piece in pieces(quoted) if any(map(figure.repeats, numbers_in(piece)))]
            if homes and all(_foretells(home, figure) for home in homes):
                yield f"It states {figure.written} as a fact, where the source only expects it."


def _same_point(claim: str, quoted: str, cue: re.Pattern[str]) -> bool:
    figures = [number for number in numbers_in(claim) if number.is_figure]
    return any(
        any(figure.repeats(number) for figure in figures for number in numbers_in(piece))
        for piece in pieces(quoted)
        if cue.search(piece)
    )


def _denied(claim: str, clauses: Sequence[str]) -> str:
    """The negation in front of words that the claim asserts, and that the source gives nowhere else."""
    said = set(terms(cues.SELF_NEGATED.sub(" ", claim)))
    asserted = {term for clause in clauses for term in terms(cues.NEGATION.split(clause)[0])}
    for clause in clauses:
        denial = cues.NEGATION.search(clause)
        # "Without" only adds a circumstance, and two negations may cancel.
        if denial and denial.group().lower() != "without" and len(cues.NEGATION.findall(clause)) == 1:
            denied = terms(cues.CHINESE_MODAL.sub("", clause[denial.end() :]))[:4]
            shared = said.intersection(denied)
            if denied and denied[0] in shared - asserted and len(shared) >= min(len(denied), 2):
                return denial.group()
    return ""


def _foretells(sentence: str, figure: Number) -> bool:
    """Whether the figure follows a word of forecast in its own clause."""
    return any(
        (cue := cues.FORECAST.search(clause)) and any(map(figure.repeats, numbers_in(clause[cue.end() :])))
        for clause in cues.CLAUSE_END.split(sentence)
    )
