"""How likely a rewording is to be supported, from cheap signals. They may rank a claim, never verify one."""

import math
from collections.abc import Mapping, Set
from itertools import groupby, pairwise

from agents.verifier import cues
from agents.verifier.exhibits import pieces, text_of
from agents.verifier.verdicts import Case
from knowledge.search.words import terms

# A logistic regression. `benchmarks/claims.py --fit` gives these, and cross-validates them.
WEIGHTS = {
    "bias": -0.33,
    "one_sentence": 2.27,
    "pairs": 1.8,
    "longest_gap": -0.63,
    "new_negation": -1.18,
    "new_cause": -1.03,
}
NO_TELLING = 0.4


def likelihood(case: Case) -> float:
    return combine(signals(case), WEIGHTS) if can_compare_words(case) else NO_TELLING


def can_compare_words(case: Case) -> bool:
    """Shared words say nothing about a translation, a query or a formula."""
    is_prose = all("quote" in exhibit or "established" in exhibit for exhibit in case.exhibits)
    return is_prose and cues.is_chinese(case.claim) == cues.is_chinese(text_of(case.exhibits))


def signals(case: Case) -> dict[str, float]:
    evidence = text_of(case.exhibits)
    said, known = terms(case.claim), terms(evidence)
    vocabulary = set(known)
    gaps = (len(list(run)) for found, run in groupby(said, key=vocabulary.__contains__) if not found)
    return {
        "bias": 1,
        "one_sentence": max((_share(set(said), set(terms(piece))) for piece in pieces(evidence)), default=0),
        "pairs": _share(set(pairwise(said)), set(pairwise(known))),
        "longest_gap": math.log1p(max(gaps, default=0)),
        "new_negation": bool(cues.NEGATION.search(case.claim) and not cues.NEGATION.search(evidence)),
        "new_cause": bool(cues.CAUSE.search(case.claim) and not cues.CAUSE.search(evidence)),
    }


def combine(values: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * values[name] for name, weight in weights.items())))


def _share(wanted: Set[object], found: Set[object]) -> float:
    return len(wanted & found) / max(len(wanted), 1)
