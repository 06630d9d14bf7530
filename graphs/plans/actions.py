"""What a person can do with a plan that waits: edit it, ask for a change, answer its questions, start it.

`revision`, where given, is the one that they saw. If the plan has changed since, nothing is done.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from django.utils.translation import gettext as _

from agents.extractive.doubts import asks_for_date
from graphs.briefs import amend_brief, leave_out_later, read_date
from graphs.changes import Change, changing
from graphs.models import PendingPlan, Source, TaskGraph
from graphs.plans.arrival import launch, store_plan
from graphs.plans.edits import TITLE_LENGTH, Edit, apply_edit
from graphs.plans.planning import PLANNER
from graphs.plans.shape import EditablePlan, check_plan
from graphs.plans.words import change_by_words
from graphs.repair.invalidation import invalidate
from graphs.review.approvals import check_reviewable
from graphs.scheduler import release
from graphs.states import PauseReason, TaskStatus
from graphs.tasks import actor_name
from knowledge.storable import typed_line, typed_text
from tenants.models import User
from tenants.refusal import Refusal

REQUEST_LENGTH, ANSWER_LENGTH = 2_000, 500
_NO = re.compile(r"(?:no(?:ne|pe|thing)?(?:,? thanks)?|n/a|-|没有了?|不用了?|不需要|无|否)[.。!！]?", re.I)


class NotHeld(Refusal):
    """The plan is not, or is no longer, what the person saw."""


@dataclass(frozen=True)
class Heard:
    """What came of a request in words. Both lists are empty if it went to the Planner."""

    done: list[str] = field(default_factory=list)
    not_done: list[str] = field(default_factory=list)


def is_held(task: TaskGraph) -> bool:
    return task.pause_reason == PauseReason.PLAN


def edit_plan(
    *, task: TaskGraph, edits: Sequence[Edit], actor: User | None, revision: int | None = None
) -> EditablePlan:
    """All of the edits are made, or none."""
    with _holding(task, revision) as (change, pending, plan):
        plan = _edited(task, plan, edits)
        store_plan(change, pending, plan, "plan_edited", agent=actor_name(actor))
    return plan


def request_change(
    *, task: TaskGraph, request: str, actor: User | None, revision: int | None = None
) -> Heard:
    """With a model, the Planner runs again and the task then waits again. With none, set forms are read."""
    request = typed_text(request)
    if not any(map(str.isalnum, request)) or len(request) > REQUEST_LENGTH:
        raise Refusal(_("Say what should change, in at most 2,000 characters."))
    with _holding(task, revision) as (change, pending, plan):
        if task.engine == TaskGraph.Engine.MODEL:
            _plan_again(change, pending, request, actor)
            return Heard()
        reading = change_by_words(plan, request, partial(_edited, task))
        if not reading.done:
            raise Refusal(" ".join([_("Nothing was changed."), *reading.not_done[:5]]))
        store_plan(change, pending, reading.plan, "plan_edited", agent=actor_name(actor))
    return Heard(reading.done, reading.not_done)


def answer_questions(
    *, task: TaskGraph, answers: Sequence[str], actor: User | None, revision: int | None = None
) -> None:
    """`answers` follow the order of the questions. An empty one skips its question."""
    answers = [typed_line(answer) for answer in answers]
    if any(len(answer) > ANSWER_LENGTH for answer in answers):
        raise Refusal(_("An answer has at most 500 characters."))
    with _holding(task, revision) as (change, pending, plan):
        if len(answers) > len(plan.questions):
            raise Refusal(_("There are more answers than the plan has questions."))
        given = {asked.text: answer for asked, answer in zip(plan.questions, answers, strict=False) if answer}
        if not given:
            raise Refusal(_("Answer a question, or skip them all by starting the task."))
        amend_brief(change, answers=change.task.brief.get("answers", {}) | given)
        plan = plan.model_copy(update={"questions": tuple(q for q in plan.questions if q.text not in given)})
        by_model = task.engine == TaskGraph.Engine.MODEL
        for question, answer in () if by_model else given.items():
            plan = _use_answer(change, plan, question, answer)
        store_plan(change, pending, plan, "questions_answered", agent=actor_name(actor))
        if by_model:
            _plan_again(change, pending, "Fit the plan to the analyst's answers.", actor)


def start_plan(*, task: TaskGraph, actor: User | None, revision: int | None = None) -> TaskGraph:
    with _holding(task, revision) as (change, pending, plan):
        check_plan(plan, change.task)
        if any(node.needs_review for node in plan.subtasks):
            check_reviewable(change.task)
        change.record("plan_started", "", agent=actor_name(actor), data={"revision": pending.revision})
        change.move_task(TaskStatus.PENDING, agent=actor_name(actor))
        launch(change, plan)
        release(change)
    return change.task


@contextmanager
def _holding(task: TaskGraph, revision: int | None) -> Iterator[tuple[Change, PendingPlan, EditablePlan]]:
    with changing(task.pk) as change:
        if change.task.planned:
            raise NotHeld(_("The task has started, so its plan can no longer be changed."))
        if not is_held(change.task):
            raise NotHeld(_("The plan is not waiting for anyone just now. See the task for why."))
        pending = PendingPlan.objects.get(task=task)
        if revision not in (None, pending.revision):
            raise NotHeld(_("The plan has changed since you saw it. Look at it again."))
        yield change, pending, EditablePlan.model_validate(pending.content)


def _edited(task: TaskGraph, plan: EditablePlan, edits: Sequence[Edit]) -> EditablePlan:
    templated = task.sources.filter(use=Source.Use.TEMPLATE).exists()
    for edit in edits:
        plan = apply_edit(plan, edit, templated=templated)
    check_plan(plan, task)
    return plan


def _plan_again(change: Change, pending: PendingPlan, request: str, actor: User | None) -> None:
    pending.request = request
    pending.save(update_fields=["request"])
    planner = change.task.nodes.get(key=PLANNER)
    change.record("plan_change_asked", "", node=planner, agent=actor_name(actor))
    invalidate(change, planner, agent=actor_name(actor))
    change.task.nodes.update(failures={}, feedback=[], rework_rounds=0)
    release(change)
    change.reopen(agent=actor_name(actor))


def _use_answer(change: Change, plan: EditablePlan, question: str, answer: str) -> EditablePlan:
    """The extractive engine asks only for a date, and for more topics."""
    if asks_for_date(question):
        amend_brief(change, as_of=read_date(answer))
        leave_out_later(change)
        return plan
    topics = (
        [] if _NO.fullmatch(answer) else re.split(r"[,;，、；]", re.sub(r"(?i)^(?:yes|有)\W+", "", answer))
    )
    titles = filter(None, (topic.strip(" .。").removeprefix("and ")[:TITLE_LENGTH] for topic in topics))
    return _edited(
        change.task, plan, [Edit(op="add", title=title[0].upper() + title[1:]) for title in titles]
    )
