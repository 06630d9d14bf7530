"""Calls to a tenant's own tools: keep their answers as sources, and let a side effect happen at most once.

A call that needs a person ends its attempt and goes to the Inbox. The next attempt replays the stored steps,
comes to the same call, and finds the decision.
"""

import json
from collections.abc import Callable
from uuid import UUID

from django.db.models import QuerySet
from pydantic import JsonValue

from agents.failures import Denied, Interrupted, Looping, NoAnswer, NotSent
from agents.journal import Call, Result
from agents.mcp.models import PREFIX
from graphs.changes import Change
from graphs.inbox.help import ask_for_help
from graphs.leases import Lease, end_attempt
from graphs.models import Attempt, CallState, HelpRequest, OutsideCall, Source, Step, TaskGraph, TaskNode
from graphs.states import NodeStatus

APPROVAL, UNKNOWN = "call_approval", "call_unknown"  # kinds of request

_MAY_HAVE_RUN = (CallState.SENT, CallState.ANSWERED, CallState.ABANDONED, CallState.REPEATED)


def answers_given(task: TaskGraph) -> list[UUID]:
    """Only a model calls such tools."""
    answers = Source.objects.filter(task=task, use=Source.Use.TOOL).order_by("pk")
    return list(answers.values_list("version_id", flat=True)) if task.engine == TaskGraph.Engine.MODEL else []


def keep_answer(change: Change, node: TaskNode, step: Step, answer: JsonValue) -> None:
    """In the transaction that stores a tool's step."""
    if not (step.name.startswith(PREFIX) and isinstance(answer, dict)):
        return
    if version := answer.get("version"):
        Source.objects.create(task=change.task, version_id=str(version), use=Source.Use.TOOL)
        change.record("answer_kept", step.name, node=node, inputs=[str(version)], data={"step": step.pk})
    if "error" in answer:  # a retry should ask again, and not replay the fault
        Step.objects.filter(pk=step.pk).update(reusable=False)
    for row in _calls(node).filter(state=CallState.SENT, tool=step.name, fence=node.fence):
        row.step = step
        move_call(change, row, CallState.ANSWERED)


def hold_if_unknown(lease: Lease) -> None:
    """An earlier attempt may have died between sending a call and hearing back."""
    if lease.attempt.fence > 1 and (row := _calls(lease.node).filter(state=CallState.SENT).first()):
        with lease.fenced() as (change, node):
            _hold(change, node, row, UNKNOWN, "Its attempt ended before an answer came.")
        raise Interrupted


class SideEffect:
    """One call of one attempt: `settled` first, and unless that answers, `send`."""

    def __init__(self, lease: Lease, call: Call, key: str) -> None:
        self._lease, self._call, self._key = lease, call, key
        self._row = OutsideCall()

    def settled(self) -> JsonValue:
        """The answer if it needs no sending, or None if it may be sent. Raises if it must wait."""
        with self._lease.fenced() as (change, node):
            last = _calls(node).filter(key=self._key).last()
            if last and (answer := _answer_of(last, node)):
                _calls(node).filter(pk=last.pk).update(fence=node.fence)
                change.record(
                    "step_replayed", last.tool, node=node, data={"call": last.pk, "step": last.step_id}
                )
                return answer
            self._row = last if last and last.state not in _MAY_HAVE_RUN else self._new_row(node)
            self._row.arguments = json.dumps(self._call.arguments, ensure_ascii=False, indent=2)
            if self._row.state == CallState.APPROVED:
                return None
            # A retry's model may word the same deed differently, so any earlier use of the tool counts.
            earlier = _calls(node).filter(tool=self._call.name, state__in=_MAY_HAVE_RUN, fence__lt=node.fence)
            self._row.repeats = earlier.exists()
            if self._call.effect == "once" and not self._row.repeats:
                return None
            move_call(change, self._row, CallState.ASKED)
            _hold(change, node, self._row, APPROVAL, "")
        raise Interrupted

    def send(self, run: Callable[[], Result]) -> Result:
        """Any other error leaves the row as sent, and the next attempt takes it to a person."""
        row = self._row
        unspent = CallState.APPROVED if row.state == CallState.APPROVED else CallState.UNSENT
        with self._lease.fenced() as (change, node):
            row.fence = node.fence
            move_call(change, row, CallState.SENT)
        try:
            return run()
        except (NotSent, Denied, Looping):
            with self._lease.fenced() as (change, node):
                move_call(change, row, unspent)
            raise
        except NoAnswer as cause:
            with self._lease.fenced() as (change, node):
                _hold(change, node, row, UNKNOWN, str(cause))
            raise Interrupted from None

    def _new_row(self, node: TaskNode) -> OutsideCall:
        return OutsideCall(
            node=node, tool=self._call.name, key=self._key, state=CallState.UNSENT, fence=node.fence
        )


def move_call(change: Change, row: OutsideCall, state: CallState, *, agent: str = "scheduler") -> None:
    row.state = state
    row.save()
    data = {"call": row.pk, "state": state, "tool": row.tool}
    change.record(f"outside_call_{state}", row.tool, node=row.node, agent=agent, data=data)


def erase_calls(task: TaskGraph) -> None:
    """For a purge. Their keys stay, so that none is made again."""
    OutsideCall.objects.filter(node__task=task).update(arguments="", reason="")


def _calls(node: TaskNode) -> QuerySet[OutsideCall]:
    return OutsideCall.objects.filter(node=node)


def _answer_of(row: OutsideCall, node: TaskNode) -> JsonValue:
    if row.state == CallState.DECLINED:
        return {"error": f"A person declined this call. Go on without it. {row.reason}".strip()}
    if row.state == CallState.ABANDONED:
        return {"note": f"It was sent, with an unknown result. Do not send it again. {row.reason}".strip()}
    if row.state != CallState.ANSWERED:
        return None
    answer: JsonValue = json.loads(row.step.result) if row.step else None
    if isinstance(answer, dict) and "error" in answer:
        # An attempt that only goes on gets the same fault. One that starts afresh may ask to try again.
        ended = node.attempts.filter(
            fence__gte=row.fence, ending__in=[Attempt.Ending.FAILED, Attempt.Ending.COMMITTED]
        )
        return None if ended.exists() else answer
    return answer or {"note": "This call has been made. Its answer is no longer stored."}


def _hold(change: Change, node: TaskNode, row: OutsideCall, kind: str, cause: str) -> None:
    """No rung of a ladder is spent, and the attempt's steps stay valid."""
    if kind == APPROVAL:
        problem = f"Its call to {row.tool} waits for approval in the Inbox."
    else:
        problem = f"It is not known whether its call to {row.tool} took effect. {cause}"
    end_attempt(change, node, Attempt.Ending.SUSPENDED, problem)
    change.move_node(node, NodeStatus.AWAITING_DECISION, problem=problem)
    ask_for_help(change, node=node, kind=kind, problem=problem)
    _calls(node).filter(pk=row.pk).update(request=HelpRequest.objects.get(node=node, closed_at=None))
