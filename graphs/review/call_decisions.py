"""A person's word on a call with side effects: send it, or go on without it."""

from django.utils.translation import gettext as _

from graphs.access import check_steers_task
from graphs.changes import changing
from graphs.inbox.help import close_requests
from graphs.models import CallState, OutsideCall
from graphs.outside_calls import move_call
from graphs.repair.invalidation import go_on
from graphs.review.choices import can_decide, check_reason, is_barred
from graphs.states import NodeStatus
from knowledge.access import NotAllowed
from tenants.models import Member
from tenants.refusal import Refusal


def decide_call(*, call: OutsideCall, approve: bool, reason: str = "", actor: Member) -> OutsideCall:
    """Approving one whose result is unknown sends it again. The task's creator may always say no."""
    reason, agent = check_reason(reason), actor.user.email
    with changing(call.node.task_id) as change:
        check_steers_task(actor, change.task)
        if approve and not can_decide(actor):
            raise NotAllowed(_("Only a reviewer or an admin can approve a call."))
        if approve and is_barred(actor, change.task):
            raise NotAllowed(_("You started this task, so someone else must approve its calls."))
        call = OutsideCall.objects.select_related("node", "request__closed_by").get(pk=call.pk)
        _check_waiting(call, approve=approve)
        call.decided_by, call.reason = actor.user, reason
        if call.state == CallState.ASKED:
            move_call(change, call, CallState.APPROVED if approve else CallState.DECLINED, agent=agent)
        else:
            move_call(change, call, CallState.REPEATED if approve else CallState.ABANDONED, agent=agent)
        if call.state == CallState.REPEATED:
            same = {name: getattr(call, name) for name in ("node", "tool", "key", "arguments", "fence")}
            again = OutsideCall(**same, repeats=True, decided_by=actor.user)
            move_call(change, again, CallState.APPROVED, agent=agent)
        close_requests(change, call.node, by=actor.user)
        change.move_node(call.node, NodeStatus.STALE, agent=agent, problem="")
        go_on(change, agent=agent)
    return call


def _check_waiting(call: OutsideCall, *, approve: bool) -> None:
    if not call.request or call.request.closed_at:
        if call.request and (who := call.request.closed_by):
            raise Refusal(_("%(who)s has already dealt with this call.") % {"who": who.email})
        raise Refusal(_("This call is not waiting for a decision."))
    if approve and not call.arguments:
        raise Refusal(
            _("A purge has removed this call’s arguments. Retry the node, or go on without the call.")
        )
