"""The Plan page: a plan to read, and while it waits, to change and start."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from flownex.web.plans.node_form import OWN_POLICY, POLICIES, NodeForm, policy_name
from flownex.web.refusals import noting_refusals
from flownex.web.task.actions import steering
from flownex.web.visits import Visit, member_page
from graphs.access import manages_task
from graphs.models import TaskGraph, TaskNode
from graphs.plans import actions
from graphs.plans.edits import Edit
from graphs.plans.procedures import procedure_nodes
from graphs.plans.shape import EditablePlan, PlannedNode, plan_of, revision_of
from tenants.refusal import Refusal


@dataclass(frozen=True)
class Row:
    node: PlannedNode
    role: object
    after: list[str]
    policy: object  # empty for the usual one


class _Pressed(forms.Form):
    revision = forms.IntegerField(required=False)


@member_page("GET", "HEAD")
def plan(visit: Visit, task_id: UUID) -> HttpResponse:
    return _show(visit, visit.task(task_id))


@member_page("POST")
@steering
def arrange(visit: Visit, task_id: UUID) -> HttpResponse:
    """The buttons beside a node. Each is named for what it does, and its value is the node's key."""
    task, posted = visit.task(task_id), visit.request.POST

    def act(revision: int | None) -> None:
        keys = [node.key for node in shown.subtasks] if (shown := plan_of(task)) else []
        edit = Edit(op="remove", key=posted.get("remove", "")[:60])
        for button, step in (("up", -1), ("down", 1)):
            if (key := posted.get(button, "")) in keys:
                edit = Edit(op="move", key=key, position=max(keys.index(key) + step, 0))
        actions.edit_plan(task=task, edits=[edit], actor=visit.member.user, revision=revision)

    return _try(visit, task, act)


@member_page("POST")
@steering
def ask(visit: Visit, task_id: UUID) -> HttpResponse:
    task, request = visit.task(task_id), visit.request.POST.get("request", "")

    def act(revision: int | None) -> None:
        tell(
            visit,
            actions.request_change(task=task, request=request, actor=visit.member.user, revision=revision),
        )

    return _try(visit, task, act)


@member_page("POST")
@steering
def answer(visit: Visit, task_id: UUID) -> HttpResponse:
    task, answers = visit.task(task_id), visit.request.POST.getlist("answer")

    def act(revision: int | None) -> None:
        actions.answer_questions(task=task, answers=answers, actor=visit.member.user, revision=revision)

    return _try(visit, task, act)


@member_page("POST")
@steering
def start(visit: Visit, task_id: UUID) -> HttpResponse:
    task, posted = visit.task(task_id), visit.request.POST

    def act(revision: int | None) -> None:
        if "".join([posted.get("request", ""), *posted.getlist("answer")]).strip():
            raise Refusal(
                _("You have typed something that is not sent yet. Send it or clear it, then start.")
            )
        actions.start_plan(task=task, actor=visit.member.user, revision=revision)

    return _try(visit, task, act)


@member_page("GET", "HEAD", "POST")
@steering
def node(visit: Visit, task_id: UUID) -> HttpResponse:
    """With `?key=`, an existing node; without, a new one."""
    task, key = visit.task(task_id), visit.request.GET.get("key", "")
    revision, shown, back = revision_of(task) or 0, plan_of(task), visit.url("plan", task_id)
    if not shown or (visit.posted is None and not actions.is_held(task)):
        return redirect(back)
    chosen = next((one for one in shown.subtasks if one.key == key), None)
    form = NodeForm(visit.posted, shown, chosen, revision)
    if key and not chosen:
        messages.error(visit.request, _("That node is no longer in the plan."))
        return redirect(back)
    if form.is_valid():
        with noting_refusals(form):
            seen = form.cleaned_data["revision"]
            actions.edit_plan(task=task, edits=[form.edit()], actor=visit.member.user, revision=seen)
            return redirect(back)
    context = {"task": task, "form": form, "back": back, "revision": revision}
    return visit.render("plan/node.html", context, status=422 if form.errors else 200)


def tell(visit: Visit, heard: actions.Heard) -> None:
    if heard.done:
        messages.success(visit.request, _("Done: %(parts)s") % {"parts": "; ".join(heard.done)[:600]})
    for part in heard.not_done[:5]:
        messages.error(visit.request, _("Not done: %(part)s") % {"part": part})


def _try(visit: Visit, task: TaskGraph, act: Callable[[int | None], None]) -> HttpResponse:
    pressed = _Pressed(visit.request.POST)
    try:
        act(pressed.cleaned_data["revision"] if pressed.is_valid() else -1)
    except Refusal as refusal:
        return _show(visit, visit.task(task.pk), str(refusal))
    return redirect(visit.url("plan" if actions.is_held(visit.task(task.pk)) else "task", task.pk))


def _show(visit: Visit, task: TaskGraph, refusal: str = "") -> HttpResponse:
    revision, shown = revision_of(task) or 0, plan_of(task)
    if not shown:
        return redirect(visit.url("task", task.pk))
    typed = [*visit.request.POST.getlist("answer"), *[""] * len(shown.questions)]
    context = {
        "task": task,
        "plan": shown,
        "held": actions.is_held(task),
        "revision": revision,
        "rows": [_row(shown, one) for one in shown.subtasks],
        "outline": [
            (heading, [shown.node(key).title for key in heading.subtasks]) for heading in shown.outline
        ],
        "procedures": procedure_nodes(task),
        "questions": list(zip(shown.questions, typed, strict=False)),
        "may_save": manages_task(visit.member, task),
        "refusal": refusal,
    }
    return visit.render("plan/page.html", context, status=409 if refusal else 200)


def _row(shown: EditablePlan, one: PlannedNode) -> Row:
    name = policy_name(one)
    policy = "" if name == "usual" else POLICIES[name][0] if name else OWN_POLICY
    return Row(one, TaskNode.Role(one.role).label, [shown.node(key).title for key in one.depends_on], policy)
