import threading
import time
from datetime import date, timedelta

import pytest
from django.utils import timezone

from knowledge import background, ingest
from knowledge.background import MOST_CRASHES, queue_unembedded, take_turn
from knowledge.documents import create_collection
from knowledge.models import Document, DocumentVersion, Embedding
from knowledge.search import search
from tenants.scope import tenant_scope
from tests.knowledge.search.test_meaning import endpoint  # noqa: F401  (a fixture)
from tests.support.library import upload
from tests.support.shelves import join, tend
from tests.support.tasks import finish, start

LONG = "\n\n".join(f"# Part {number}\n\nThe car number {number} is parked." for number in range(5))
RUNNING = threading.Event()


@pytest.fixture
def shelf(working):
    return create_collection(name="Files", owner=join(working, "ana"))


def now_of(version):
    return DocumentVersion.objects.get(pk=version.pk)


def let_leases_lapse():
    DocumentVersion.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))


def test_only_the_librarys_uploads_are_read_in_the_background(shelf):
    versions = [upload("a.md", LONG, shelf), upload("empty.md", "", shelf), upload("own.md", LONG)]
    tend()
    assert [now_of(version).status for version in versions] == ["ready", "unread", "pending"]
    assert not DocumentVersion.objects.exclude(due_at=None).exists()


def test_a_reading_whose_worker_died_goes_on_from_its_last_batch_when_the_lease_lapses(shelf, monkeypatch):
    version, store = upload("a.md", LONG, shelf), ingest._store_batch
    monkeypatch.setattr(ingest, "BATCH_PASSAGES", 2)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ingest, "_store_batch", lambda one, at, blocks: 1 / 0 if at else store(one, at, blocks))
        take_turn(RUNNING)
    assert (now_of(version).passages_stored, now_of(version).passage_count) == (2, 5)
    assert take_turn(RUNNING) is None

    let_leases_lapse()
    tend()

    assert (now_of(version).status, version.passages.count(), now_of(version).crashes) == ("ready", 5, 0)


def test_a_file_that_keeps_stopping_its_worker_is_given_up_until_it_is_uploaded_again(shelf, monkeypatch):
    version = upload("a.md", LONG, shelf)
    with monkeypatch.context() as patch:
        patch.setattr(background, "read_version", lambda *_, **__: 1 / 0)
        for _ in range(MOST_CRASHES):
            with pytest.raises(ZeroDivisionError):
                take_turn(RUNNING)
            let_leases_lapse()
        tend()
    assert "stopped unexpectedly 3 times" in now_of(version).problem

    again = upload("a.md", LONG, shelf)
    tend()
    assert (again.number, now_of(again).status) == (2, "ready")


def test_a_slow_reader_keeps_its_lease(shelf, settings, monkeypatch):
    settings.FLOWNEX_LEASE_SECONDS = 1
    version, read, ends = upload("a.md", LONG, shelf), ingest._read, set()

    def slow(*arguments):
        deadline = time.monotonic() + 30
        while len(ends) < 3 and time.monotonic() < deadline:
            ends.add(now_of(version).due_at)
            time.sleep(0.05)
        return read(*arguments)

    monkeypatch.setattr(ingest, "_read", slow)
    take_turn(RUNNING)
    assert (len(ends), now_of(version).due_at) == (3, None)


def test_one_tenants_pile_does_not_hold_up_anothers_file(shelf, outsider):
    for number in range(3):
        upload(f"{number}.md", LONG, shelf)
    with tenant_scope(outsider.tenant_id):
        upload("late.md", LONG, create_collection(name="Theirs", owner=outsider))
    first = take_turn(RUNNING)
    assert (first, take_turn(RUNNING, after_tenant=first)) == (shelf.tenant_id, outsider.tenant_id)


def test_embedding_follows_reading_and_waits_out_a_failing_model(shelf, endpoint):  # noqa: F811
    endpoint.fault = (400, {"error": {"message": "No."}})
    version = upload("a.md", f"{LONG}\n\n# Site\n\nIt may rain.", shelf)
    tend()
    assert now_of(version).status == "ready"
    assert "topics failed" in now_of(version).embedding_problem

    endpoint.fault = None
    let_leases_lapse()
    tend()
    assert (now_of(version).embedded_with, now_of(version).embedding_problem) == ("topics", "")
    assert search("vehicle", versions=[version.pk])


def test_documents_read_before_a_model_was_set_are_caught_up(shelf, endpoint, settings):  # noqa: F811
    settings.FLOWNEX_EMBEDDING_MODEL = ""
    upload("a.md", LONG, shelf)
    tend()
    settings.FLOWNEX_EMBEDDING_MODEL = "topics"
    queue_unembedded()
    tend()
    assert Embedding.objects.count() == 1


@pytest.mark.parametrize("fault", [None, (400, {})])
def test_a_tasks_uploads_are_embedded_first_or_else_in_the_background(working, endpoint, fault):  # noqa: F811
    endpoint.fault = fault
    assert finish(start()).status == "completed"
    assert Embedding.objects.exists() == (not fault)
    endpoint.fault = None
    tend()
    assert Embedding.objects.exists()


@pytest.mark.parametrize(
    ("day", "standing", "english", "chinese"),
    [
        (date(2025, 3, 1), "draft", "1 March 2025, draft", "2025年3月1日，草稿"),
        (None, "final", "final", "定稿"),
        (None, "", "", ""),
    ],
)
def test_a_dateline_is_in_the_reports_language(day, standing, english, chinese):
    document = Document(date=day, standing=standing)
    assert (document.dateline("en"), document.dateline("zh")) == (english, chinese)
