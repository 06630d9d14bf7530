"""Assign the ticked items, or decide them together after seeing what that affects."""

from collections import defaultdict
from contextlib import suppress
from typing import cast
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from flownex.web.refusals import telling_refusals
from flownex.web.review.arbitration import origin_url
from flownex.web.review.inbox import read_view
from flownex.web.visits import Visit, member_page
from graphs.inbox.assignees import assign_items, reviewers
from graphs.inbox.items import items_for
from graphs.models import Claim, TaskGraph, TaskNode, Verdict
from graphs.repair.impact import impact_of
from graphs.review.arbitration import decide_all
from graphs.review.choices import MOST_CHOICES, REASON_LENGTH, Choice, Verb, can_decide, subjects_of
from graphs.review.claim_decisions import claim_stamp
from graphs.review.node_decisions import node_stamp
from tenants.refusal import Refusal

Subject = TaskNode | Claim
TOLD = 5  # refusals that are named one by one


@member_page("POST")
def bulk(visit: Visit) -> HttpResponse:
    if not can_decide(visit.member):
        raise PermissionDenied
    action, ticked = visit.request.POST.get("action"), _ticked(visit)
    with telling_refusals(visit):
        if not ticked:
            raise Refusal(_("Tick at least one item first."))
        if len(ticked) > MOST_CHOICES:
            raise Refusal(_("A batch has at most %(most)s decisions.") % {"most": MOST_CHOICES})
        if action == "assign":
            _assign(visit, ticked)
        elif action in ("approve", "reject") and (page := _decide(visit, cast(Verb, action), ticked)):
            return page
    return redirect(_back(visit))


def _ticked(visit: Visit) -> dict[UUID, str]:
    """Each id, with its stamp once the confirmation page has shown it."""
    ticked = {}
    for value in visit.request.POST.getlist("item"):
        pk, _colon, stamp = value.partition(":")
        with suppress(ValueError):
            ticked[UUID(pk)] = stamp
    return ticked


def _back(visit: Visit) -> str:
    return origin_url(visit) or visit.url("inbox") + read_view(visit.request.GET).query


def _assign(visit: Visit, ticked: dict[UUID, str]) -> None:
    chosen = visit.request.POST.get("to", "")
    to = next((member for member in reviewers() if str(member.pk) == chosen), None)
    if chosen and not to:
        raise Refusal(_("That person is no longer a reviewer."))
    items = [item for item in items_for(visit.member) if item.id in ticked]
    assign_items(items=items, to=to, member=visit.member)
    news = ngettext("%(n)s item is now with %(who)s.", "%(n)s items are now with %(who)s.", len(items))
    messages.success(visit.request, news % {"n": len(items), "who": to.user.email if to else _("nobody")})


def _decide(visit: Visit, verb: Verb, ticked: dict[UUID, str]) -> HttpResponse | None:
    found = subjects_of(visit.member, list(ticked))
    subjects = [found[pk] for pk in ticked if pk in found]
    if not subjects:
        raise Refusal(_("None of these can be approved or rejected. A call for help has its own buttons."))
    reason = visit.request.POST.get("reason", "").replace("\r\n", "\n").strip()
    if not all(ticked.values()):
        return _confirm(visit, verb, subjects, others=len(ticked) - len(subjects))
    if len(reason) > REASON_LENGTH:
        return _confirm(visit, verb, subjects, refusal=_("A reason has at most 2,000 characters."))
    choices = [Choice(subject=one, decision=verb, reason=reason, seen=ticked[one.pk]) for one in subjects]
    refusals = decide_all(member=visit.member, choices=choices)
    refused = [(one, refusal) for one, refusal in zip(subjects, refusals, strict=True) if refusal]
    if len(refused) == len(subjects):
        return _confirm(visit, verb, subjects, refusal=" ".join(dict.fromkeys(map(str, refusals))))
    done = len(subjects) - len(refused)
    news = ngettext("%(n)s decision was recorded.", "%(n)s decisions were recorded.", done)
    messages.success(visit.request, news % {"n": done})
    for one, refusal in refused[:TOLD]:
        name = Truncator(one.text if isinstance(one, Claim) else one.title).chars(60)
        messages.error(visit.request, f"“{name}”: {refusal}")
    if len(refused) > TOLD:
        messages.error(visit.request, _("%(n)s more were refused.") % {"n": len(refused) - TOLD})
    return None


def _confirm(
    visit: Visit, verb: Verb, subjects: list[Subject], *, others: int = 0, refusal: str = ""
) -> HttpResponse:
    by_task: dict[TaskGraph, list[Subject]] = defaultdict(list)
    for subject in subjects:
        by_task[subject.task].append(subject)
    parts = []
    for task, own in by_task.items():
        nodes = [subject for subject in own if isinstance(subject, TaskNode)]
        claims = [subject for subject in own if isinstance(subject, Claim)]
        standing = [claim for claim in claims if claim.verdict != Verdict.REJECTED]
        parts.append(
            {
                "task": task,
                "nodes": [(node, node_stamp(node), _statements(node)) for node in nodes],
                "claims": [(claim, claim_stamp(claim)) for claim in claims],
                "impact": verb == "reject" and impact_of(task, nodes=nodes, claims=standing),
            }
        )
    context = {
        "verb": verb,
        "parts": parts,
        "count": len(subjects),
        "others": others,
        "needs_reason": verb == "reject" and any(isinstance(subject, TaskNode) for subject in subjects),
        "refusal": refusal,
        "back": _back(visit),
    }
    return visit.render("review/bulk.html", context, status=409 if refusal else 200)


def _statements(node: TaskNode) -> list[str]:
    if node.role == TaskNode.Role.SYNTHESIZER and (report := node.task.latest_report()):
        lines = report.sections.order_by("position", "sentences__position")
        return list(filter(None, lines.values_list("sentences__text", flat=True)))
    passed = node.claims.filter(current=True, verdict=Verdict.VERIFIED).order_by("position")
    return list(passed.values_list("text", flat=True))
