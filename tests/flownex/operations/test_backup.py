import json
import random
import stat
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from agfs.blobs import blob_path, open_blob, stored_digests
from agfs.spaces import stage
from flownex.operations import locks, secret_key
from flownex.operations.backup import back_up
from flownex.operations.doctor import examine
from flownex.operations.named_blobs import stored_blobs
from flownex.operations.restore import restore
from flownex.operations.upgrade import prepare_database
from graphs.models import TaskGraph
from graphs.workers.worker import Worker
from tenants.models import Tenant
from tenants.refusal import Refusal
from tenants.scope import across_tenants
from tests.support.tampering import unguarded
from tests.support.tasks import COSTS, NOTES, finish, start, upload


def every_row():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.label: list(across_tenants(model).order_by("pk").values()) for model in models}


def use_folder(settings, path):
    folder = {"BACKEND": "agfs.storage.DurableFolder", "OPTIONS": {"location": path}}
    settings.STORAGES = settings.STORAGES | {"default": folder}


def empty_database():
    with unguarded():
        call_command("flush", interactive=False)


@pytest.fixture
def saved(working, tmp_path):
    """A backup, and an empty database to restore it into."""
    upload({"notes.md": NOTES})
    back_up(tmp_path / "saved.zip")
    empty_database()
    return tmp_path / "saved.zip"


def rewrite(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(manifest, members)
    with ZipFile(path, "w") as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


def assert_refused(path, cause):
    before = every_row(), list(MigrationRecorder.Migration.objects.values())
    with pytest.raises(Refusal, match=cause):
        restore(path)
    assert (every_row(), list(MigrationRecorder.Migration.objects.values())) == before


def test_every_row_of_every_model_comes_back_with_the_blobs_that_rows_mention(working, settings, tmp_path):
    task = finish(start(files={"notes.md": NOTES, "成本.csv": COSTS}))
    mentioned, orphan = (stage("large", bytes([n]) * 20_000).digest for n in range(2))
    TaskGraph.objects.filter(pk=task.pk).update(estimate={"picture": mentioned})
    secret_key.record()
    rows, digests = every_row(), stored_digests()

    backup = back_up(tmp_path / "saved.zip")
    empty_database()
    use_folder(settings, tmp_path / "elsewhere")
    restore(tmp_path / "saved.zip")

    assert every_row() == rows
    assert stored_digests() == digests - {orphan}
    with open_blob(mentioned) as blob:
        assert blob.read() == bytes(20_000)
    assert not backup.lost


def test_work_goes_on_during_a_backup_and_stays_out_of_it(working, monkeypatch, tmp_path):
    task = start()
    rows = every_row()

    def list_blobs_as_the_task_finishes(present):
        with ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(Worker(task_id=task.pk).work).result()
        return stored_blobs(present)

    monkeypatch.setattr("flownex.operations.backup.stored_blobs", list_blobs_as_the_task_finishes)
    tables = back_up(tmp_path / "saved.zip").manifest.tables

    assert TaskGraph.objects.get().status == "completed"
    assert tables["audit.event"].rows == len(rows["audit.Event"])
    assert tables["graphs.claim"].rows == 0


def test_only_its_owner_can_read_a_backup_and_the_key_is_not_in_it(saved, settings):
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    with ZipFile(saved) as archive:
        assert not any(settings.SECRET_KEY.encode() in archive.read(name) for name in archive.namelist())


def test_missing_and_damaged_blobs_are_reported(working, tmp_path):
    gone, changed, _sound = upload({"a.txt": "One.", "b.txt": "Two.", "c.txt": "Three."})
    with blob_path(gone.digest) as first, blob_path(changed.digest) as second:
        first.unlink()
        second.write_text("2.")

    assert back_up(tmp_path / "saved.zip").lost == {(working.pk, gone.digest), (working.pk, changed.digest)}
    [problem] = (finding.text for finding in examine() if finding.level == "problem")
    assert problem.startswith("1 of the 3")


def test_a_backup_replaces_only_a_backup(working, tmp_path):
    (tmp_path / "thesis.docx").write_text("Years of work")
    back_up(tmp_path / "saved.zip")
    back_up(tmp_path / "saved.zip")

    for name, cause in {"thesis.docx": "not a FlowNex backup", "": "is a folder", "a/b": "no folder"}.items():
        with pytest.raises(Refusal, match=cause):
            back_up(tmp_path / name)
    assert (tmp_path / "thesis.docx").read_text() == "Years of work"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest, _: manifest["migrations"].append(["graphs", "9999_later"]), "newer schema"),
        (lambda manifest, _: manifest.update(format=2), "newer format"),
        (lambda _, members: members.popitem(), "Files are missing"),
        (lambda _, members: members.update({"tables/tenants.tenant.jsonl": b""}), "Rows are missing"),
    ],
)
def test_a_newer_or_incomplete_backup_is_refused(saved, change, cause):
    rewrite(saved, change)

    assert_refused(saved, cause)


def test_a_damaged_backup_is_refused(saved):
    whole = saved.read_bytes()
    in_a_blob = whole.index(b"old cranes")
    cut = [whole[: random.Random(seed).randrange(len(whole))] for seed in range(3)]

    for damaged in (b"", *cut, whole[:in_a_blob] + b"new" + whole[in_a_blob + 3 :]):
        saved.write_bytes(damaged)
        assert_refused(saved, "is damaged")


def test_a_restore_is_refused_with_another_key_beside_a_process_and_over_data(saved, settings):
    key, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    assert_refused(saved, "another secret key, which was in the file .*secret_key")

    settings.SECRET_KEY = key
    with locks.in_use():
        assert_refused(saved, "is running")

    Tenant.objects.create(code="newcomer")
    assert_refused(saved, "already holds data")


def test_a_key_is_replaced_only_by_naming_the_old_one(transactional_db, settings):
    prepare_database(upgrade=True)
    old, settings.SECRET_KEY = secret_key.fingerprint(), "another"
    with pytest.raises(Refusal, match=f"FLOWNEX_REPLACED_KEY={old}"):
        prepare_database(upgrade=True)

    settings.FLOWNEX_REPLACED_KEY = old
    prepare_database(upgrade=True)

    settings.FLOWNEX_REPLACED_KEY = ""
    prepare_database(upgrade=True)


def test_a_newer_database_is_refused(db):
    MigrationRecorder(connection).record_applied("graphs", "9999_later")

    with pytest.raises(Refusal, match=r"newer schema .*graphs\.9999_later"):
        prepare_database(upgrade=True)
