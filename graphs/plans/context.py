"""What an assignment carries from the task's brief, its pending plan and its conversation."""

from agents.protocol import Playbook
from graphs.claims.recall import earlier_findings
from graphs.leases import Lease
from graphs.models import Claim, Feedback, PendingPlan, TaskGraph, TaskNode
from graphs.playbooks import playbooks


def context_of(lease: Lease) -> dict[str, object]:
    """Fields of the `Assignment`. Only a Planner's and a redone Synthesizer's cost a query."""
    task, node = lease.task, lease.node
    fields: dict[str, object] = {"brief": task.brief}
    if node.role == TaskNode.Role.SYNTHESIZER and node.fence > 1:
        dropped = Feedback.objects.filter(
            report__task=task, rating=Feedback.Rating.UNHELPFUL, used_at__isnull=False
        )
        if task.engine == TaskGraph.Engine.MODEL:
            dropped = dropped.filter(comment="")  # a model is told the comment, and mends the sentence
        claims = Claim.objects.filter(sentences__feedback__in=dropped)
        fields["unwanted"] = sorted(set(claims.values_list("text", flat=True)))
    if node.role != TaskNode.Role.PLANNER:
        return fields
    if task.planned:
        return fields | {"outline": task.outline}
    if pending := PendingPlan.objects.filter(task=task).first():
        fields |= {"plan": pending.content, "request": pending.request}
        if (name := pending.content["playbook"]) not in playbooks():
            fields["playbooks"] = [Playbook(name=name, title={"en": name, "zh": name}, description="")]
    return fields | {"earlier": earlier_findings(task)}
