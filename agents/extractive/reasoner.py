"""Pick out the signs of trouble in the other sections' findings."""

import re
from itertools import groupby

from agents.desk import Desk
from agents.extractive.signals import adversity
from agents.extractive.tables.survey import NOTABLE_PERCENT
from agents.protocol import DraftClaim, Finding, Notes, Work

SIGNS = 3
HEADLINES = 3  # a section keeps its first findings for itself


def _is_troubling(finding: Finding) -> bool:
    percents = [float(number.replace(",", "")) for number in re.findall(r"(\d[\d,]*\.\d)%", finding.text)]
    slight = finding.kind == "computed" and 0 < max(percents, default=0) < NOTABLE_PERCENT
    return adversity(finding.text) >= 1 and not slight and not finding.chart


def reason(desk: Desk) -> Work:
    """With no judge a paraphrase cannot be verified, so each finding is restated word for word."""
    lesser = [
        finding
        for _, own in groupby(desk.findings, key=lambda finding: finding.node)
        for finding in list(own)[HEADLINES:]
    ]
    troubling = {finding.text: finding for finding in lesser if _is_troubling(finding)}
    ranked = sorted(troubling.values(), key=lambda f: (f.kind != "computed", -adversity(f.text)))
    claims = tuple(DraftClaim(text=finding.text, premises=(finding.id,)) for finding in ranked[:SIGNS])
    return Work(claims=claims, notes=Notes(risks=tuple(claim.text for claim in claims)))
