"""A tenant's own playbooks: plans that were saved from tasks, to run again on other documents."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agents.extractive.planner import EVIDENCE, RULES
from agents.skills.recall import is_recall
from audit.log import Entry
from graphs.access import manages_task
from graphs.models import SavedPlaybook, TaskGraph
from graphs.plans.edits import Edit, apply_edit
from graphs.plans.shape import check_plan, plan_of
from graphs.playbooks import playbooks
from knowledge.access import NotAllowed
from knowledge.storable import typed_line
from tenants.events import record
from tenants.models import Member, Role
from tenants.refusal import Refusal

NAME_LENGTH, DESCRIPTION_LENGTH = 100, 500


def saved_playbooks() -> QuerySet[SavedPlaybook]:
    return SavedPlaybook.objects.select_related("creator").order_by("name")


def save_playbook(*, task: TaskGraph, name: str, description: str = "", actor: Member) -> SavedPlaybook:
    """Every member of the tenant can then use it, and so read its nodes' words."""
    if not manages_task(actor, task):
        raise NotAllowed(_("Only the task’s creator or an admin can save its plan."))
    name, description = typed_line(name), typed_line(description)
    if not name or len(name) > NAME_LENGTH or len(description) > DESCRIPTION_LENGTH:
        raise Refusal(_("A playbook needs a name of up to 100 characters. Its description has up to 500."))
    plan = plan_of(task)
    if plan is None or not plan.subtasks:
        raise Refusal(_("This task has no plan to save."))
    # These nodes name one task's own documents or claims.
    for key in [node.key for node in plan.subtasks]:
        if key.startswith((RULES, EVIDENCE)) or is_recall(key):
            plan = apply_edit(plan, Edit(op="remove", key=key), templated=False)
    check_plan(plan, task)
    plan = plan.model_copy(update={"playbook": name, "title": name, "questions": (), "assumptions": ()})
    taken = Refusal(_("Another playbook already has that name."))
    if name.lower() in playbooks() or SavedPlaybook.objects.filter(name__iexact=name).exists():
        raise taken
    try:
        with transaction.atomic():
            saved = SavedPlaybook.objects.create(
                name=name,
                description=description,
                content=plan.model_dump(mode="json"),
                origin=task,
                creator=actor.user,
            )
            record(_entry("playbook_saved", saved, actor))
    except IntegrityError:
        raise taken from None
    return saved


@transaction.atomic
def remove_playbook(*, playbook: SavedPlaybook, actor: Member) -> None:
    """Tasks that were made from it have their own copy."""
    if actor.role != Role.ADMIN and playbook.creator_id != actor.user_id:
        raise NotAllowed(_("Only whoever saved a playbook, or an admin, can remove it."))
    record(_entry("playbook_removed", playbook, actor))
    playbook.delete()


def _entry(event: str, playbook: SavedPlaybook, actor: Member) -> Entry:
    return Entry(type=event, summary=playbook.name, agent=actor.user.email, data={"playbook": playbook.pk})
