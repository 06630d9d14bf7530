"""Exact checks of a claim that is inferred from verified ones."""

from collections.abc import Mapping
from typing import Any

from agents.protocol import DraftClaim, Finding
from agents.verifier.numbers import unsupported_figures
from agents.verifier.quotes import same_words
from agents.verifier.verdicts import Examined, Ruling, rejected, weak


def examine_premises(claim: DraftClaim, findings: Mapping[str, Finding]) -> Examined:
    if unknown := [ref for ref in claim.premises if ref not in findings]:
        return rejected(f"It rests on {unknown[0][:80]!r}, which is no verified claim that it was handed.")
    premises = [findings[ref] for ref in claim.premises]
    if same_words(claim.text, " ".join(premise.text for premise in premises)):
        return Examined(ruling=Ruling("verified", "exact", "It repeats verified claims word for word.", 1))
    exhibits: list[dict[str, Any]] = [
        {"established": premise.text, "documents": sorted({ground.document for ground in premise.grounds})}
        for premise in premises
    ]
    known = [text for exhibit in exhibits for text in (exhibit["established"], *exhibit["documents"])]
    if figures := unsupported_figures(claim.text, sources=known):
        return weak(f"The figure {figures[0]} is in none of the claims that it rests on.")
    return Examined(exhibits=tuple(exhibits))
