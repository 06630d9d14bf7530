"""Built-in skills. A node that carries one follows its procedure in place of its role's, on either engine."""

from collections.abc import Callable

from agents.desk import Desk
from agents.protocol import Work
from agents.skills.compliance import assess
from agents.skills.draft_check import find_evidence
from agents.skills.final_check import check_report
from agents.skills.gaps import FILL_GAPS, fill_gaps
from agents.skills.recall import RECALL, reuse

COMPLIANCE, DRAFT_CHECK, FINAL_CHECK = "compliance", "check-draft", "final-check"

SKILLS: dict[str, Callable[[Desk], Work]] = {
    COMPLIANCE: assess,
    DRAFT_CHECK: find_evidence,
    FINAL_CHECK: check_report,
    FILL_GAPS: fill_gaps,
    RECALL: reuse,
}
