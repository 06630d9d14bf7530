from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from graphs.models import Claim, TaskGraph
from graphs.repair import staleness
from graphs.repair.refresh import add_version, own_documents, refresh_due, refresh_task, schedule_refresh
from graphs.repair.staleness import compare_new_versions, stale_claims
from graphs.repair.updates import newer_versions
from graphs.reports.comparison import compare
from graphs.reports.layout import lay_out
from graphs.tasks import create_task
from knowledge.documents import add_upload, create_collection
from knowledge.ingest import read_version
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.graphs.claims.test_gate import markdown
from tests.graphs.repair.test_repair import changed, claim
from tests.support import branches
from tests.support.tasks import COSTS, GOAL, NOTES, events, finish, report_text, start, upload


@pytest.fixture
def task(model):
    return branches.run(model, "cranes", "railway")


def admin(task):
    return add_member(tenant=task.tenant, email="admin@example.com", role="admin")


def replace(task, name, text, *, read=True):
    document = next(each for each in own_documents(task) if each.name == name)
    version = add_version(
        task=task, document=document, name=f"new {name}", stream=BytesIO(text.encode()), actor=admin(task)
    )
    return read_version(version.pk) if read else version


def refreshed(task):
    refresh_task(task=task, actor=None)
    return finish(task)


def test_a_new_version_marks_only_the_claims_on_changed_passages_and_a_refresh_redoes_those(model, task):
    calls, before = len(model.requests), claim(task, "railway-b.1")
    replace(task, "railway.md", branches.document("railway", first_cost=175))
    compare_new_versions()
    assert [each.ref for each in stale_claims(task)] == ["railway-a.1", "railway-why.1"]
    assert markdown(task).count("its source has changed since") >= 2

    task = refreshed(task)

    asked = [each.brief["subtask"]["title"] for each in model.requests[calls:] if "subtask" in each.brief]
    assert asked == ["railway-a", "railway-why"]
    assert changed(task) <= {"Railway", "Summary"}
    assert "railway siding work cost 175" in report_text(task)
    assert "railway siding work cost 100" not in report_text(task)
    assert not stale_claims(task)
    # A claim on an unchanged passage now cites the new version; the first report still shows the old one.
    after = claim(task, "railway-b.1")
    assert [each.citations.get().version.number for each in (before, after)] == [1, 2]
    first, second = task.reports.order_by("version")
    assert (lay_out(first).uncited, lay_out(second).uncited) == ((), ())
    comparison = compare(first, second)
    assert [(cause.kind, cause.subject) for cause in comparison.causes] == [("version", "railway.md")]
    lines = [
        line for part in comparison.sections for line in part.lines if "siding work cost 100" in line.before
    ]
    assert {(line.why, line.detail) for line in lines} == {("source_changed", "railway.md")}


def test_a_refresh_with_nothing_changed_asks_no_model_and_makes_no_version(model, task):
    calls = len(model.requests)
    replace(task, "railway.md", branches.document("railway"))
    task = refreshed(task)
    assert (task.status, task.reports.count(), len(model.requests)) == ("completed", 1, calls)
    assert events(task, "refresh")[0]["summary"] == "Nothing has changed"


def test_a_passage_that_is_only_added_goes_to_the_node_whose_search_finds_it(model, task):
    calls, news = len(model.requests), "The railway signal and ballast work was halted by a strike."
    replace(task, "railway.md", f"{branches.document('railway')}\n\n# Signal and ballast news\n\n{news}")
    task = refreshed(task)
    assert news in report_text(task)
    assert [
        each.brief["subtask"]["title"] for each in model.requests[calls:] if each.role == "researcher"
    ] == ["railway-b"]


def test_a_figure_is_stale_only_if_its_query_now_gives_something_else(model):
    task = finish(start(files={"notes.md": NOTES, "costs.csv": COSTS}))
    replace(task, "costs.csv", COSTS.replace("150", "155"))
    compare_new_versions()
    assert not stale_claims(task).filter(kind="computed")
    replace(task, "costs.csv", COSTS + "2026,Steel,80\n")
    compare_new_versions()
    assert [each.text for each in stale_claims(task).filter(kind="computed")] == ["The table has 3 rows."]
    text = report_text(refreshed(task))
    assert ("The table has 4 rows." in text, "3 rows" in text) == (True, False)


def test_a_scheduled_refresh_takes_in_a_collections_new_document_with_no_model(working):
    owner = add_member(tenant=working, email="owner@example.com", role="analyst")
    shelf = create_collection(name="Harbour", owner=owner)
    add_upload(collection=shelf, name="notes.md", stream=BytesIO(NOTES.encode()))
    task = finish(create_task(creator=owner.user, goal=GOAL, collections=[shelf]))
    schedule_refresh(task=task, days=7, actor=owner.user)
    news = "A new risk to the harbour project is that a strike will delay the work by 6 weeks."
    [version] = add_upload(collection=shelf, name="news.md", stream=BytesIO(f"# Risks\n\n{news}".encode()))
    read_version(version.pk)
    refresh_due()
    assert finish(task).reports.count() == 1
    TaskGraph.objects.update(refresh_at=timezone.now())
    refresh_due()
    task = finish(task)
    assert news in report_text(task)
    assert task.refresh_at > timezone.now() + timedelta(days=6)
    assert task.reports.get(version=2).causes[0] | {"reason": ""} == {
        "kind": "document",
        "by": "schedule",
        "subject": "news.md",
        "reason": "",
    }


def test_a_task_that_cannot_be_compared_holds_up_no_other(working, monkeypatch):
    broken, sound = (finish(start("Summarise the harbour project.")) for _ in range(2))
    for task in (broken, sound):
        replace(task, "notes.md", NOTES.replace("12 old", "14 old"))
    monkeypatch.setattr(
        staleness, "newer_versions", lambda task: 1 / 0 if task == broken else newer_versions(task)
    )
    compare_new_versions()
    assert stale_claims(sound).exists()
    TaskGraph.objects.update(refresh_at=timezone.now())
    refresh_due()
    assert "14 old cranes" in report_text(finish(sound))


def test_a_refresh_waits_for_a_version_that_is_still_being_read(working):
    task = finish(start("Summarise the harbour project."))
    version = replace(task, "notes.md", NOTES.replace("12 old", "14 old"), read=False)
    assert refresh_task(task=task, actor=None) == []
    read_version(version.pk)
    TaskGraph.objects.exclude(refresh_at=None).update(refresh_at=timezone.now())
    refresh_due()
    task = finish(task)
    assert ("14 old cranes" in report_text(task), "12 old" in report_text(task)) == (True, False)
    assert task.refresh_at is None
    assert not Claim.objects.filter(current=True, citations__version__number=1)


def test_a_changed_policy_is_assessed_anew(working):
    rule = "# Rules\n\nEvery supplier must confirm a delivery date in writing."
    task = finish(start(policies=upload({"policy.md": rule})))
    replace(task, "policy.md", rule + " Cranes must be inspected every year.")
    assert "Cranes must be inspected every year." in report_text(refreshed(task))


def test_a_version_of_another_kind_and_a_refresh_of_an_unfinished_task_are_refused(working):
    task = start()
    with pytest.raises(Refusal, match="same kind"):
        add_version(
            task=task,
            document=own_documents(task)[0],
            name="notes.pdf",
            stream=BytesIO(b"x"),
            actor=admin(task),
        )
    with pytest.raises(Refusal, match="finished its report"):
        refresh_task(task=task, actor=None)
