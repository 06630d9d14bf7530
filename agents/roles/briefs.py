"""How an assignment, its sources and its findings are put to a model."""

from typing import Any

from agents.desk import Desk
from agents.protocol import Finding
from agents.roles.wishes import wishes
from agents.tools.sources import SourceInfo, TableInfo

LANGUAGES = {"en": "English", "zh": "Simplified Chinese"}
HEADINGS_IN_ALL = 240


def brief(desk: Desk, **more: object) -> dict[str, object]:
    """Empty fields are left out. Nothing here may hold a time or an attempt's id, or no step could replay."""
    assignment = desk.assignment
    fields = {
        "goal": assignment.goal,
        "language": LANGUAGES[assignment.language],
        **wishes(assignment),
        **more,
    }
    fields |= {
        "skill": assignment.skill and assignment.skill.model_dump(include={"name", "instructions"}),
        "feedback": assignment.feedback,
        "claims_kept": assignment.kept,
        "claims_rejected": [claim.model_dump() for claim in assignment.refused],
    }
    return {name: value for name, value in fields.items() if value}


def subtask(desk: Desk) -> dict[str, str]:
    return {"title": desk.assignment.title, "intent": desk.assignment.intent}


def show_finding(finding: Finding) -> dict[str, Any]:
    documents = sorted({ground.document for ground in finding.grounds})
    doubt = {"unconfirmed": True} if finding.verdict == "weak" else {}
    return doubt | {
        "claim": finding.id,
        "text": finding.text,
        "kind": "chart" if finding.chart else finding.kind,
        "documents": documents,
    }


def show_notes(desk: Desk) -> list[dict[str, Any]]:
    fields = {"sender", "open_questions", "risks"}
    asked = (handoff for handoff in desk.handoffs if handoff.open_questions or handoff.risks)
    return [handoff.model_dump(include=fields, exclude_defaults=True) for handoff in asked]


def show_documents(documents: tuple[SourceInfo, ...]) -> list[dict[str, Any]]:
    each = HEADINGS_IN_ALL // max(len(documents), 1)
    return [
        {
            "document": document.name,
            "passages": document.passages,
            **({"policy": True} if document.policy else {}),
            "headings": [heading.rpartition(" > ")[2][:60] for heading in document.headings[:each]],
        }
        for document in documents
    ]


def show_table(table: TableInfo) -> dict[str, Any]:
    columns = [
        {"name": column.name, "type": column.type, "unit": column.unit, "examples": column.examples[:12]}
        for column in table.columns
    ]
    return {"table": table.name, **table.model_dump(exclude={"name", "columns"}), "columns": columns}
