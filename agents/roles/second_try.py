"""A weak claim goes back to its author once, for better evidence or a more modest wording."""

from agents.desk import Desk
from agents.protocol import Work
from agents.roles.briefs import brief, show_finding, show_table, subtask
from agents.roles.inquiry import Inquiry, ToolCall, Turn
from agents.scripts.text import is_script


def try_again(desk: Desk) -> Work:
    doubts, tools = desk.assignment.doubts, desk.sandbox.tools()
    texts = [doubt.claim.text for doubt in doubts if doubt.claim.quotes]
    queries = list(dict.fromkeys(doubt.claim.query for doubt in doubts if doubt.claim.query))
    wanted = {"search_each": texts, "sql": [query for query in queries if not is_script(query)]}
    calls = [
        ToolCall(tool=name, arguments={"queries": some})
        for name, some in wanted.items()
        if some and name in tools
    ]
    if "run_script" in tools:
        calls += [ToolCall(tool="run_script", arguments={"script": q}) for q in queries if is_script(q)]
    tables = desk.computable().tables if queries else ()
    shown = [{**doubt.claim.model_dump(exclude_defaults=True), "objection": doubt.reason} for doubt in doubts]
    inquiry = Inquiry(desk, turns=2)
    turns = inquiry.run(
        "second_try",
        Turn,
        brief(desk, subtask=subtask(desk), doubted=shown),
        calls=calls,
        standing=[
            *(show_table(table) for table in tables if table.name in " ".join(queries)),
            *map(show_finding, desk.findings),
        ],
    )
    return inquiry.work(turns)
