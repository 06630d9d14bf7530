"""Save a template or a policy for the whole tenant, and hand a task its copy."""

import hashlib
from io import BytesIO
from typing import IO

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.log import Entry
from graphs.models import Standard
from knowledge import erasing
from knowledge.archives import is_archive
from knowledge.documents import add_upload, create_collection
from knowledge.ingest import read_version
from knowledge.models import Collection, DocumentVersion
from tenants.events import lock_tenant, record
from tenants.models import User
from tenants.refusal import Refusal

MOST_MB = 10


def standards() -> QuerySet[Standard]:
    return Standard.objects.defer("content").order_by("-use", "name")


def save_standard(*, name: str, use: str, file_name: str, stream: IO[bytes], actor: User) -> None:
    """It replaces one of the same name. A file that no task could read is refused now."""
    content = stream.read(MOST_MB * 1_000_000 + 1)
    if len(content) > MOST_MB * 1_000_000:
        raise Refusal(_("The file is larger than the limit of %(limit)s MB.") % {"limit": MOST_MB})
    if is_archive(file_name):
        raise Refusal(_("Give one document, not a zip."))
    fields = {"use": use, "file_name": _read(file_name, content), "content": content}
    with transaction.atomic():
        lock_tenant()
        saved, _new = Standard.objects.update_or_create({**fields, "saved_at": timezone.now()}, name=name)
        data = {"standard": saved.pk, "use": use, "digest": hashlib.sha256(content).hexdigest()}
        record(Entry(type="standard_saved", summary=name, agent=actor.email, data=data))


@transaction.atomic
def remove_standard(*, standard: Standard, actor: User) -> None:
    data = {"standard": standard.pk}
    record(Entry(type="standard_removed", summary=standard.name, agent=actor.email, data=data))
    standard.delete()


def copy_standard(standard: Standard, collection: Collection) -> DocumentVersion:
    stream = BytesIO(standard.content)
    return add_upload(collection=collection, name=standard.file_name, stream=stream, beside=True)[0]


def _read(file_name: str, content: bytes) -> str:
    """Read a copy as a task would, and leave nothing of it. Returns the file's name, cleaned."""
    collection = create_collection(name="Uploads")
    [version] = add_upload(collection=collection, name=file_name, stream=BytesIO(content))
    try:
        if problem := read_version(version.pk).problem:
            raise Refusal(f"{version.document.name}: {problem}")
        return version.document.name
    finally:
        erasing.withdraw(version.document)
        erasing.erase(version.document)
        collection.delete()
