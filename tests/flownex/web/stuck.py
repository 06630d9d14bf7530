"""Store tasks that wait for a person. Needs a tenant in scope."""

from graphs.changes import changing
from graphs.inbox.help import ask_for_help
from graphs.models import HelpRequest
from tests.graphs.reports.stored import store_node, store_task


def failed_request(member, *, title="Rivals", problem="Nothing was found.", critical=False, **fields):
    task = store_task(creator=member.user, status="paused", pause_reason="person", problem=problem, **fields)
    done = store_node(task, "costs")
    failed = store_node(task, "rivals", title=title, status="failed", problem=problem, critical=critical)
    store_node(
        task, "report", after=[done, failed], title="Write it up", role="synthesizer", status="pending"
    )
    with changing(task.pk) as change:
        ask_for_help(change, node=failed, kind="too_little_evidence", problem=problem)
    return HelpRequest.objects.get(task=task)


def paused_request(member, reason, *, problem="It cannot go on.", **fields):
    task = store_task(creator=member.user, status="paused", pause_reason=reason, problem=problem, **fields)
    store_node(task, "costs", status="ready")
    with changing(task.pk) as change:
        ask_for_help(change, kind=reason, problem=problem)
    return HelpRequest.objects.get(task=task)
