"""What the Planner is shown of a plan to change and of an earlier task, and how its choices are read."""

from typing import Any

from agents.protocol import Assignment, Message, Plan
from agents.roles.briefs import show_finding
from agents.skills.recall import is_recall, with_recall


class Reuse(Message):
    section: str
    claims: tuple[str, ...]


class FollowUpPlan(Plan):
    reuse: tuple[Reuse, ...] = ()


def show_plan(plan: Plan | None) -> dict[str, Any]:
    """Without the nodes that reuse claims, which code makes again from the Planner's `reuse`."""
    if plan is None:
        return {}
    shown = plan.model_dump(mode="json", exclude_defaults=True)
    shown["subtasks"] = [node for node in shown["subtasks"] if not is_recall(node["key"])]
    for part, keys in (("subtasks", "depends_on"), ("outline", "subtasks")):
        for item in shown[part]:
            item[keys] = [key for key in item.get(keys, ()) if not is_recall(key)]
    return shown


def show_earlier(job: Assignment) -> list[dict[str, Any]]:
    return [show_finding(finding) | {"claim": f"e{place}"} for place, finding in enumerate(job.earlier, 1)]


def with_reuse(reply: FollowUpPlan, job: Assignment) -> Plan:
    ids = {f"e{place}": finding.id for place, finding in enumerate(job.earlier, 1)}
    chosen = {
        place: [
            ids[name]
            for reuse in reply.reuse
            if reuse.section.strip() == heading.title.strip() or len(reply.outline) == 1
            for name in reuse.claims
            if name in ids
        ]
        for place, heading in enumerate(reply.outline)
    }
    return with_recall(Plan.model_validate(reply.model_dump()), chosen, job.language)
