import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.test import Client
from django.utils import timezone

from graphs.models import TaskGraph
from tenants.keys import member_for_key
from tenants.members import add_member
from tenants.models import ApiKey, Tenant
from tenants.scope import across_tenants
from tests.flownex.web.accounts.steps import events, shown
from tests.flownex.web.visiting import signed_in, socket


def make_key(client, role="analyst", days=30):
    return shown(client.post("/t/acme/keys/", {"name": "Nightly", "role": role, "days": days}), "key")


def api(key):
    return Client(headers={"Authorization": f"Bearer {key}"})


def test_a_key_is_shown_once_and_has_no_more_than_its_role(case, owner, analyst, administrator):
    assert analyst.post("/t/acme/keys/", {"name": "More", "role": "admin", "days": 0}).status_code == 400
    add_member(tenant=owner.tenant, email=owner.user.email, role="reviewer")
    low, high = make_key(analyst), make_key(analyst, "reviewer", days=0)

    assert low not in analyst.get("/t/acme/keys/").text + administrator.get("/t/acme/members/").text
    assert api(low).get(f"/api/v1/tasks/{case.task.pk}").status_code == 200
    decision = (f"/api/v1/claims/{case.quote.claim_id}/decision", {"decision": "approve"}, "application/json")
    assert api(low).post(*decision).status_code == 403
    assert api(high).post(*decision).status_code != 403
    add_member(tenant=owner.tenant, email=owner.user.email, role="analyst")
    assert member_for_key(high).role == "analyst"


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("end", ["expired", "revoked", "removed", "suspended"])
def test_a_key_that_ends_also_ends_its_open_stream(case, owner, analyst, administrator, end):
    client, keys = api(make_key(analyst)), across_tenants(ApiKey)
    across_tenants(TaskGraph).update(status="dispatched")
    stream = client.get(f"/api/v1/tasks/{case.task.pk}/events", headers={"Accept": "text/event-stream"})
    finish = {
        "expired": lambda: keys.update(expires_at=timezone.now()),
        "revoked": lambda: administrator.post(f"/t/acme/keys/{keys.get().pk}/revoke/"),
        "removed": lambda: administrator.post(f"/t/acme/members/{owner.pk}/remove/"),
        "suspended": lambda: Tenant.objects.update(suspended_at=timezone.now()),
    }[end]

    async def follow():
        chunks = aiter(stream)
        assert b"tool_denied" in await anext(chunks)
        await sync_to_async(finish)()
        return await anext(chunks, None)

    assert async_to_sync(follow)() is None
    assert client.get("/api/v1/tasks").status_code == 401


def test_a_member_revokes_only_their_own_key(analyst, teammate):
    key = make_key(analyst)
    revoke = f"/t/acme/keys/{across_tenants(ApiKey).get().pk}/revoke/"

    assert signed_in(teammate).post(revoke).status_code == 404
    analyst.post(revoke)
    assert member_for_key(key) is None
    assert events(teammate.tenant_id)[-1] == ("api_key_revoked", "owner@example.com")


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("end", ["removed", "suspended"])
def test_an_open_socket_closes(owner, analyst, administrator, end):
    finish = {
        "removed": lambda: administrator.post(f"/t/acme/members/{owner.pk}/remove/"),
        "suspended": lambda: Tenant.objects.update(suspended_at=timezone.now()),
    }[end]

    async def watch():
        async with socket(analyst, "/t/acme/live/") as connection:
            await connection.receive_from(30)
            await sync_to_async(finish)()
            while (await connection.receive_output(30))["type"] != "websocket.close":
                pass
        async with socket(analyst, "/t/acme/live/") as again:
            return again

    assert async_to_sync(watch)() is None


def test_removing_a_member_cancels_their_work_but_never_takes_the_last_admin(
    case, owner, admin, administrator
):
    across_tenants(TaskGraph).update(status="dispatched")
    assert "1 unfinished task is cancelled" in administrator.get(f"/t/acme/members/{owner.pk}/remove/").text
    administrator.post(f"/t/acme/members/{owner.pk}/remove/")

    assert across_tenants(TaskGraph).get().status == "cancelled"
    for page in ("", "remove/"):
        answer = administrator.post(f"/t/acme/members/{admin.pk}/{page}", {"role": "analyst"})
        assert "is the only admin" in answer.text
    assert events(owner.tenant_id)[-1] == ("member_removed", "admin@example.com")
