"""Pick out the signs of trouble in the other sections' findings."""

from agents.desk import Desk
from agents.extractive.signals import adversity
from agents.protocol import DraftClaim, Notes, Work

SIGNS = 5


def reason(desk: Desk) -> Work:
    """With no judge a paraphrase cannot be verified, so each finding is restated word for word."""
    troubling = {finding.text: finding for finding in desk.findings if adversity(finding.text) >= 1}
    ranked = sorted(
        troubling.values(), key=lambda finding: (finding.kind != "computed", -adversity(finding.text))
    )
    claims = tuple(DraftClaim(text=finding.text, premises=(finding.id,)) for finding in ranked[:SIGNS])
    return Work(claims=claims, notes=Notes(risks=tuple(claim.text for claim in claims)))
