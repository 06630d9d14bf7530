"""Exact checks of a claim that rests on quotes and premises."""

from collections.abc import Mapping

from agents.protocol import DraftClaim, Finding
from agents.verifier.formulas import examine_formula
from agents.verifier.numbers import unsupported_figures
from agents.verifier.premises import cite_premises
from agents.verifier.quotes import as_source_sentence, cite_quotes, same_words
from agents.verifier.verdicts import Examined, Ruling, weak
from knowledge.models import Passage
from knowledge.search.words import terms

FEWEST_TERMS = 3


def examine_statement(
    claim: DraftClaim, passages: Mapping[str, Passage], findings: Mapping[str, Finding]
) -> Examined:
    quotes, premises = cite_quotes(claim, passages), cite_premises(claim, findings)
    cited, evidence = [*quotes, *premises], tuple(quote.evidence for quote in quotes)
    if claim.formula:
        return examine_formula(claim, cited)
    if sentence := as_source_sentence(claim, passages):
        return Examined(
            (sentence,), Ruling("verified", "sentence", "The source says this in the same words.", 1)
        )
    if premises and same_words(claim.text, " ".join(premise.words for premise in premises)):
        return Examined(evidence, Ruling("verified", "exact", "It repeats its premises word for word.", 1))
    if not premises and len(terms(" ".join(quote.words for quote in quotes))) < FEWEST_TERMS:
        return weak("The quote is too short to support anything.", *evidence)
    if figures := unsupported_figures(claim.text, sources=[item.setting for item in cited]):
        return weak(f"The figure {figures[0]} is in nothing that it cites.", *evidence)
    return Examined(evidence, exhibits=tuple(item.exhibit for item in cited))
