"""A task's plan before it runs, and the tenant's playbooks."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Body, Field, Query, Router, Schema
from ninja.errors import HttpError

from agents.protocol import Heading, Question
from flownex.api.auth import ApiRequest
from flownex.api.paging import Page, Paging
from flownex.api.tasks import load_task, load_task_to_steer
from graphs.models import SavedPlaybook, TaskGraph
from graphs.plans import actions, saved
from graphs.plans.edits import Edit
from graphs.plans.shape import PlannedNode, plan_of, revision_of
from graphs.playbooks import playbooks
from graphs.task_json import TaskJson, task_json

router = Router(tags=["plans"])


class PlanJson(Schema):
    held: bool = Field(description="Whether it waits for a person, and so can be changed or started.")
    revision: int | None = Field(description="Rises with each change. Null once the task has started.")
    title: str
    nodes: list[PlannedNode] = Field(description="Without those that code adds, such as the review.")
    outline: list[Heading]
    acceptance: list[str]
    questions: list[Question]
    assumptions: list[str]


class ChangedPlanJson(PlanJson):
    done: list[str]
    not_done: list[str] = Field(description="With no model: the parts of the request left undone, and why.")


class Seen(Schema):
    revision: int | None = Field(None, description="If the plan is no longer at it, the answer is 409.")


class Edits(Seen):
    edits: list[Edit] = Field(min_length=1, max_length=500)


class Request(Seen):
    request: str


class Answers(Seen):
    answers: list[str] = Field(max_length=3, description="In the questions' order. An empty one skips.")


class NewPlaybook(Schema):
    name: str
    description: str = ""


class PlaybookJson(NewPlaybook):
    id: UUID | None = Field(description="Null for one that is built in.")


@router.get("/tasks/{uuid:task_id}/plan", response=PlanJson)
def get_plan(request: ApiRequest, task_id: UUID) -> PlanJson:
    """409 until the Planner has made one."""
    return _plan_json(load_task(request, task_id))


@router.patch("/tasks/{uuid:task_id}/plan", response=PlanJson)
def edit_plan(request: ApiRequest, task_id: UUID, body: Edits) -> PlanJson:
    """Add, change, move and remove nodes of a held plan. All of the edits are made, or none."""
    task = load_task_to_steer(request, task_id)
    actions.edit_plan(task=task, edits=body.edits, actor=request.auth.user, revision=body.revision)
    return _plan_json(load_task(request, task_id))


@router.post("/tasks/{uuid:task_id}/plan/requests", response=ChangedPlanJson)
def request_plan_change(request: ApiRequest, task_id: UUID, body: Request) -> ChangedPlanJson:
    """Ask for a change in words. With a model the Planner runs again: wait until `held` is true once more."""
    task = load_task_to_steer(request, task_id)
    heard = actions.request_change(task=task, actor=request.auth.user, **body.model_dump())
    return ChangedPlanJson(
        **dict(_plan_json(load_task(request, task_id))), done=heard.done, not_done=heard.not_done
    )


@router.post("/tasks/{uuid:task_id}/plan/answers", response=PlanJson)
def answer_plan_questions(request: ApiRequest, task_id: UUID, body: Answers) -> PlanJson:
    """With a model the Planner runs again: wait until `held` is true once more."""
    task = load_task_to_steer(request, task_id)
    actions.answer_questions(task=task, actor=request.auth.user, **body.model_dump())
    return _plan_json(load_task(request, task_id))


@router.post("/tasks/{uuid:task_id}/plan/start", response=TaskJson)
def start_plan(request: ApiRequest, task_id: UUID, body: Body[Seen | None] = None) -> TaskJson:
    """Questions that are still open are skipped, and the report states what was assumed."""
    task = load_task_to_steer(request, task_id)
    revision = body.revision if body else None
    return task_json(actions.start_plan(task=task, actor=request.auth.user, revision=revision))


@router.post("/tasks/{uuid:task_id}/plan/playbook", response={201: PlaybookJson})
def save_playbook(request: ApiRequest, task_id: UUID, body: NewPlaybook) -> PlaybookJson:
    """Keep the plan for the whole tenant. Its name is then a `playbook` for new tasks."""
    task = load_task(request, task_id)
    return _playbook_json(saved.save_playbook(task=task, actor=request.auth, **body.model_dump()))


@router.get("/playbooks", response=Page[PlaybookJson])
def list_playbooks(request: ApiRequest, paging: Query[Paging]) -> Page[PlaybookJson]:
    """The built-in ones, and then the tenant's own."""
    every = [
        PlaybookJson(id=None, name=book.name, description=book.description) for book in playbooks().values()
    ]
    every += map(_playbook_json, saved.saved_playbooks().defer("content"))
    return paging.page(every, lambda playbook: playbook)


@router.delete("/playbooks/{uuid:playbook_id}", response={204: None})
def remove_playbook(request: ApiRequest, playbook_id: UUID) -> None:
    """For whoever saved it, or an admin."""
    saved.remove_playbook(
        playbook=get_object_or_404(SavedPlaybook.objects, pk=playbook_id), actor=request.auth
    )


def _plan_json(task: TaskGraph) -> PlanJson:
    revision = revision_of(task)
    if not (plan := plan_of(task)):
        raise HttpError(409, "The Planner has not made a plan yet.")
    shown = {
        name: getattr(plan, name) for name in ("title", "outline", "acceptance", "questions", "assumptions")
    }
    return PlanJson(held=actions.is_held(task), revision=revision, nodes=list(plan.subtasks), **shown)


def _playbook_json(playbook: SavedPlaybook) -> PlaybookJson:
    return PlaybookJson(id=playbook.pk, name=playbook.name, description=playbook.description)
