"""Find a claim's premises among the claims that its author was handed."""

from collections.abc import Mapping

from agents.protocol import DraftClaim, Finding
from agents.verifier.verdicts import Cited, Evidence, Unsound


def cite_premises(claim: DraftClaim, findings: Mapping[str, Finding]) -> list[Cited]:
    if unknown := [ref for ref in claim.premises if ref not in findings]:
        raise Unsound(f"It rests on {unknown[0][:80]!r}, which is no claim that it was handed.")
    return [_cite(findings[ref]) for ref in claim.premises]


def _cite(premise: Finding) -> Cited:
    first, documents = premise.grounds[0], sorted({ground.document for ground in premise.grounds})
    return Cited(
        words=premise.text,
        setting="\n".join([*documents, premise.text]),
        evidence=Evidence(version_id=first.version, document=first.document, locator=first.locator),
        exhibit={"established": premise.text, "documents": documents},
    )
