"""The Reasoner: find causes, risks and contradictions in the claims that it was handed."""

from agents.desk import Desk
from agents.protocol import Notes, Work
from agents.roles.briefs import brief, show_finding, show_notes, subtask
from agents.roles.inquiry import Inquiry, Turn


def reason(desk: Desk) -> Work:
    if not desk.findings:
        return Work(notes=Notes(open_questions=("No verified claim was handed over to reason from.",)))
    inquiry = Inquiry(desk)
    asked = brief(desk, subtask=subtask(desk), notes=show_notes(desk))
    turns = inquiry.run(
        "reasoner", Turn, asked, standing=[show_finding(finding) for finding in desk.findings]
    )
    return inquiry.work(turns)
