"""Follow-ups on a task, and feedback on its report."""

from datetime import datetime
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, Header, Query, Router, Schema
from ninja.errors import HttpError

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.new_task import Repeat
from flownex.api.paging import LARGEST_NUMBER, Paging
from flownex.api.tasks import TaskPage, load_task
from graphs.access import check_steers_task
from graphs.conversations import follow_up, thread_of
from graphs.models import Feedback, Report, Sentence, TaskGraph
from graphs.review.feedback import feedback_on, give_feedback, start_revision
from graphs.states import TaskStatus
from graphs.task_json import TaskJson, summary_json, task_json

router = Router(tags=["conversations"])


class FollowUp(Schema):
    goal: str = Field(description="A question gets a short cited reply. A request for a report gets one.")
    hold_plan: bool = False


class Version(Schema):
    version: int | None = Field(None, ge=1, le=LARGEST_NUMBER, description="By default the latest.")


class NewFeedback(Version):
    sentence: UUID | None = Field(None, description="Left out, it is about the whole report.")
    rating: Feedback.Rating | None = None
    comment: str = ""


class FeedbackJson(NewFeedback):
    id: UUID
    author: str | None
    created_at: datetime
    used_at: datetime | None = Field(description="When it started a revision.")


class FeedbackPage(Schema):
    items: list[FeedbackJson]
    count: int


class SentenceJson(Schema):
    id: UUID
    section: str
    text: str


class SentencePage(Schema):
    items: list[SentenceJson]
    count: int


class RevisionJson(Schema):
    done: list[str]
    not_done: list[str] = Field(description="What cannot be acted on, and why.")
    task: TaskJson


@router.post("/tasks/{uuid:task_id}/follow-ups", response={201: TaskJson})
def ask(request: ApiRequest, task_id: UUID, body: FollowUp, repeat: Header[Repeat]) -> TaskJson:
    """A new task in this one's conversation, which reuses its verified claims."""
    task = load_task(request, task_id)
    if task.status != TaskStatus.COMPLETED:
        raise HttpError(409, "A follow-up needs a finished task.")
    made = follow_up(task=task, member=request.auth, idempotency_key=repeat.key, **body.model_dump())
    return task_json(load_task(request, made.pk))


@router.get("/tasks/{uuid:task_id}/conversation", response=TaskPage)
def conversation(request: ApiRequest, task_id: UUID, paging: Query[Paging]) -> TaskPage:
    """The tasks of its conversation that you may see, oldest first."""
    tasks = thread_of(load_task(request, task_id), request.auth)
    return TaskPage(items=paging.items(tasks, summary_json), count=tasks.count())


@router.get("/tasks/{uuid:task_id}/sentences", response=SentencePage)
def sentences(request: ApiRequest, task_id: UUID, at: Query[Version], paging: Query[Paging]) -> SentencePage:
    """A report's sentences with their ids, to give feedback on."""
    report = _report(load_task(request, task_id), at.version)
    rows = Sentence.objects.filter(section__report=report).select_related("section")
    items = paging.items(
        rows.order_by("section__position", "position"),
        lambda row: SentenceJson(id=row.pk, section=row.section.title, text=row.text),
    )
    return SentencePage(items=items, count=rows.count())


@router.get("/tasks/{uuid:task_id}/feedback", response=FeedbackPage)
def list_feedback(request: ApiRequest, task_id: UUID, paging: Query[Paging]) -> FeedbackPage:
    """On every version, oldest first."""
    rows = feedback_on(load_task(request, task_id))
    return FeedbackPage(items=paging.items(rows, _feedback_json), count=rows.count())


@router.post("/tasks/{uuid:task_id}/feedback", response={201: FeedbackJson})
def add_feedback(request: ApiRequest, task_id: UUID, body: NewFeedback) -> FeedbackJson:
    task = load_task(request, task_id)
    own = Sentence.objects.filter(section__report__task=task)
    sentence = get_object_or_404(own, pk=body.sentence) if body.sentence else None
    report = sentence.section.report if sentence and not body.version else _report(task, body.version)
    given = give_feedback(
        report=report,
        sentence=sentence,
        rating=body.rating or "",
        comment=body.comment,
        author=request.auth.user,
    )
    return _feedback_json(given)


@router.post("/tasks/{uuid:task_id}/revision", response=RevisionJson)
def revise(request: ApiRequest, task_id: UUID) -> RevisionJson:
    """Have the report written again from the feedback on its latest version."""
    task = load_task(request, task_id)
    check_steers_task(request.auth, task)
    with refusals_as_conflicts():
        heard = start_revision(task=task, actor=request.auth.user)
    return RevisionJson(done=heard.done, not_done=heard.not_done, task=task_json(load_task(request, task_id)))


def _report(task: TaskGraph, version: int | None) -> Report:
    reports = task.reports.filter(version=version) if version else task.reports.order_by("-version")
    if not (report := reports.first()):
        raise HttpError(
            409, "The task has no such version of its report." if version else "There is no report yet."
        )
    return report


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
