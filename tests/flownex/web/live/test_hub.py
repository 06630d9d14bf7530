import pytest
from asgiref.sync import async_to_sync, sync_to_async

from flownex.web.live import hub
from graphs.workers import roster
from tests.flownex.web.visiting import socket
from tests.graphs.reports.stored import store_node, store_task

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("scoped")]


def test_an_open_page_follows_workers_that_come_and_go(analyst, owner, settings, monkeypatch):
    monkeypatch.setattr(hub, "LOOK_SECONDS", 0.05)
    settings.FLOWNEX_WORKERS = 1
    task = store_task(creator=owner.user, status="dispatched")
    store_node(task, "costs", status="ready")

    async def watch():
        async with socket(analyst, f"/t/acme/tasks/{task.pk}/live/") as page:
            shown = [await page.receive_from(10)]
            for change in (roster.register, roster.unregister):
                await sync_to_async(change)()
                shown.append(await page.receive_from(10))
            return shown

    shown = async_to_sync(watch)()
    assert ["No worker is running" in html for html in shown] == [True, False, True]
    assert "<form" not in "".join(shown)
