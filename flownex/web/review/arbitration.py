"""The Decision pages: a claim, a node's output or a report on the left, and its evidence on the right."""

from collections.abc import Callable
from typing import cast, get_args
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from agents.protocol import Handoff, Review
from agents.tools.files import HANDOFF_FILE, RESERVED, REVIEW_FILE
from agfs import spaces
from flownex.web.review import grounds
from flownex.web.review.inbox import arranged, decision_url, read_view
from flownex.web.visits import Visit, member_page
from graphs.access import among, visible_tasks
from graphs.inbox.items import Kind, items_for
from graphs.models import Appraisal, Claim, Decision, Section, TaskNode
from graphs.repair.impact import impact_of
from graphs.review.approvals import approval_for, content_digest
from graphs.review.arbitration import decide
from graphs.review.choices import Choice, Verb, can_decide, is_barred
from graphs.review.claim_decisions import claim_stamp, history_of, obstacle_to_approval, ruling_on
from graphs.review.claim_edits import Doubted
from graphs.review.node_decisions import can_reject, node_stamp
from graphs.states import NodeStatus, TaskStatus
from tenants.refusal import Refusal

Context = dict[str, object]


class _Origin(forms.Form):
    back = forms.UUIDField()  # the node whose Decision page led here


@member_page("GET", "HEAD", "POST")
def claim(visit: Visit, task_id: UUID, claim_id: UUID) -> HttpResponse:
    found = get_object_or_404(Claim.objects.select_related("node"), task=visit.task(task_id), pk=claim_id)
    return _page(visit, found, "review/claim.html", lambda: _claim_context(found))


@member_page("GET", "HEAD", "POST")
def node(visit: Visit, task_id: UUID, node_id: UUID) -> HttpResponse:
    found = get_object_or_404(TaskNode.objects, task=visit.task(task_id), pk=node_id)
    return _page(visit, found, "review/node.html", lambda: _node_context(found))


def origin_url(visit: Visit) -> str:
    form = _Origin(visit.request.GET)
    held = TaskNode.objects.filter(among(visible_tasks(visit.member)), status=NodeStatus.AWAITING_REVIEW)
    origin = held.filter(pk=form.cleaned_data["back"]).first() if form.is_valid() else None
    return visit.url("decision", origin.task_id, origin.pk) if origin else ""


def _page(
    visit: Visit, subject: TaskNode | Claim, template: str, shown: Callable[[], Context]
) -> HttpResponse:
    task, member, refusal = subject.task, visit.member, None
    place = _place(visit, subject)
    if (posted := visit.posted) is not None:
        if posted.get("decision") not in get_args(Verb):
            return HttpResponseBadRequest()
        typed = {name: posted.get(name, "") for name in ("reason", "text", "seen")}
        verb, overrule = cast(Verb, posted["decision"]), "overrule" in posted
        try:
            decide(member=member, choice=Choice(subject=subject, decision=verb, overrule=overrule, **typed))
        except Refusal as error:
            refusal = error
            subject.refresh_from_db()
        else:
            messages.success(visit.request, _("Your decision was recorded."))
            return redirect(origin_url(visit) or _onward(visit, subject, place))
    context = {
        "task": task,
        "decides": can_decide(member) and task.status != TaskStatus.CANCELLED,
        "barred": is_barred(member, task),
        "refusal": refusal,
        "doubted": isinstance(refusal, Doubted),
        "tried": visit.request.POST.get("decision"),
        "origin": origin_url(visit),
        "inbox": visit.url("inbox") + read_view(visit.request.GET).query,
    }
    return visit.render(template, {**context, **place, **shown()}, status=409 if refusal else 200)


def _place(visit: Visit, subject: TaskNode | Claim) -> Context:
    """Where it stands among the items to decide, under the filter that the address carries."""
    at, member = read_view(visit.request.GET), visit.member
    items = [
        item
        for item in items_for(member)
        if item.id == subject.pk
        or (item.kind != Kind.HELP and item.assignee in (None, member) and at.admits(item, member))
    ]
    items = arranged(items, at)
    here = next((n for n, item in enumerate(items) if item.id == subject.pk), None)
    if here is None:
        return {"following": items and decision_url(visit, items[0], at)}
    others = [*items[here + 1 :], *items[:here]]
    return {
        "section": "inbox",
        "item": items[here],
        "number": here + 1,
        "of": len(items),
        "others": [item.id for item in others],
        "following": others and decision_url(visit, others[0], at),
        "preceding": others and decision_url(visit, others[-1], at),
    }


def _onward(visit: Visit, subject: TaskNode | Claim, place: Context) -> str:
    """To the next item that is still waiting; from one that was not in the Inbox, to its task."""
    if "item" not in place:
        return visit.url("task", subject.task_id)
    at, waiting = read_view(visit.request.GET), {item.id: item for item in items_for(visit.member)}
    following = next((waiting[pk] for pk in cast(list[UUID], place["others"]) if pk in waiting), None)
    return decision_url(visit, following, at) if following else visit.url("inbox") + at.query


def _claim_context(claim: Claim) -> Context:
    edit = Decision.objects.filter(replaces=claim).first()
    return {
        "claim": claim,
        "line": grounds.claim_line(claim),
        "seen": claim_stamp(claim),
        "decisions": list(history_of(claim)),
        "ruling": ruling_on(claim),
        "successor": edit and edit.claim_id,
        "obstacle": obstacle_to_approval(claim),
        "impact": claim.verdict != "rejected" and impact_of(claim.task, claims=[claim]),
    }


def _node_context(node: TaskNode) -> Context:
    # Taken first: if the node changes while the page is made, a decision from that page is refused.
    seen, digest = node_stamp(node), content_digest(node)
    words = list(node.approvals.all())
    last = words[-1] if words else None
    context: Context = {
        "node": node,
        "seen": seen,
        "words": [(word, word.digest == digest) for word in words],
        "held": node.status == NodeStatus.AWAITING_REVIEW,
        "approval": approval_for(node, digest),
        "can_reject": can_reject(node),
        "impact": impact_of(node.task, nodes=[node]),
    }
    report = node.role == TaskNode.Role.SYNTHESIZER and node.task.latest_report()
    if report:
        sections, dropped = grounds.report_lines(report, last)
        appraisal = Appraisal.objects.filter(report=report).first()
        context["editable"] = report.sections.filter(kind=Section.Kind.BODY).exists()
        return context | {"report": report, "sections": sections, "dropped": dropped, "appraisal": appraisal}
    lines, dropped = grounds.node_lines(node, last)
    return (
        context | {"sections": [("", lines)], "dropped": dropped if can_reject(node) else []} | _papers(node)
    )


def _papers(node: TaskNode) -> Context:
    """What else the node hands on."""
    stored = spaces.files(node.task.space_id).filter(path__in=[file["path"] for file in node.output_manifest])
    files = {file.path.removeprefix(f"{node.folder}/"): file for file in stored}
    handoff, review = files.get(HANDOFF_FILE), files.get(REVIEW_FILE)
    conflicts = Review.model_validate_json(spaces.read(review)).conflicts if review else ()
    sides = Claim.objects.filter(
        task=node.task_id, current=True, ref__in=[r for c in conflicts for r in c.sides]
    )
    texts = dict(sides.values_list("ref", "text"))
    return {
        "handoff": handoff and Handoff.model_validate_json(spaces.read(handoff)),
        "conflicts": [(c.topic, [texts[ref] for ref in c.sides if ref in texts]) for c in conflicts],
        "files": sorted(files.items(), key=lambda named: (named[0] in RESERVED, named[0])),
    }
