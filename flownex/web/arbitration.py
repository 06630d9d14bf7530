"""The claims that wait for a person, and the page on which one is decided beside its evidence."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from flownex.web.selection import Address, read_filter
from flownex.web.visits import Visit, member_page
from graphs.arbitration import can_decide, decide_claim, obstacle_to_approval, waiting_claims
from graphs.models import Claim
from tenants.refusal import Refusal

PAGE_SIZE = 20


@member_page("GET", "HEAD")
def queue(visit: Visit) -> HttpResponse:
    claims = waiting_claims(visit.member).select_related("task", "node")
    page = Paginator(claims, PAGE_SIZE).get_page(read_filter(visit.request.GET).page)
    return visit.render("inbox/claims.html", {"page": page, "at": Address()})


@member_page("GET", "HEAD", "POST")
def claim(visit: Visit, task_id: UUID, claim_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    claim = get_object_or_404(Claim.objects.select_related("node"), task=task, pk=claim_id)
    refusal = ""
    if (posted := visit.posted) is not None:
        if posted.get("decision") not in ("approve", "reject"):
            return HttpResponseBadRequest()
        queued = waiting_claims(visit.member).filter(pk=claim.pk).exists()
        try:
            approve = posted["decision"] == "approve"
            decide_claim(claim=claim, member=visit.member, approve=approve, reason=posted.get("reason", ""))
        except Refusal as error:
            refusal = str(error)
        else:
            messages.success(visit.request, _("Your decision was recorded."))
            return redirect(_onward(visit) if queued else visit.url("task", task.pk))
    citations = claim.citations.select_related("version__document", "passage")
    decisions = list(claim.decisions.select_related("person").order_by("created_at"))
    context = {
        "task": task,
        "claim": claim,
        "evidence": [
            (c, c.passage.text.partition(c.quote) if c.passage and c.quote else None) for c in citations
        ],
        "premises": claim.premises.order_by("node__position", "position"),
        "decisions": decisions,
        "open": can_decide(visit.member) and claim.current and all(decision.model for decision in decisions),
        "obstacle": obstacle_to_approval(claim),
        "refusal": refusal,
    }
    return visit.render("task/decision.html", context, status=409 if refusal else 200)


def _onward(visit: Visit) -> str:
    following = waiting_claims(visit.member).first()
    return visit.url("claim", following.task_id, following.pk) if following else visit.url("inbox")
