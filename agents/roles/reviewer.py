"""The Reviewer: try to refute the findings, look for omissions, and send work back."""

from agents.desk import Desk
from agents.protocol import CheckItem, Review, Rework, Work
from agents.roles.briefs import brief, show_documents, show_finding, show_notes
from agents.roles.inquiry import Inquiry, Turn
from agents.tools.sources import LIST_SOURCES, NoArguments

DOCUMENTS_NAMED = 30


class ReviewTurn(Turn):
    checklist: tuple[CheckItem, ...] = ()
    rework: tuple[Rework, ...] = ()


def review(desk: Desk) -> Work:
    assignment = desk.assignment
    documents = desk.use(LIST_SOURCES, NoArguments()).documents
    asked = brief(
        desk,
        acceptance=assignment.acceptance,
        outline=[heading.model_dump() for heading in assignment.outline],
        skipped=assignment.missing,
        notes=show_notes(desk),
        documents=show_documents(documents[:DOCUMENTS_NAMED]),
    )
    inquiry = Inquiry(desk)
    last = inquiry.run(
        "reviewer", ReviewTurn, asked, standing=[show_finding(found) for found in desk.findings]
    )
    verdict = Review(checklist=last.checklist, rework=last.rework)
    return inquiry.work(last).model_copy(update={"review": verdict})
