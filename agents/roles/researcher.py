"""The Researcher: search, read, note the gaps, search again, and return cited claims."""

from agents.desk import Desk
from agents.protocol import Work
from agents.roles.briefs import brief, show_finding, subtask
from agents.roles.inquiry import Inquiry, ToolCall, Turn
from agents.tools.sources import LIST_SOURCES, NoArguments

DOCUMENTS_NAMED = 30
OPENING_HITS = 10


def research(desk: Desk) -> Work:
    documents = desk.use(LIST_SOURCES, NoArguments()).documents
    named = [document.model_dump(include={"name", "passages"}) for document in documents[:DOCUMENTS_NAMED]]
    queries = desk.assignment.queries or (desk.assignment.title,)
    inquiry = Inquiry(desk)
    turns = inquiry.run(
        "researcher",
        Turn,
        brief(desk, subtask=subtask(desk), documents=named),
        calls=[ToolCall(tool="search", arguments={"query": query, "top": OPENING_HITS}) for query in queries],
        standing=[show_finding(finding) for finding in desk.findings],
    )
    return inquiry.work(turns)
