"""An admin's deletion takes a task's content and events, and nothing that belongs to another."""

import pytest
from django.apps import apps
from django.db import connection

from agfs.blobs import stored_digests
from audit import log
from graphs.control import cancel_task
from graphs.conversations import follow_up, is_reply
from graphs.files.projects import create_project
from graphs.history.chains import verify_chains
from graphs.models import SavedPlaybook, TaskGraph
from graphs.plans.saved import save_playbook
from graphs.removal.deleting import delete_task
from graphs.tasks import create_task
from graphs.workers.worker import Worker
from knowledge.access import NotAllowed
from knowledge.documents import create_collection
from knowledge.ingest import read_version
from tenants.members import add_member
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope
from tests.graphs.test_conversations import COST, GOAL, HARBOUR, QUESTION
from tests.support import topics
from tests.support.library import upload as shelve
from tests.support.projects import seen_by
from tests.support.tasks import COSTS, NOTES, finish, report_text, start, upload
from tests.support.web import site  # noqa: F401

# What is the tenant's own, whichever task made it.
SHARED = {"Event", "Profile", "DailySpend", "CachedSearch", "RateCounter", "Endpoint"}


@pytest.fixture
def admin(working):
    return add_member(tenant=working, email="admin@example.com", role="admin")


def rows():
    models = [model for model in apps.get_models(include_auto_created=True) if model.__name__ not in SHARED]
    return {model.__name__: across_tenants(model).count() for model in models}


def everything():
    return str([list(across_tenants(model).values_list()) for model in apps.get_models()])


def test_nothing_stays_but_the_record_of_the_deletion(admin, working, site):  # noqa: F811
    site.routes |= topics.TIDES_PAGES
    before = rows()
    sources = upload({"harbour.md": NOTES, "costs.csv": COSTS})
    task = finish(create_task(creator=None, goal=topics.TIDES, sources=sources, web=True))
    assert task.sources.filter(use="web").exists() and stored_digests()

    delete_task(task=task, actor=admin)

    assert (rows(), set(stored_digests())) == (before, set())
    assert not log.read(tenant_id=working.pk, task_id=task.pk).exists()
    assert topics.TIDES not in everything()
    last = log.read(tenant_id=working.pk, task_id=None).last().content
    assert (last["type"], last["agent"]) == ("task_deleted", "admin@example.com")
    assert list(last["data"].values()) == [str(task.pk), task.event_count, task.event_head]
    with pytest.raises(Refusal, match="already been deleted"):
        delete_task(task=task, actor=admin)


def test_follow_ups_keep_their_claims_and_uploads_until_the_last_one_goes(admin):
    before = rows()
    first = finish(create_task(creator=admin.user, goal=GOAL, sources=upload({"harbour.md": HARBOUR})))
    reply = finish(follow_up(task=first, goal=QUESTION, member=admin))

    delete_task(task=first, actor=admin)

    reply = finish(reply)
    assert GOAL not in str(reply.brief) and is_reply(reply)
    assert COST in reply.claims.get(text=COST).citations.get().passage.text
    again = finish(follow_up(task=reply, goal=QUESTION, member=admin))
    assert COST in report_text(again) and not verify_chains(actor=admin).broken
    for task in (reply, again):
        delete_task(task=task, actor=admin)
    assert (rows(), set(stored_digests())) == (before, set())


def test_the_library_and_a_playbook_stay_and_the_project_loses_the_results(admin):
    shelved = shelve("notes.md", NOTES.encode(), create_collection(name="Shelf", owner=admin))
    read_version(shelved.pk)
    project, copy = create_project(name="Port", owner=admin), upload({"copy.md": NOTES})
    task = finish(create_task(creator=admin.user, goal=GOAL, sources=[shelved, *copy], project=project))
    save_playbook(task=task, name="Ours", actor=admin)
    assert seen_by(project, admin)

    delete_task(task=task, actor=admin)

    assert seen_by(project, admin) == {}
    assert set(stored_digests()) == {shelved.digest} and shelved.passages.exists()
    assert SavedPlaybook.objects.get().origin is None


def test_only_an_admin_deletes_and_not_while_it_runs(admin, rita):
    task = start()
    with pytest.raises(NotAllowed):
        delete_task(task=task, actor=rita)
    with pytest.raises(Refusal, match="under way"):
        delete_task(task=task, actor=admin)
    assert finish(task).status == "completed"


def test_a_worker_whose_model_answers_after_the_deletion_stores_nothing(model, admin, caplog):
    before, task = rows(), start()

    def delete(asked):
        with tenant_scope(task.tenant_id):
            delete_task(task=cancel_task(task=task, actor=None), actor=admin)
        connection.close()

    model.script["planner"] = delete
    Worker(task_id=task.pk).work()

    assert not TaskGraph.objects.exists() and not caplog.records
    assert rows() == before
