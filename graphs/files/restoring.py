"""Bring back an earlier version of a file in a task's space."""

from django.utils.translation import gettext as _

from agents.tools.folders import RESTORED, SHARED
from agfs import spaces
from agfs.models import Checkpoint, FileVersion, Space
from agfs.paths import BadPath
from graphs.access import check_steers_task
from graphs.changes import changing
from graphs.models import TaskGraph
from tenants.models import Member
from tenants.refusal import Refusal


def restored_path(path: str) -> str:
    """Later nodes, approvals and the report trust a node's folder, so a file of one comes back as a copy."""
    return path if path.startswith((f"{SHARED}/", f"{RESTORED}/")) else f"{RESTORED}/{path}"


def restore_task_file(*, task: TaskGraph, version: FileVersion, actor: Member) -> str:
    """Returns the path that it was restored to."""
    check_steers_task(actor, task)
    try:
        file = spaces.same_content(version, at=restored_path(version.path))
    except BadPath:
        raise Refusal(_("The path is too long to restore. Download the file instead.")) from None
    with changing(task.pk) as change:
        now = Checkpoint(space_id=task.space_id, revision=Space.objects.get(pk=task.space_id).revision)
        revision = spaces.commit(
            base=now, author=actor.user.email, files=[file], action=spaces.Action.RESTORE
        )
        data = {"revision": revision, "from_revision": version.revision}
        change.record("file_restored", file.path, agent=actor.user.email, data=data)
    return file.path
