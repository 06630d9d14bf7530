"""The Executor: answer number questions with SQL over whole tables."""

from agents.desk import Desk
from agents.mcp.models import PREFIX
from agents.protocol import Notes, Work
from agents.roles.briefs import brief, show_finding, show_table, subtask
from agents.roles.inquiry import Inquiry, ToolCall, Turn
from knowledge.search.words import terms
from knowledge.tables.quoting import quoted

TABLES_SHOWN = 12
SMALL_TABLE_ROWS = 40


def execute(desk: Desk) -> Work:
    assignment = desk.assignment
    tables = desk.computable().tables
    if not (tables or any(name.startswith(PREFIX) for name in desk.sandbox.tools())):
        return Work(notes=Notes(open_questions=("The sources hold no table to compute from.",)))
    wanted = set(terms(" ".join((assignment.title, assignment.intent, *assignment.queries))))
    ranked = sorted(tables, key=lambda table: -len(wanted.intersection(terms(str(show_table(table))))))
    chosen = ranked[:TABLES_SHOWN]
    # A small table is read whole; rows of a large one would tempt the model to add up a sample.
    small = [quoted(table.name) for table in chosen if table.rows <= SMALL_TABLE_ROWS]
    opening = ToolCall(tool="sql", arguments={"queries": [f"SELECT * FROM {name}" for name in small[:4]]})
    inquiry = Inquiry(desk)
    turns = inquiry.run(
        "executor",
        Turn,
        brief(desk, subtask=subtask(desk), questions=assignment.queries),
        calls=[opening] if small else [],
        standing=[*map(show_table, chosen), *map(show_finding, desk.findings)],
    )
    return inquiry.work(turns)
