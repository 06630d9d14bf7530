"""The verifier. It only judges: exact checks first, then a model that sees claim and evidence alone."""

from agents.verifier.choice import choose_judge
from agents.verifier.claims import verify, verify_texts
from agents.verifier.opinions import check_opinions
from agents.verifier.verdicts import Case, Checked, Evidence, Judge, Ruling

__all__ = [
    "Case",
    "Checked",
    "Evidence",
    "Judge",
    "Ruling",
    "check_opinions",
    "choose_judge",
    "verify",
    "verify_texts",
]
