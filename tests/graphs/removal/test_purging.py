from pathlib import Path
from threading import Event, Thread

import pytest
from django.db import connection

from agfs.blobs import open_blob
from audit import log
from graphs.control import retry_node
from graphs.models import Citation, TaskGraph
from graphs.removal.purging import archive_document, purge_document, usage_of
from graphs.removal.traces import MARKS
from graphs.task_json import task_json
from graphs.tasks import create_task
from graphs.workers.worker import Worker
from knowledge.access import NotAllowed
from knowledge.library import remove_collection
from knowledge.models import Document, Embedding, Segment
from knowledge.search import index, search
from tenants.refusal import Refusal
from tests.knowledge.search.test_meaning import endpoint  # noqa: F401  (a fixture)
from tests.support import model_server
from tests.support.library import upload
from tests.support.shelves import join, shelve, tend
from tests.support.tasks import GOAL, events, finish, node, report_text

RARE = "zinnoberquill"
NOTES = "# Harbour costs\n\nThe costs of the harbour project face a risk from the late delivery of steel.\n"
SECRET = f"# Harbour costs\n\nThe main risk to the harbour project is the late {RARE} payment of $7,310.\n"
SHEET = f"Year,Item,Cost\n2024,{RARE},100\n2025,{RARE},150\n2024,Steel,60\n2025,Steel,70\n"


@pytest.fixture
def ana(working):
    return join(working, "ana")


def start(member, collection):
    return create_task(creator=member.user, goal=GOAL, collections=[collection])


def named(name):
    return Document.objects.get(name=name)


def traces(settings, tenant_id):
    """The tables and blobs that hold the rare word."""
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            cells = (bytes(c) if isinstance(c, memoryview) else c for row in cursor.fetchall() for c in row)
            found |= {table for cell in cells if RARE in str(cell).lower()}
    blobs = Path(settings.FLOWNEX_HOME, "blobs", str(tenant_id)).glob("*/*")
    return found | {"blobs" for path in blobs if RARE.encode() in path.read_bytes().lower()}


def chains_hold(task):
    task = TaskGraph.objects.select_related("tenant").get(pk=task.pk)
    log.verify(task, tenant_id=task.tenant_id, task_id=task.pk)
    log.verify(task.tenant, tenant_id=task.tenant_id, task_id=None)
    return bool(events(task, "source_purged"))


@pytest.mark.usefixtures("endpoint")
def test_a_purge_leaves_no_trace_but_marked_claims_and_valid_chains(ana, settings, monkeypatch):
    monkeypatch.setattr("agfs.spaces.INLINE_BYTES", 200)
    collection = shelve(ana, {"notes.md": NOTES, "secret.md": f"An earlier {RARE} draft.", "sums.csv": SHEET})
    upload("secret.md", SECRET, collection)
    tend()
    task = finish(start(ana, collection))
    versions = list(task.sources.values_list("version", flat=True))
    assert search(RARE, versions=versions)
    everywhere = {"blobs", "knowledge_passage", "knowledge_table", "graphs_citation", "graphs_claim"}
    assert traces(settings, task.tenant_id) >= everywhere | {"graphs_sentence", "graphs_step"}

    for name in ("secret.md", "sums.csv"):
        purge_document(document=named(name), actor=ana)

    assert traces(settings, task.tenant_id) == set()
    assert not [key for key in index._kept if key[0] == task.tenant_id]
    assert {segment.version.document.name for segment in Segment.objects.all()} == {"notes.md"}
    assert Embedding.objects.count() == 1
    assert chains_hold(task)
    claims = task_json(task).claims
    marked = [claim for claim in claims if any(citation.purged for citation in claim.citations)]
    assert {(claim.text, claim.verdict) for claim in marked} == {(MARKS["en"], "weak")}
    assert MARKS["en"] in report_text(task)
    assert "late delivery of steel" in report_text(task)
    # What is left is whole enough to write the report again.
    retry_node(node=node(task, "report"), actor=ana.user)
    assert finish(task).status == "completed"
    assert "late delivery of steel" in report_text(task)
    assert MARKS["en"] not in report_text(task)


def test_a_purge_reaches_what_a_model_repeated_in_its_queries_notes_and_complaints(model, ana, settings):
    def plan(asked):
        made = model_server.plan(asked)
        made["subtasks"][0] |= {"intent": RARE, "queries": [f"late {RARE} payment"]}
        return made | {"acceptance": [RARE]}

    def research(asked):
        made = model_server.research(asked)
        invented = {"text": f"The {RARE} is free.", "quotes": [{"passage": "p0", "text": RARE}]}
        return made | {"claims": [*made["claims"], invented], "risks": [RARE]}

    model.script |= {"planner": plan, "researcher": research}
    model.script["reviewer"] = lambda asked: {"rework": [{"subtask": "facts", "reason": f"Check {RARE}."}]}
    task = finish(start(ana, shelve(ana, {"notes.md": NOTES, "secret.md": SECRET})))
    assert events(task, "rework")
    assert traces(settings, task.tenant_id) >= {"graphs_taskgraph", "graphs_tasknode", "agfs_fileversion"}

    purge_document(document=named("secret.md"), actor=ana)

    assert traces(settings, task.tenant_id) == set()
    assert chains_hold(task)


def test_a_running_task_goes_on_without_it_and_stores_nothing_that_it_had_read(model, ana, settings):
    reading, purged = Event(), Event()

    def research(asked):
        if RARE in str(asked.material):
            reading.set()
            assert purged.wait(60)
        return model_server.research(asked)

    model.script["researcher"] = research
    task = start(ana, shelve(ana, {"notes.md": NOTES, "secret.md": SECRET}))
    worker = Thread(target=Worker(task_id=task.pk).work)
    worker.start()
    assert reading.wait(60)
    purge_document(document=named("secret.md"), actor=ana)
    purged.set()
    worker.join()

    assert finish(task).status == "completed"
    assert traces(settings, task.tenant_id) == set()
    assert [unread.document for unread in task_json(task).unread] == ["secret.md"]
    assert {one.attempts for one in task_json(task).nodes} == {1}


def test_a_purge_that_was_cut_short_is_finished_by_purging_again(ana, settings, monkeypatch):
    task = finish(start(ana, shelve(ana, {"notes.md": NOTES, "secret.md": SECRET})))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("graphs.removal.traces._erase_files", lambda *_: 1 / 0)
        purge_document(document=named("secret.md"), actor=ana)
    assert named("secret.md").state == "purging"
    assert not search(RARE, versions=list(task.sources.values_list("version", flat=True)))

    purge_document(document=named("secret.md"), actor=ana)

    assert (named("secret.md").state, traces(settings, task.tenant_id)) == ("purged", set())


def test_another_document_with_the_same_bytes_keeps_its_file(ana):
    collection = shelve(ana, {"secret.md": SECRET, "copy.md": SECRET})
    purge_document(document=named("secret.md"), actor=ana)
    with open_blob(named("copy.md").versions.get().digest) as blob:
        assert blob.read().decode() == SECRET
    assert upload("secret.md", "A new document under the old name.", collection).number == 1
    with pytest.raises(Refusal, match="documents first"):
        remove_collection(collection=collection, actor=ana)


def test_deleting_names_only_the_citing_tasks_that_one_may_see_and_archiving_keeps_citations(ana, working):
    bo, collection = join(working, "bo"), shelve(ana, {"secret.md": SECRET}, audience="tenant")
    own, _theirs = finish(start(ana, collection)), finish(start(bo, collection))
    start(bo, collection)
    usage = usage_of(named("secret.md"), ana)
    assert (usage.citing, usage.more_citing, usage.not_citing) == ([own], 1, 1)
    for delete in (archive_document, purge_document):
        with pytest.raises(NotAllowed):
            delete(document=named("secret.md"), actor=bo)

    archive_document(document=named("secret.md"), actor=ana)

    assert all(RARE in citation.passage.text for citation in Citation.objects.all())
    with pytest.raises(Refusal, match="at least one document"):
        start(ana, collection)
