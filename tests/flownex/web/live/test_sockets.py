from contextlib import AsyncExitStack

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.test.signals import template_rendered

from flownex.web.live import hub
from graphs.changes import changing
from graphs.sharing import share_collection, share_task
from tenants.scope import tenant_scope
from tests.flownex.web.visiting import signed_in, socket

pytestmark = pytest.mark.django_db(transaction=True)


@sync_to_async
def rename(task, *titles):
    for title in titles:
        with tenant_scope(task.tenant_id), changing(task.pk) as change:
            change.set(title=title)
            change.record("task_status", title)


def unannounced(**_change):
    """As when a command changes a task beside the server."""


def test_a_burst_is_rendered_once_for_everyone_who_watches(case, owner, analyst, teammate, monkeypatch):
    monkeypatch.setattr(hub, "LOOK_SECONDS", 600)
    with tenant_scope(owner.tenant_id):
        share_task(task=case.task, audience="tenant", members=[], actor=owner)
    clients, rendered = [analyst, signed_in(teammate)] * 3, []

    def count(template, **_details):
        rendered.append(template.name)

    async def watch():
        async with AsyncExitStack() as stack:
            pages = [await stack.enter_async_context(socket(one, case.url + "live/")) for one in clients]
            for page in pages:
                assert "SECRET" in await page.receive_from(10)
            await rename(case.task, "First", "Second", "Last title")
            for page in pages:
                assert "Last title" in await page.receive_from(10)

    template_rendered.connect(count)
    async_to_sync(watch)()
    # One snapshot, the burst, and perhaps one for a notification that came during that rendering.
    assert rendered.count("task/live.html") in (2, 3)


@pytest.mark.parametrize("page", ["task", "list"])
def test_a_page_catches_up_on_a_change_that_nobody_announced(case, analyst, settings, monkeypatch, page):
    monkeypatch.setattr(hub, "LOOK_SECONDS", 0.05)
    settings.FLOWNEX_NOTIFY = f"{__name__}.unannounced"

    async def watch():
        async with socket(analyst, (case.url if page == "task" else "/t/acme/") + "live/") as connection:
            snapshot = await connection.receive_from(10)
            await connection.send_to("A socket takes no orders.")
            assert await connection.receive_nothing(0.3)
            await rename(case.task, "Quietly renamed")
            return snapshot, await connection.receive_from(10)

    snapshot, update = async_to_sync(watch)()
    assert "Quietly renamed" in update
    assert "<form" not in snapshot


@pytest.mark.parametrize("page", ["task", "collection", "document"])
def test_whoever_is_shut_out_of_a_collection_is_dismissed_and_the_owner_stays(
    case, owner, analyst, teammate, monkeypatch, page
):
    monkeypatch.setattr(hub, "LOOK_SECONDS", 0.05)
    document, reviewer = case.shelved.document, signed_in(teammate)
    paths = {"collection": document.collection_id, "document": f"documents/{document.pk}"}
    url = (case.url if page == "task" else f"/t/acme/library/{paths[page]}/") + "live/"

    def open_to(audience):
        with tenant_scope(owner.tenant_id):
            case.task.collections.add(document.collection)
            share_task(task=case.task, audience="tenant", members=[], actor=owner)
            share_collection(collection=document.collection, audience=audience, members=[], actor=owner)

    async def watch():
        async with socket(analyst, url) as stays, socket(reviewer, url) as goes:
            for connection in (stays, goes):
                await connection.receive_from(10)
            await sync_to_async(open_to)("private")
            assert (await goes.receive_output(10))["type"] == "websocket.close"
            assert await stays.receive_nothing(0.2)

    open_to("tenant")
    async_to_sync(watch)()


@pytest.mark.parametrize("loss", ["signs out", "is removed", "gets a new password"])
def test_a_socket_closes_when_its_holder_loses_access(case, owner, analyst, monkeypatch, loss):
    monkeypatch.setattr(hub, "LOOK_SECONDS", 0.05)

    def lose():
        if loss == "signs out":
            analyst.logout()
        elif loss == "is removed":
            with tenant_scope(owner.tenant_id):
                owner.delete()
        else:
            owner.user.set_password("another long phrase")
            owner.user.save()

    async def watch():
        async with socket(analyst, case.url + "live/") as connection:
            await connection.receive_from(10)
            await sync_to_async(lose)()
            return await connection.receive_output(10)

    assert async_to_sync(watch)()["type"] == "websocket.close"
