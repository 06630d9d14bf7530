"""The Reasoner: find causes, risks and contradictions in the claims that it was handed."""

from agents.desk import Desk
from agents.protocol import Notes, Work
from agents.roles.briefs import brief, show_finding, show_notes, subtask
from agents.roles.inquiry import Inquiry, Turn


class MergeTurn(Turn):
    keep: tuple[str, ...]


def reason(desk: Desk) -> Work:
    if not desk.findings:
        return Work(notes=Notes(open_questions=("No verified claim was handed over to reason from.",)))
    if desk.assignment.drafts:
        return _merge(desk)
    batch = bool(desk.assignment.batch)
    inquiry = Inquiry(desk, turns=1) if batch else Inquiry(desk)
    asked = brief(desk, subtask=subtask(desk), notes=show_notes(desk), one_batch_of_several=batch)
    turns = inquiry.run(
        "reasoner", Turn, asked, standing=[show_finding(finding) for finding in desk.findings]
    )
    return inquiry.work(turns)


def _merge(desk: Desk) -> Work:
    """The model only names the drafts that it keeps, so its reply is short."""
    drafts = {f"d{number}": draft for number, draft in enumerate(desk.assignment.drafts, start=1)}
    shown = [{"id": name, "text": draft.text} for name, draft in drafts.items()]
    inquiry = Inquiry(desk)
    turns = inquiry.run(
        "reasoner_merge",
        MergeTurn,
        brief(desk, subtask=subtask(desk), notes=show_notes(desk), drafts=shown),
        standing=[show_finding(finding) for finding in desk.findings],
    )
    kept = dict.fromkeys(drafts[name] for turn in turns for name in turn.keep if name in drafts)
    work = inquiry.work(turns)
    return work.model_copy(update={"claims": (*kept, *work.claims)})
