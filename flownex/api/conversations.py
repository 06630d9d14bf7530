"""Follow-ups on a task, and feedback on its report."""

from datetime import datetime
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, Header, Query, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.new_task import Repeat
from flownex.api.paging import LARGEST_NUMBER, Page, Paging
from flownex.api.tasks import load_task, load_task_to_steer, task_after_action
from graphs.conversations import follow_up, thread_of
from graphs.exports.storing import report_of
from graphs.models import Feedback, Sentence
from graphs.review.feedback import feedback_on, give_feedback
from graphs.review.revision import start_revision
from graphs.task_json import TaskJson, TaskSummaryJson, summary_json, task_json
from graphs.tasks import check_goal

router = Router(tags=["conversations"])


class FollowUp(Schema):
    goal: str = Field(description="A question gets a short cited reply. A request for a report gets one.")
    hold_plan: bool = False


class NewFeedback(Schema):
    version: int | None = Field(None, ge=1, le=LARGEST_NUMBER, description="By default the latest.")
    sentence: UUID | None = Field(None, description="Left out, it is about the whole report.")
    rating: Feedback.Rating | None = None
    comment: str = ""


class FeedbackJson(NewFeedback):
    id: UUID
    author: str | None
    created_at: datetime
    used_at: datetime | None = Field(description="When it started a revision.")


class RevisionJson(Schema):
    done: list[str]
    not_done: list[str] = Field(description="What cannot be acted on, and why.")
    task: TaskJson


@router.post("/tasks/{uuid:task_id}/follow-ups", response={201: TaskJson})
def start_follow_up(request: ApiRequest, task_id: UUID, body: FollowUp, repeat: Header[Repeat]) -> TaskJson:
    """A new task in this one's conversation, which reuses its verified claims."""
    task = load_task(request, task_id)
    check_goal(body.goal)
    with refusals_as_conflicts():
        made = follow_up(task=task, member=request.auth, idempotency_key=repeat.key, **body.model_dump())
    return task_json(load_task(request, made.pk))


@router.get("/tasks/{uuid:task_id}/conversation", response=Page[TaskSummaryJson])
def list_conversation(request: ApiRequest, task_id: UUID, paging: Query[Paging]) -> Page[TaskSummaryJson]:
    """The tasks of its conversation that you may see, oldest first."""
    tasks = thread_of(load_task(request, task_id), request.auth)
    return paging.page(tasks, summary_json)


@router.get("/tasks/{uuid:task_id}/feedback", response=Page[FeedbackJson])
def list_feedback(request: ApiRequest, task_id: UUID, paging: Query[Paging]) -> Page[FeedbackJson]:
    """On every version, oldest first."""
    rows = feedback_on(load_task(request, task_id))
    return paging.page(rows, _feedback_json)


@router.post("/tasks/{uuid:task_id}/feedback", response={201: FeedbackJson})
def add_feedback(request: ApiRequest, task_id: UUID, body: NewFeedback) -> FeedbackJson:
    task = load_task(request, task_id)
    own = Sentence.objects.filter(section__report__task=task)
    sentence = get_object_or_404(own, pk=body.sentence) if body.sentence else None
    with refusals_as_conflicts():
        report = sentence.section.report if sentence and not body.version else report_of(task, body.version)
    given = give_feedback(
        report=report,
        sentence=sentence,
        rating=body.rating or "",
        comment=body.comment,
        author=request.auth.user,
    )
    return _feedback_json(given)


@router.post("/tasks/{uuid:task_id}/revision", response=RevisionJson)
def revise_report(request: ApiRequest, task_id: UUID) -> RevisionJson:
    """Have the report written again from the feedback on its latest version."""
    task = load_task_to_steer(request, task_id)
    with refusals_as_conflicts():
        heard = start_revision(task=task, actor=request.auth.user)
    return RevisionJson(done=heard.done, not_done=heard.not_done, task=task_after_action(task_id))


def _feedback_json(feedback: Feedback) -> FeedbackJson:
    return FeedbackJson(
        id=feedback.pk,
        version=feedback.report.version,
        sentence=feedback.sentence_id,
        rating=Feedback.Rating(feedback.rating) if feedback.rating else None,
        comment=feedback.comment,
        author=feedback.author.email if feedback.author else None,
        created_at=feedback.created_at,
        used_at=feedback.used_at,
    )
