"""When a source is purged: the Planner's words in plans outside the graph, and readers' comments."""

from graphs.changes import Change
from graphs.models import Feedback, PendingPlan, SavedPlaybook


def erase_plans_and_comments(change: Change, mark: str) -> None:
    """As on nodes, titles stay, and what was written from the documents' headings and columns goes."""
    task = change.task
    PendingPlan.objects.filter(task=task).update(request="")
    rows: list[PendingPlan | SavedPlaybook] = [*PendingPlan.objects.filter(task=task)]
    rows += SavedPlaybook.objects.filter(origin=task)
    for row in rows:
        row.content |= {
            "subtasks": [node | {"intent": node["title"], "queries": []} for node in row.content["subtasks"]],
            "outline": [heading | {"intent": ""} for heading in row.content["outline"]],
            "acceptance": [],
            "questions": [],
            "assumptions": [],
        }
        row.save(update_fields=["content"])
    change.set(brief=task.brief | {"assumptions": [], "answers": {}})
    Feedback.objects.filter(report__task=task).exclude(comment="").update(comment=mark)
