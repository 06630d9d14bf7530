from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Barrier

import pytest
from django.db import connection

from agfs.blobs import open_blob
from knowledge import ingest
from knowledge.content import Block, Reading, Unreadable
from knowledge.ingest import read_version
from knowledge.models import Passage, Segment, Table
from knowledge.readers import read_file
from knowledge.search import search
from tenants.scope import tenant_scope
from tests.support.library import upload

SECTIONS = [f"Part {number}\nThe supplier delivers lot {number}." for number in range(5)]
CONTRACT = "\n\n".join(f"# {section}" for section in SECTIONS)
SALES = "region,amount\nNorth,10\nSouth,32\n"


class Stopped(Exception):
    pass


def stop_after(calls):
    counter = count()

    def check():
        if next(counter) == calls:
            raise Stopped

    return check


def texts(version):
    return list(version.passages.order_by("position").values_list("text", flat=True))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(ingest, "BATCH_PASSAGES", 2)


def test_a_table_keeps_its_rows_in_a_blob_and_is_stored_once(scoped):
    pending = upload("sales.csv", SALES)

    read_version(pending.pk)
    version = read_version(pending.pk)

    table = version.tables.get()
    assert version.status == "ready"
    assert ([column.name for column in table.columns], table.row_count) == (["region", "amount"], 2)
    with open_blob(table.digest) as blob:
        assert blob.read(4) == b"PAR1"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("empty.txt", b"", "empty"), ("broken.pdf", b"%PDF-1.7 junk", "corrupt"), ("a.exe", b"MZ", ".exe")],
)
def test_a_bad_file_ends_unread_with_its_cause(scoped, name, content, cause):
    version = read_version(upload(name, content).pk)

    assert version.status == "unread"
    assert cause in version.problem


@pytest.mark.parametrize("calls", range(5))
def test_a_stopped_reading_shows_nothing_and_resumes(scoped, calls):
    version = upload("contract.md", CONTRACT)

    with pytest.raises(Stopped):
        read_version(version.pk, check=stop_after(calls))

    assert not Passage.objects.exists()
    assert texts(version) == []
    assert search("supplier", versions=[version.pk]) == []
    assert texts(read_version(version.pk)) == SECTIONS
    assert len(search("supplier", versions=[version.pk])) == len(SECTIONS)


def test_a_resumed_reading_that_differs_replaces_the_first(scoped, monkeypatch):
    version = upload("contract.md", CONTRACT)
    with pytest.raises(Stopped):
        read_version(version.pk, check=stop_after(3))
    upgraded = Reading(blocks=(Block(text="A newer reader's text.", locator="line 1"),))
    monkeypatch.setattr(ingest, "read_file", lambda *_, **__: upgraded)

    assert texts(read_version(version.pk)) == ["A newer reader's text."]
    assert search("supplier", versions=[version.pk]) == []


def test_a_resumed_reading_that_fails_leaves_no_text(scoped, monkeypatch):
    version = upload("contract.md", CONTRACT)
    with pytest.raises(Stopped):
        read_version(version.pk, check=stop_after(3))

    def time_out(*_, **__):
        raise Unreadable("Timed\0 out.")

    monkeypatch.setattr(ingest, "read_file", time_out)

    assert read_version(version.pk).problem == "Timed out."
    assert not Passage.including_unready.exists()
    assert not Segment.objects.exists()


def test_text_is_made_fit_for_postgresql(scoped, monkeypatch):
    block = Block(text="a\0b", heading="c\0d", locator="e\0" * 400)
    monkeypatch.setattr(ingest, "read_file", lambda *_, **__: Reading(blocks=(block,), warnings=("f\0",)))

    version = read_version(upload("odd.txt", "text").pk)

    passage = version.passages.get()
    assert (passage.text, passage.heading, passage.locator) == ("ab", "cd", "e" * 300)
    assert version.warnings == ["f"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("name", "content"), [("contract.md", CONTRACT), ("sales.csv", SALES)])
def test_two_workers_in_step_store_everything_once(scoped, name, content, monkeypatch):
    # How often a reader polls depends on its speed, so the two keep in step only between batches.
    monkeypatch.setattr("knowledge.ingest.read_file", lambda path, *, check, **rest: read_file(path, **rest))
    alone = read_version(upload(name, content).pk)
    version, together = upload(name, content), Barrier(2, timeout=60)

    def check():
        assert not connection.in_atomic_block
        together.wait()

    def work(_):
        with tenant_scope(scoped.pk):
            try:
                return read_version(version.pk, check=check).status
            finally:
                connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, range(2))) == ["ready", "ready"]
    assert texts(version) == texts(alone)
    assert Table.objects.filter(version=version).count() == alone.tables.count()
