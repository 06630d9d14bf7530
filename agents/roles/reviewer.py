"""The Reviewer: search for what would overturn the findings, name conflicts, and send work back."""

from itertools import groupby

from agents.desk import Desk
from agents.protocol import Conflict, Review, Rework, Work
from agents.roles.briefs import brief, show_documents, show_finding, show_notes
from agents.roles.inquiry import Inquiry, ToolCall, Turn
from agents.tools.sources import LIST_SOURCES, NoArguments

DOCUMENTS_NAMED = 30
KEY_CLAIMS = 3  # of each node; an author puts its main ones first


class ReviewTurn(Turn):
    conflicts: tuple[Conflict, ...] = ()
    rework: tuple[Rework, ...] = ()
    gaps: tuple[str, ...] = ()


def review(desk: Desk) -> Work:
    assignment, findings = desk.assignment, desk.findings
    if not findings:
        return Work(review=Review())
    documents = desk.use(LIST_SOURCES, NoArguments()).documents
    asked = brief(
        desk,
        acceptance=assignment.acceptance,
        skipped=assignment.missing,
        notes=show_notes(desk),
        documents=show_documents(documents[:DOCUMENTS_NAMED]),
    )
    key_claims = [
        found.text for _, own in groupby(findings, lambda f: f.node) for found in list(own)[:KEY_CLAIMS]
    ]
    cited = {ground.passage for finding in findings for ground in finding.grounds if ground.passage}
    inquiry = Inquiry(desk)
    turns = inquiry.run(
        "reviewer",
        ReviewTurn,
        asked,
        calls=[ToolCall(tool="search_each", arguments={"queries": key_claims, "top": 3})],
        besides=cited,
        standing=[show_finding(finding) for finding in findings],
    )
    conflicts = {frozenset(conflict.sides): conflict for turn in turns for conflict in turn.conflicts}
    # A turn that asks for nothing more is the last word on its chunk.
    rework = {
        each.subtask: each for turn in turns if not turn.calls or turn is turns[-1] for each in turn.rework
    }
    return inquiry.work(turns).model_copy(
        update={
            "review": Review(
                conflicts=tuple(conflicts.values()), rework=tuple(rework.values()), gaps=turns[-1].gaps
            )
        }
    )
