"""Exact checks of a claim that rests on quotes and premises."""

from collections.abc import Mapping

from agents.protocol import DraftClaim, Finding
from agents.verifier.agreement import disagreement, lost_by_cutting
from agents.verifier.formulas import examine_formula
from agents.verifier.premises import cite_premises
from agents.verifier.quotes import Source, as_source_sentence, cite_quotes, same_words
from agents.verifier.verdicts import Examined, Ruling, weak
from knowledge.search.words import terms

FEWEST_TERMS = 3


def examine_statement(
    claim: DraftClaim, sources: Mapping[str, Source], findings: Mapping[str, Finding]
) -> Examined:
    quotes, premises = cite_quotes(claim, sources), cite_premises(claim, findings)
    cited, evidence = [*quotes, *premises], tuple(quote.evidence for quote in quotes)
    if claim.formula:
        return examine_formula(claim, cited)
    if sentence := as_source_sentence(claim, sources):
        if lost := next(lost_by_cutting(claim.text, sentence.before, sentence.after), None):
            return weak(lost, sentence.evidence)
        ruling = Ruling("verified", "sentence", "The source says this in the same words.", 1)
        return Examined((sentence.evidence,), ruling)
    if premises and same_words(claim.text, " ".join(premise.words for premise in premises)):
        return Examined(evidence, Ruling("verified", "exact", "It repeats its premises word for word.", 1))
    if not premises and len(terms(" ".join(quote.words for quote in quotes))) < FEWEST_TERMS:
        return weak("The quote is too short to support anything.", *evidence)
    doubt = disagreement(claim.text, cited, premises_only=not quotes)
    return Examined(evidence, doubt, exhibits=tuple(item.exhibit for item in cited))
