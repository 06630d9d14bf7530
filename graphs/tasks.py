"""Accept a goal and its documents as a task, and start its Planner."""

import re
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from agents.endpoints import check_choice, engine_for
from agents.profiles import ensure_profiles
from agents.protocol import Brief, Language
from agents.research.topics import RESEARCH
from agents.versions import spoken
from agfs.spaces import create_space
from graphs.briefs import amend_brief, leave_out_later
from graphs.changes import Change, changing
from graphs.files.keeping import join_project
from graphs.limits.budgets import Limits, tenant_limits
from graphs.limits.estimates import estimate_task
from graphs.models import (
    Budget,
    Conversation,
    PendingPlan,
    Project,
    SavedPlaybook,
    Source,
    TaskGraph,
    TaskNode,
)
from graphs.plans.planning import PLANNER, TITLES
from graphs.playbooks import playbooks
from graphs.preferences import review_rules, weak_claims_setting
from graphs.research import check_web_is_set_up, open_the_web
from graphs.review.approvals import check_reviewable
from graphs.states import NodeStatus
from knowledge.access import who_may_open
from knowledge.library import sources_in
from knowledge.models import Collection, DocumentVersion
from knowledge.storable import storable, typed_text
from tenants.models import Member, User
from tenants.refusal import Refusal

KEY_LENGTH = 200


def check_goal(goal: str) -> str:
    goal = typed_text(goal)
    if len(goal) > (limit := settings.FLOWNEX_MAX_GOAL_CHARACTERS):
        raise Refusal(
            _("The goal is longer than the limit of %(limit)s characters.") % {"limit": f"{limit:,}"}
        )
    if not any(character.isalnum() for character in goal):
        raise Refusal(_("The goal is empty. Say what the report should find out."))
    return goal


def language_of(goal: str) -> Language:
    """Chinese if that is most of the goal, counting two characters as a word; names often stay foreign."""
    words, characters = re.findall(r"[A-Za-z]+", goal), re.findall(r"[\u3400-\u9fff]", goal)
    return "zh" if characters and len(characters) / 2 >= len(words) else "en"


def create_task(
    *,
    creator: User | None,
    goal: str,
    sources: Sequence[DocumentVersion] = (),
    collections: Sequence[Collection] = (),
    project: Project | None = None,
    policies: Sequence[DocumentVersion] = (),
    template: DocumentVersion | None = None,
    draft: DocumentVersion | None = None,
    playbook: str = "",
    web: bool = False,
    model: str = "",
    review: str = TaskGraph.Review.NONE,
    brief: Brief | None = None,
    language: Language | None = None,
    hold_plan: bool = False,
    follows: TaskGraph | None = None,
    idempotency_key: str = "",
    limits: Limits | None = None,
    reserved: bool = False,
) -> TaskGraph:
    """Store the task and wake a worker. A `reserved` one is left for `run_in_foreground`.

    It gets the documents that `collections` hold now. A cap that `limits` leaves out is the tenant's
    default for tasks. With `hold_plan` it pauses once it is planned, until a person starts the plan.
    """
    goal = check_goal(goal)
    saved = _saved_playbook(playbook, outlined=bool(template or draft))
    playbook = (
        saved.name if saved else _check_playbook(playbook, policy=bool(policies), draft=bool(draft), web=web)
    )
    if saved and web:
        check_web_is_set_up()
    model = check_choice(model)
    if len(idempotency_key) > KEY_LENGTH:
        raise Refusal(_("An idempotency key has at most 200 characters."))
    review = review_rules().at_least(TaskGraph.Review(review))
    rules = [*policies, *filter(None, [template, draft])]
    sources = [*sources, *sources_in(collections, besides=[*sources, *rules])]
    drawn_on = _check_access(creator, [*sources, *rules], project)
    uses = {version.pk: Source.Use.SOURCE for version in sources}
    uses |= {version.pk: Source.Use.POLICY for version in policies}
    uses |= {template.pk: Source.Use.TEMPLATE} if template else {}
    uses |= {draft.pk: Source.Use.DRAFT} if draft else {}
    if follows and web:  # the claims that it reuses cite these
        pages = follows.sources.filter(use=Source.Use.WEB, version__document__purged_at=None)
        uses |= dict.fromkeys(pages.values_list("version", flat=True), Source.Use.WEB)
    if not web and set(uses.values()) <= {Source.Use.TEMPLATE, Source.Use.DRAFT}:
        raise Refusal(_("Add at least one document: a report rests only on its sources."))
    try:
        with transaction.atomic():
            task = _store(
                creator,
                goal,
                follows,
                model=model,
                playbook=playbook,
                review=review,
                idempotency_key=idempotency_key,
            )
            if saved:
                PendingPlan.objects.create(task=task, content=saved.content)
            task.collections.add(*drawn_on)
            if review != TaskGraph.Review.NONE:
                check_reviewable(task)
            Source.objects.bulk_create(Source(task=task, version_id=pk, use=use) for pk, use in uses.items())
            with changing(task.pk) as change:
                change.record(
                    "task_created", goal, agent=actor_name(creator), inputs=[str(pk) for pk in uses]
                )
                _set_budget(
                    change, limits or Limits(), sum(version.size for version in (*sources, *policies))
                )
                if project:
                    join_project(change, project)
                if web:
                    change.set(pages_id=open_the_web(goal).pk)
                change.set(language=language or task.language, hold_plan=hold_plan)
                if wishes := brief and brief.model_dump(exclude_defaults=True):
                    amend_brief(change, **wishes)
                    leave_out_later(change)
                reserve(change, reserved)
                _start_planner(change)
    except IntegrityError:
        first = TaskGraph.objects.filter(creator=creator, idempotency_key=idempotency_key).first()
        if not (idempotency_key and first):
            raise
        return first
    return change.task


def reserve(change: Change, reserved: bool) -> None:
    if reserved:
        change.set(reserved_until=change.now + timedelta(seconds=settings.FLOWNEX_LEASE_SECONDS))


def actor_name(user: User | None) -> str:
    return user.email if user else "operator"


def _saved_playbook(name: str, *, outlined: bool) -> SavedPlaybook | None:
    own = name and name not in playbooks()
    saved = SavedPlaybook.objects.filter(name__iexact=storable(name).strip()).first() if own else None
    if saved and outlined:
        raise Refusal(_("A saved playbook has its own outline. Leave it out, or the template or draft."))
    return saved


def _check_playbook(name: str, *, policy: bool, draft: bool, web: bool) -> str:
    """A draft chooses the playbook that checks it, and the web the one that researches."""
    if web and draft:
        raise Refusal(_("A draft is checked against documents only. Turn the web off, or leave it out."))
    if web:
        check_web_is_set_up()
        name = name or RESEARCH
    if name and name not in playbooks():
        offered = [*playbooks(), *SavedPlaybook.objects.order_by("name").values_list("name", flat=True)[:20]]
        names = {"name": name, "names": ", ".join(offered)}
        raise Refusal(_("There is no playbook “%(name)s”. Choose from: %(names)s.") % names)
    needs = playbooks()[name].needs if name else None
    if needs == "policy" and not policy:
        raise Refusal(_("This playbook applies a policy. Add one as a policy, not as a source."))
    if needs == "web" and not web:
        raise Refusal(_("This playbook searches the web. Turn the web on for the task."))
    if needs == "draft" and not draft:
        raise Refusal(_("This playbook checks a draft. Add one as the draft, not as a source."))
    if draft and name and needs != "draft":
        raise Refusal(_("A draft is checked by its own playbook. Leave the playbook out, or the draft."))
    return next(book.name for book in playbooks().values() if book.needs == "draft") if draft else name


def _check_access(
    creator: User | None, versions: Sequence[DocumentVersion], project: Project | None
) -> list[Collection]:
    """The collections of the versions and of the project, if the creator may open them."""
    homes = {version.document.collection_id for version in versions}
    collections = Collection.objects.filter(pk__in=homes, in_library=True)
    if project:
        collections |= Collection.objects.filter(pk=project.collection_id)
    drawn_on = list(collections)
    let_in = who_may_open(Member.objects.filter(user__is_active=True), collections)
    if creator and drawn_on and not let_in.filter(user=creator).exists():
        raise Refusal(_("A task can read only collections that its creator may open."))
    return drawn_on


def _store(
    creator: User | None,
    goal: str,
    follows: TaskGraph | None,
    *,
    model: str,
    playbook: str,
    review: str,
    idempotency_key: str,
) -> TaskGraph:
    ensure_profiles()
    root = create_space()
    return TaskGraph.objects.create(
        conversation=follows.conversation if follows else Conversation.objects.create(),
        follows=follows,
        creator=creator,
        idempotency_key=idempotency_key,
        goal=goal,
        language=language_of(goal),
        engine=engine_for(model),
        model=model,
        playbook=playbook,
        review=review,
        weak_claims=weak_claims_setting(),
        oldest_protocol=spoken()[0],
        newest_protocol=spoken()[1],
        space_id=root.space_id,
        root_checkpoint=root,
    )


def _set_budget(change: Change, limits: Limits, source_bytes: int) -> None:
    estimate = estimate_task(
        source_bytes=source_bytes, choice=change.task.model, words=change.task.brief.get("words")
    )
    caps = tenant_limits(Budget.Period.TASK).model_dump() | limits.model_dump(exclude_none=True)
    change.set(estimate=estimate and estimate.model_dump(mode="json"), **caps)


def _start_planner(change: Change) -> None:
    title = TITLES[change.task.language][PLANNER]
    node = TaskNode.objects.create(task=change.task, key=PLANNER, position=0, role="planner", title=title)
    change.record("node_added", title, node=node, data={"key": PLANNER, "role": node.role, "depends_on": []})
    change.move_node(node, NodeStatus.READY)
