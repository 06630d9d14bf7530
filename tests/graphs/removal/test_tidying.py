from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from agfs import collector
from agfs.blobs import open_blob, store_blob, stored_digests
from agfs.models import FileVersion, LooseBlob
from graphs.models import TaskNode
from graphs.removal.tidying import GRACE, UPLOAD_LIFE, Tidied, tidy_up
from graphs.workers import worker
from knowledge.documents import create_collection
from knowledge.models import Collection, DocumentVersion
from tenants.scope import tenant_scope
from tests.support.library import upload
from tests.support.product import product  # noqa: F401  (a fixture)
from tests.support.tasks import COSTS, NOTES, eventually, finish, start


def a_day_passes():
    LooseBlob.objects.update(since=timezone.now() - GRACE)


def a_week_passes():
    for model in (Collection, DocumentVersion):
        model.objects.update(created_at=timezone.now() - UPLOAD_LIFE - timedelta(hours=1))


def test_a_loose_blob_goes_after_its_grace_and_evidence_stays(working, monkeypatch):
    monkeypatch.setattr("agfs.spaces.INLINE_BYTES", 10)
    task = finish(start(files={"notes.md": NOTES, "costs.csv": COSTS}))
    # Only a mention keeps this one, as it might for a feature that the collector knows nothing of.
    TaskNode.objects.filter(task=task).update(queries=[{"saved": store_blob(BytesIO(b"mentioned")).digest}])
    evidence = stored_digests()
    assert FileVersion.objects.filter(inline=None).exists()
    store_blob(BytesIO(b"a refused upload"))
    a_week_passes()
    assert tidy_up().blobs == tidy_up().blobs == 0
    a_day_passes()
    assert tidy_up() == Tidied(blobs=1)
    assert stored_digests() == evidence


@pytest.mark.parametrize("during_the_run", [False, True])
def test_a_marked_blob_that_is_stored_again_waits_for_its_row(scoped, monkeypatch, during_the_run):
    blob = store_blob(BytesIO(b"again"))
    tidy_up()
    a_day_passes()
    if during_the_run:
        monkeypatch.setattr(collector, "_mentioned", lambda: store_blob(BytesIO(b"again")) and [])
    else:
        store_blob(BytesIO(b"again"))
    assert tidy_up().blobs == 0
    with open_blob(blob.digest) as stream:
        assert stream.read() == b"again"


def test_only_old_uploads_that_no_task_took_are_deleted(scoped, owner):
    abandoned = upload("abandoned.md", "Never sent.")
    upload("shelved.md", "In the Library.", create_collection(name="Shelf", owner=owner))
    start()
    a_week_passes()
    upload("typing.md", "Its form is still open.")
    assert tidy_up(grace=timedelta(0)) == Tidied(uploads=1, blobs=1)
    names = DocumentVersion.objects.values_list("document__name", flat=True)
    assert set(names) == {"shelved.md", "notes.md", "typing.md"}
    assert abandoned.digest not in stored_digests()


def test_one_tenants_row_keeps_only_its_own_blob(scoped, outsider):
    ours = upload("notes.md", "The same bytes.")
    with tenant_scope(outsider.tenant_id):
        store_blob(BytesIO(b"The same bytes."))
    assert tidy_up(grace=timedelta(0)).blobs == 1
    assert stored_digests() == {ours.digest}


def test_a_worker_tidies_by_itself(working, monkeypatch):
    monkeypatch.setattr(worker, "FIRST_TIDY_SECONDS", 0)
    store_blob(BytesIO(b"loose"))
    tidy_up()
    a_day_passes()
    (process := worker.Worker()).start()
    try:
        eventually(lambda: not stored_digests())
    finally:
        process.stop()


def test_the_command_says_what_it_did(product):  # noqa: F811
    done = product.run("tidy", "--now")
    assert (done.returncode, done.stdout.splitlines()[1]) == (0, "Unneeded stored files deleted: 0")
