"""Projects: who may open one, and what people do to its files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import IO
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.utils.translation import gettext as _

from agfs import spaces
from agfs.history import View
from agfs.models import Checkpoint, FileVersion, Space
from agfs.paths import BadPath, clean_path
from audit.log import Entry
from graphs.models import Project, ProjectTask, TaskGraph
from knowledge.access import NotAllowed, entitled_to, manages_collection
from knowledge.documents import create_collection
from knowledge.models import Collection
from tenants.events import record
from tenants.models import Member
from tenants.refusal import Refusal

RESULTS = "results"
TASK_AUTHOR = "task:"
PATH_LENGTH = 400  # leaves room for the folder that a task's copy stands in

Action = FileVersion.Action


def open_projects(member: Member) -> QuerySet[Project]:
    projects = Project.objects.filter(collection__in=entitled_to(member))
    return projects.select_related("collection__owner__user", "space").order_by("collection__name", "pk")


def view_for(project: Project, member: Member) -> View:
    return view_within(project, entitled_to(member))


def view_within(project: Project, collections: QuerySet[Collection]) -> View:
    """A task's results hold its sources' text, so they show only with every collection that it drew on."""
    closed = TaskGraph.collections.through.objects.filter(taskgraph=OuterRef("task"))
    entries = ProjectTask.objects.filter(~Exists(closed.exclude(collection__in=collections)), project=project)
    authors = map(author_of, entries.values_list("task_id", flat=True))
    return View(project.space_id, ~spaces.under(RESULTS) | Q(author__in=list(authors)))


def author_of(task_id: UUID) -> str:
    return f"{TASK_AUTHOR}{task_id}"


def is_result(path: str) -> bool:
    return path.partition("/")[0].strip().casefold() == RESULTS


@transaction.atomic
def create_project(*, name: str, owner: Member) -> Project:
    """It is private until its collection is shared."""
    if not name.strip():
        raise Refusal(_("A project needs a name."))
    collection, root = create_collection(name=name), spaces.create_space()
    collection.owner = owner
    collection.save(update_fields=["owner"])
    project = Project.objects.create(collection=collection, space_id=root.space_id, root_checkpoint=root)
    _record("project_created", project, owner, collection=collection.pk)
    return project


@transaction.atomic
def delete_project(*, project: Project, actor: Member) -> None:
    """Its tasks stay, with their copies of its files, and so does the collection that bars them."""
    check_manages_project(actor, project)
    Space.objects.filter(pk=project.space_id).delete()
    _record("project_deleted", project, actor)


def in_folder(folder: str, files: Iterable[tuple[str, IO[bytes]]]) -> dict[str, IO[bytes]]:
    """Uploads by path. The folder may be typed with either slash, and with one at either end."""
    parts = [part.strip() for part in folder.replace("\\", "/").split("/") if part.strip()]
    paths: dict[str, IO[bytes]] = {}
    for name, stream in files:
        if (path := _own_path("/".join([*parts, name]))) in paths:
            raise Refusal(_("Two of the files are named %(name)s.") % {"name": name})
        paths[path] = stream
    return paths


def add_files(
    *, project: Project, files: Mapping[str, IO[bytes]], actor: Member, seen: int | None = None
) -> int:
    """All of them or none. A path that someone else changed after the revision `seen` is a conflict."""
    if not files:
        raise Refusal(_("Choose at least one file."))
    paths = {_own_path(path): stream for path, stream in files.items()}
    sizes = {path: stream.seek(0, os.SEEK_END) for path, stream in paths.items()}
    if large := [path for path in paths if sizes[path] > settings.FLOWNEX_MAX_FILE_MB * spaces.MB]:
        names = {"path": large[0], "limit": settings.FLOWNEX_MAX_FILE_MB}
        raise Refusal(_("%(path)s is larger than the limit of %(limit)s MB.") % names)
    check_tenant_quota(sum(sizes.values()))
    staged = [spaces.stage_blob(path, stream) for path, stream in paths.items()]
    return _change(project, unlike_present(project, staged), Action.WRITE, actor, seen)


def remove_file(*, project: Project, path: str, actor: Member) -> int:
    """Its history stays, so it can be restored."""
    if not view_for(project, actor).version(path := _own_path(path)):
        raise Refusal(_("There is no such file."))
    return _change(project, [spaces.removal(path)], Action.REMOVE, actor, None)


def restore_file(*, project: Project, version: FileVersion, actor: Member) -> int:
    staged = [spaces.same_content(version, at=_own_path(version.path))]
    return _change(project, unlike_present(project, staged), Action.RESTORE, actor, None)


@transaction.atomic
def erase_file(*, project: Project, path: str, actor: Member) -> None:
    """With its history, which frees its share of the quota. Tasks keep the copies that they were given."""
    check_manages_project(actor, project)
    versions = view_for(project, actor).history(path)
    if not (revisions := list(versions.values_list("revision", flat=True))):
        raise Refusal(_("There is no such file."))
    spaces.erase(versions, space_id=project.space_id)
    _record("project_file_erased", project, actor, revisions=revisions)


def check_manages_project(member: Member, project: Project) -> None:
    if not manages_collection(member, project.collection):
        raise NotAllowed(
            _("Only the project’s owner or an admin can share it, delete it or erase its files.")
        )


def check_tenant_quota(more: int) -> None:
    used = Project.objects.aggregate(used=Sum("space__used_bytes", default=0))["used"]
    if used + more > (limit := settings.FLOWNEX_MAX_PROJECTS_MB) * spaces.MB:
        message = _("The organisation’s projects would pass their quota of %(limit)s MB together.")
        raise spaces.OverQuota(message % {"limit": f"{limit:,}"})


def unlike_present(project: Project, files: Iterable[spaces.Staged]) -> list[spaces.Staged]:
    present = dict(spaces.files(project.space_id).values_list("path", "digest"))
    return [file for file in files if file.digest != present.get(file.path, "")]


def mark_checkpoint(project: Project, label: str) -> None:
    """Everyone in the project sees the label, so it names a kind of change and nothing more."""
    spaces.take_checkpoint(space_id=project.space_id, parent_id=project.root_checkpoint_id, label=label)


def _own_path(typed: str) -> str:
    try:
        path = clean_path(typed)
    except BadPath:
        path = ""
    if not path or len(path) > PATH_LENGTH:
        message = _("“%(path)s” is not a plain path, such as notes/terms.md, of up to %(limit)s characters.")
        raise Refusal(message % {"path": typed[:100], "limit": PATH_LENGTH})
    if is_result(path):
        raise Refusal(
            _("Only FlowNex writes in “results”, so that nothing else can pose as a checked result.")
        )
    return path


@transaction.atomic
def _change(
    project: Project, files: Sequence[spaces.Staged], action: Action, actor: Member, seen: int | None
) -> int:
    space = Space.objects.select_for_update(no_key=True).filter(pk=project.space_id).first()
    if not space:
        raise Refusal(_("The project has been deleted."))
    if not files:
        return space.revision
    base = Checkpoint(space=space, revision=space.revision if seen is None else seen)
    revision = spaces.commit(base=base, author=actor.user.email, files=files, action=action)
    mark_checkpoint(project, action)
    _record("project_files_changed", project, actor, action=action, revision=revision, files=len(files))
    return revision


def _record(event: str, project: Project, actor: Member, **data: object) -> None:
    # Admins read the tenant's chain, and a private project's names are not theirs to know.
    record(Entry(type=event, summary="", agent=actor.user.email, inputs=[str(project.pk)], data=data))
