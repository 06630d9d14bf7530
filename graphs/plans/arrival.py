"""Take in the Planner's plan: hold it for a person, or start it."""

from agents.models import Profile
from agents.protocol import Plan
from agents.skills.recall import RECALL, is_recall
from graphs.briefs import amend_brief
from graphs.changes import Change
from graphs.localising.counts import counted
from graphs.models import PendingPlan, TaskNode
from graphs.plans.planning import PLANNER, install_plan
from graphs.plans.shape import EditablePlan, PlannedNode

MOST_QUESTIONS, MOST_ASSUMPTIONS, NOTE_LENGTH = 3, 5, 300
_SET_BY_PEOPLE = {"profile", "failure_policy", "needs_review", "critical"}


def receive_plan(change: Change, planner: TaskNode, made: Plan) -> None:
    pending = PendingPlan.objects.filter(task=change.task).first()
    plan = _editable(change, made, EditablePlan.model_validate(pending.content) if pending else None)
    # A draft that is only checked has no nodes to shape.
    if change.task.hold_plan and plan.subtasks:
        change.set(title=" ".join(plan.title.split()))
        store_plan(change, pending or PendingPlan(task=change.task), plan, "plan_held", agent="planner")
    else:
        launch(change, plan, planner)


def store_plan(change: Change, pending: PendingPlan, plan: EditablePlan, event: str, *, agent: str) -> None:
    pending.content, pending.request = plan.model_dump(mode="json"), ""
    pending.revision += 1
    pending.save()
    nodes = [node.model_dump(include={"key", "role", "depends_on"}) for node in plan.subtasks]
    data = {"revision": pending.revision, "nodes": nodes}
    change.record(event, counted(len(nodes), "sub-task"), agent=agent, data=data)


def launch(change: Change, plan: EditablePlan, planner: TaskNode | None = None) -> None:
    """A question that nobody answered becomes an assumption, which the report states."""
    assumed = [*plan.assumptions, *(question.assumption for question in plan.questions)]
    if assumed:
        amend_brief(change, assumptions=list(dict.fromkeys(filter(None, assumed))))
    if change.task.hold_plan:
        change.set(hold_plan=False)
    PendingPlan.objects.filter(task=change.task).delete()
    install_plan(change, planner or change.task.nodes.get(key=PLANNER), plan)


def _editable(change: Change, made: Plan, before: EditablePlan | None) -> EditablePlan:
    """A node that the Planner kept also keeps what a person set on it."""
    earlier = {node.key: node for node in before.subtasks} if before else {}
    profiles = set(Profile.objects.values_list("role", "name")) if earlier else set()
    nodes = []
    for subtask in made.subtasks:
        values = subtask.model_dump()
        if kept := earlier.get(subtask.key):
            values |= kept.model_dump(include=_SET_BY_PEOPLE)
            values["critical"] |= subtask.critical
            values["skill"] = subtask.skill or kept.skill
            values["profile"] = kept.profile if (subtask.role, kept.profile) in profiles else ""
        if change.task.follows_id and is_recall(subtask.key):
            values["skills"] = [RECALL]
        nodes.append(PlannedNode.model_validate(values))
    answered = change.task.brief.get("answers", {})
    questions = [
        {"text": text, "assumption": _note(question.assumption)}
        for question in made.questions
        if (text := _note(question.text)) and text not in answered
    ]
    notes = {
        "questions": questions[:MOST_QUESTIONS],
        "assumptions": list(filter(None, map(_note, made.assumptions)))[:MOST_ASSUMPTIONS],
    }
    return EditablePlan.model_validate(made.model_dump() | notes | {"subtasks": nodes})


def _note(text: str) -> str:
    return " ".join(text.split())[:NOTE_LENGTH]
