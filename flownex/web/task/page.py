"""The Task page: its header, and which tab and inspector it shows."""

from collections import Counter
from dataclasses import replace
from uuid import UUID

from django.db.models import Count
from django.http import HttpResponse

from flownex.web.amounts import task_meters
from flownex.web.task import tabs
from flownex.web.task.conversation import conversation_panel
from flownex.web.task.files import files_tab
from flownex.web.task.inspectors import citation_inspector, node_inspector
from flownex.web.task.replay_tab import replay_tab
from flownex.web.task.research_tab import research_tab
from flownex.web.task.selection import TABS, Selection, read_selection
from flownex.web.task.timeline_tab import timeline_tab
from flownex.web.tasks.new_task import playbook_title
from flownex.web.visits import Visit, member_page
from graphs.models import Claim, TaskGraph, TaskNode
from graphs.review.approvals import approvers_of
from graphs.states import NODE_DONE, NodeStatus, PauseReason, TaskStatus
from graphs.workers.roster import why_unserved

_TAB_CONTEXTS = {
    "report": tabs.report_tab,
    "research": research_tab,
    "graph": tabs.graph_tab,
    "claims": tabs.claims_tab,
    "files": files_tab,
    "events": tabs.events_tab,
    "timeline": timeline_tab,
    "replay": replay_tab,
}


@member_page("GET", "HEAD")
def task(visit: Visit, task_id: UUID) -> HttpResponse:
    at = read_selection(visit.request.GET)
    shown = visit.task(task_id)
    context = task_context(visit.member.tenant.code, shown, at) | conversation_panel(visit, shown)
    return visit.render(
        "task/page.html", {**context, "socket": visit.url("task", task_id) + "live/" + at.link()}
    )


def task_context(tenant: str, task: TaskGraph, at: Selection) -> dict[str, object]:
    """Nothing here depends on who is looking, so one rendering serves everyone who may."""
    at = replace(
        at,
        tab=at.tab
        or ("report" if task.status == TaskStatus.COMPLETED else "research" if task.web else "graph"),
    )
    nodes = list(TaskNode.objects.filter(task=task).only("key", "role", "title", "status", "problem"))
    claims = Claim.objects.filter(task=task, current=True).values_list("verdict").annotate(count=Count("*"))
    held = [node for node in nodes if node.status == NodeStatus.AWAITING_REVIEW and not task.ended]
    failed = [node for node in nodes if node.status == NodeStatus.FAILED]
    asking = [node for node in nodes if node.status == NodeStatus.AWAITING_DECISION]
    verdicts = Counter(dict(claims))
    return {
        "tenant": tenant,
        "task": task,
        "at": at,
        "tabs": [(name, label) for name, label in TABS.items() if task.web or name != "research"],
        "playbook": playbook_title(task.playbook),
        "done": sum(node.status in NODE_DONE for node in nodes),
        "total": len(nodes),
        "verdicts": verdicts,
        "claim_count": verdicts.total(),
        "failed": failed,
        "asking": asking,
        "held": held,
        "no_approver": held and not approvers_of(task),
        "retrying": [node for node in nodes if node.status == NodeStatus.READY and node.problem],
        "unserved": why_unserved(task),
        "meters": task_meters(task),
        "only_asking": task.pause_reason == PauseReason.PERSON and not failed,
        "resumable": task.status in (TaskStatus.PAUSED, TaskStatus.FAILED, TaskStatus.CANCELLED),
        **_TAB_CONTEXTS[at.tab](task, at),
        **_inspector(task, at),
    }


def _inspector(task: TaskGraph, at: Selection) -> dict[str, object]:
    if at.citation:
        return {"inspector": citation_inspector(task, at.citation, at.sentence)}
    return {"inspector": node_inspector(task, at.node)} if at.node else {}
