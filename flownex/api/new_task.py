"""Start a task from a goal, uploaded files and the Library's collections."""

from typing import Literal, NamedTuple
from uuid import UUID

from django.conf import settings
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Header, Schema, UploadedFile
from ninja.errors import HttpError

from flownex.api.auth import ApiRequest
from graphs.access import visible_tasks
from graphs.briefs import read_brief, read_language
from graphs.files.projects import open_projects
from graphs.limits.budgets import Limits
from graphs.models import Standard, TaskGraph
from graphs.standards import copy_standard, standards
from graphs.task_json import TaskJson, task_json
from graphs.tasks import check_goal, create_task
from knowledge.access import open_collections
from knowledge.archives import is_archive
from knowledge.documents import add_upload, create_collection
from knowledge.models import Collection, DocumentVersion
from tenants.models import Member
from tenants.refusal import Refusal


class NewTask(Limits):
    goal: str = Field(description="What the report should answer.")
    collections: list[UUID] = Field([], description="The task gets the documents that they hold now.")
    project: UUID | None = Field(
        None, description="Agents can read its files, and the results are kept there."
    )
    standards: list[str] = Field([], description="Saved templates and policies, named as in `/standards`.")
    playbook: str = Field("", description="A name from `/playbooks`. By default the Planner picks one.")
    audience: str = Field("", description="Whom the report is written for.")
    length: str = Field("", description="`short`, `medium`, `long`, or the most words.")
    tone: str = Field("", description="`formal`, `plain` or `brisk`.")
    as_of: str = Field("", description="A date. Later documents and events are left out.")
    language: str = Field("", description="`en` or `zh`. By default the goal's.")
    hold_plan: bool = Field(False, description="Pause after planning, until the plan is started.")
    model: str = Field("", description="An endpoint's name, `server` for the operator's, or `none`.")
    review: Literal["none", "final", "each"] = Field("none", description="Raised to the tenant's minimum.")
    web: bool = Field(False, description="Search the web too. Queries leave this server; files are optional.")


class Uploads(NamedTuple):
    files: list[UploadedFile]
    policies: list[UploadedFile]
    template: list[UploadedFile]
    draft: list[UploadedFile]


class Repeat(Schema):
    key: str = Field(
        "",
        alias="Idempotency-Key",
        max_length=200,
        description="A request that repeats one of your keys gets that key's task, and starts nothing.",
    )


def start_task(
    request: ApiRequest,
    new: Form[NewTask],
    repeat: Header[Repeat],
    files: File[list[UploadedFile] | None] = None,
    policies: File[list[UploadedFile] | None] = None,
    template: File[UploadedFile | None] = None,
    draft: File[UploadedFile | None] = None,
) -> TaskJson:
    """`files` are documents or zips of them, `policies` rules to keep, and `template` the report's outline.

    A `draft` is a report written elsewhere, whose sentences are checked against the documents.
    The task starts at once, unless `hold_plan` is set.
    Follow it through its events, or by reading it again.
    """
    earlier = TaskGraph.objects.filter(creator=request.auth.user, idempotency_key=repeat.key)
    if repeat.key and (task := earlier.first()):
        return _shown(request, task)
    uploads = Uploads(files or [], policies or [], [template] if template else [], [draft] if draft else [])
    _check(new, uploads)
    collection = create_collection(name="Uploads")
    try:
        task = _create(request.auth, new, uploads, repeat.key, collection)
    except Refusal:
        collection.delete()
        raise
    return _shown(request, task)


def _shown(request: ApiRequest, task: TaskGraph) -> TaskJson:
    """A repeated key may name a task that its creator has since been shut out of."""
    return task_json(get_object_or_404(visible_tasks(request.auth), pk=task.pk))


def _check(new: NewTask, uploads: Uploads) -> None:
    """Refuse what can be refused before anything is stored."""
    check_goal(new.goal)
    limit = settings.FLOWNEX_MAX_FILE_MB
    for file in (*uploads.files, *uploads.policies, *uploads.template, *uploads.draft):
        if not is_archive(file.name or "") and (file.size or 0) > limit * 1_000_000:
            raise HttpError(413, f"{file.name}: The file is larger than the limit of {limit} MB.")


def _create(member: Member, new: NewTask, uploads: Uploads, key: str, collection: Collection) -> TaskGraph:
    chosen = open_collections(member).in_bulk(new.collections)
    if unknown := set(new.collections) - set(chosen):
        raise Refusal(f"There is no collection {min(unknown)} that you may open.")
    project = open_projects(member).filter(pk=new.project).first() if new.project else None
    if new.project and not project:
        raise Refusal(f"There is no project {new.project} that you may open.")
    saved = [standard for standard in standards() if standard.name in new.standards]
    if unnamed := set(new.standards) - {standard.name for standard in saved}:
        raise Refusal(f"There is no saved template or policy “{min(unnamed)}”.")
    copies = {
        use: [copy_standard(one, collection) for one in saved if one.use == use] for use in Standard.Use
    }
    templates = [*_add(collection, uploads.template), *copies[Standard.Use.TEMPLATE]]
    drafts = _add(collection, uploads.draft)
    if len(templates) > 1 or len(drafts) > 1:
        raise Refusal("A template is one file, and so is a draft.")
    return create_task(
        creator=member.user,
        goal=new.goal,
        sources=_add(collection, uploads.files),
        collections=list(chosen.values()),
        project=project,
        policies=[*_add(collection, uploads.policies), *copies[Standard.Use.POLICY]],
        template=templates[0] if templates else None,
        draft=drafts[0] if drafts else None,
        playbook=new.playbook,
        brief=read_brief(audience=new.audience, length=new.length, tone=new.tone, as_of=new.as_of),
        language=read_language(new.language),
        hold_plan=new.hold_plan,
        web=new.web,
        review=new.review,
        model=new.model,
        limits=Limits(**new.model_dump(include=set(Limits.model_fields))),
        idempotency_key=key,
    )


def _add(collection: Collection, files: list[UploadedFile]) -> list[DocumentVersion]:
    added = (
        add_upload(collection=collection, name=file.name or "", stream=file, beside=True) for file in files
    )
    return list(dict.fromkeys(version for versions in added for version in versions))
