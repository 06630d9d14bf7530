"""The verifier. It only judges: exact checks first, then a model that sees claim and evidence alone."""

from agents.verifier.claims import verify
from agents.verifier.judge import Judge
from agents.verifier.verdicts import Checked, Evidence, Ruling

__all__ = ["Checked", "Evidence", "Judge", "Ruling", "verify"]
