"""Decide a call with side effects, from its card in the Inbox."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from flownex.web.refusals import telling_refusals
from flownex.web.visits import Visit, member_page
from graphs.models import OutsideCall
from graphs.review.call_decisions import decide_call
from tenants.refusal import Refusal


@member_page("POST")
def decide(visit: Visit, task_id: UUID, call_id: UUID) -> HttpResponse:
    call = get_object_or_404(OutsideCall.objects, node__task=visit.task(task_id), pk=call_id)
    decision, reason = (visit.request.POST.get(name, "") for name in ("decision", "reason"))
    with telling_refusals(visit):
        if decision not in ("approve", "reject"):
            raise Refusal(_("Choose whether to send the call."))
        decide_call(call=call, approve=decision == "approve", reason=reason, actor=visit.member)
        done = (
            _("The call will be sent.")
            if decision == "approve"
            else _("The task goes on without sending it.")
        )
        messages.success(visit.request, done)
    return redirect(visit.url("inbox"))
