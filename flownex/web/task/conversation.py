"""A task's conversation: its thread, follow-up questions, and feedback on the report."""

import hashlib
import secrets
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from flownex.web.plans.editor import tell
from flownex.web.refusals import noting_refusals, telling_refusals
from flownex.web.task.actions import steering
from flownex.web.visits import Visit, member_page
from graphs import conversations
from graphs.models import Feedback, Sentence, TaskGraph
from graphs.review import feedback as opinions
from graphs.review.revision import start_revision
from graphs.states import TaskStatus
from tenants.refusal import Refusal

TURNS_SHOWN, FEEDBACK_SHOWN = 50, 200


class FeedbackForm(forms.Form):
    version = forms.IntegerField(required=False, min_value=1, max_value=2**31 - 1)
    sentence = forms.UUIDField(required=False)
    rating = forms.ChoiceField(required=False, choices=Feedback.Rating)
    comment = forms.CharField(required=False, label=_("Comment"), widget=forms.Textarea({"rows": 3}))


def conversation_panel(visit: Visit, task: TaskGraph) -> dict[str, object]:
    """It depends on who is looking, so it stands outside the page's live part."""
    thread = list(conversations.thread_of(task, visit.member).reverse()[:TURNS_SHOWN])[::-1]
    replies = [one for one in thread if one != task and conversations.is_reply(one)]
    return {
        "thread": [(one, _reply(one) if one in replies else []) for one in thread] if len(thread) > 1 else [],
        "may_follow_up": conversations.may_follow_up(visit.member, task),
        "undermined": list(conversations.undermined(task)[:5]) if task.follows_id else [],
        "nonce": secrets.token_hex(),
    }


def _reply(task: TaskGraph) -> list[Sentence]:
    latest = task.reports.order_by("-version").values("pk")[:1]
    sentences = Sentence.objects.filter(section__report=latest, section__kind="body", claims__isnull=False)
    shown = sentences.distinct().order_by("section__position", "position")[:4]
    return list(shown) if task.status == TaskStatus.COMPLETED else []


@member_page("GET", "HEAD", "POST")
def follow_up(visit: Visit, task_id: UUID) -> HttpResponse:
    task, posted, refusal = visit.task(task_id), visit.posted, ""
    if posted is not None:
        goal = posted.get("goal", "")
        # A double click makes one task.
        key = hashlib.sha256(repr((task_id, posted.get("nonce"), goal)).encode()).hexdigest()
        try:
            made = conversations.follow_up(task=task, goal=goal, member=visit.member, idempotency_key=key)
            return redirect(visit.url("task", made.pk))
        except Refusal as cause:
            refusal = str(cause)
    context = {"task": task, "refusal": refusal, "nonce": secrets.token_hex()}
    return visit.render("conversation/follow_up.html", context, status=422 if refusal else 200)


@member_page("GET", "HEAD", "POST")
def feedback(visit: Visit, task_id: UUID) -> HttpResponse:
    """With `?sentence=`, the form opens on that sentence."""
    task = visit.task(task_id)
    asked = FeedbackForm(visit.posted or visit.request.GET)
    chosen = asked.cleaned_data if asked.is_valid() else {}
    reports = task.reports.order_by("-version")
    sentence = Sentence.objects.filter(section__report__task=task, pk__in=[chosen.get("sentence")]).first()
    report = (
        sentence.section.report if sentence else reports.filter(version=chosen.get("version") or 0).first()
    )
    if not (report := report or reports.first()):
        return redirect(visit.url("task", task_id))
    if visit.posted is not None and asked.is_valid():
        with noting_refusals(asked):
            words = {name: chosen[name] for name in ("rating", "comment")}
            opinions.give_feedback(report=report, sentence=sentence, author=visit.member.user, **words)
            return redirect(visit.url("feedback", task_id))
    context = {
        "task": task,
        "report": report,
        "form": asked,
        "chosen": sentence,
        "ratings": Feedback.Rating.choices,
        "sections": report.sections.prefetch_related("sentences"),
        "given": opinions.feedback_on(task).reverse()[:FEEDBACK_SHOWN],
        "open": opinions.open_feedback(task).count(),
    }
    refused = visit.posted is not None
    return visit.render("conversation/feedback.html", context, status=422 if refused else 200)


@member_page("POST")
@steering
def revise(visit: Visit, task_id: UUID) -> HttpResponse:
    with telling_refusals(visit):
        tell(visit, start_revision(task=visit.task(task_id), actor=visit.member.user))
        return redirect(visit.url_after_action(task_id))
    return redirect(visit.url("feedback", task_id))
