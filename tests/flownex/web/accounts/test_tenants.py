import io
import json
import threading
from zipfile import ZipFile

import pytest
from asgiref.sync import async_to_sync
from django.apps import apps

from agents.failures import Interrupted
from agfs.blobs import stored_digests
from audit import log
from flownex.operations.tenant_data import rows_of
from graphs.models import TaskGraph
from graphs.scheduler import claim_next
from graphs.tenancy import restore_tenant, suspend_tenant
from knowledge.background import take_turn
from knowledge.documents import create_collection
from tenants.members import add_member, ensure_tenant, remove_member
from tenants.models import Instance, Invitation, Tenant, User
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope
from tests.conftest import PASSWORD
from tests.flownex.web.accounts.steps import events, shown
from tests.flownex.web.visiting import signed_in
from tests.graphs.reports.stored import store_task
from tests.support import library, tasks


@pytest.fixture
def operator(outsider):
    User.objects.filter(pk=outsider.user_id).update(is_instance_admin=True)
    return signed_in(outsider)


def exported(operator, tenant):
    async def download(response):
        return b"".join([chunk async for chunk in response])

    return ZipFile(io.BytesIO(async_to_sync(download)(operator.post(f"/tenants/{tenant.pk}/export/"))))


def test_a_new_tenant_invites_its_admin_and_stays_closed_to_its_maker(operator, client):
    form = {"name": "北方银行", "code": " North ", "email": "ada@example.com"}
    for wrong, cause in (({"code": "other"}, "already has this code"), ({"code": "北方"}, "1 to 50 letters")):
        page = operator.post("/tenants/new/", form | wrong).text
        assert cause in page
        assert 'value="北方银行"' in page

    client.post(shown(operator.post("/tenants/new/", form), "link"), {"password": PASSWORD})
    assert "北方银行" in client.get("/t/north/members/").text
    assert operator.get("/t/north/").status_code == 404
    assert events(Instance.CHAIN)[-1] == ("tenant_created", "outsider@example.com")


def test_a_suspended_tenant_is_closed_until_it_is_restored(operator, tenant, analyst, outsider):
    operator.post(f"/tenants/{tenant.pk}/suspend/")

    assert "is suspended" in analyst.get("/", follow=True).text
    assert analyst.post("/t/acme/sample/").status_code == 403
    with pytest.raises(Refusal, match="is suspended"):
        ensure_tenant(code="acme")
    stale = operator.post(f"/tenants/{tenant.pk}/", {"email": "new@example.com"})
    assert (stale.status_code, across_tenants(Invitation).exists()) == (400, False)
    operator.post(f"/tenants/{tenant.pk}/suspend/", {"restore": ""})
    assert analyst.get("/t/acme/").status_code == 200
    assert [kind for kind, _agent in events(tenant.pk)[-2:]] == ["tenant_suspended", "tenant_restored"]

    operator.post(f"/tenants/{outsider.tenant_id}/suspend/")
    assert operator.get("/").url == "/tenants/"


def test_suspension_stops_work_in_hand_and_loses_none(working):
    member = add_member(tenant=working, email="a@example.com", role="admin")
    library.upload("notes.md", b"Some notes.", create_collection(name="Shelf", owner=member))
    task, lease = tasks.start(), claim_next()
    suspend_tenant(tenant=working, actor=member.user)

    with pytest.raises(Interrupted), lease.fenced():
        pass
    assert tasks.statuses(tasks.finish(task)) == {"plan": "ready"}
    assert take_turn(threading.Event()) is None

    restore_tenant(tenant=working, actor=member.user)
    assert tasks.finish(task).status == "completed"
    assert take_turn(threading.Event()) == working.pk


@pytest.mark.django_db(transaction=True)
def test_an_export_holds_this_tenants_rows_and_files_and_no_others(case, operator, tenant, outsider):
    with tenant_scope(outsider.tenant_id):
        other = store_task(goal="Another tenant's goal")
    archive = exported(operator, tenant)

    [task] = map(json.loads, archive.read("tables/graphs.taskgraph.jsonl").splitlines())
    assert task["goal"] == case.task.goal
    assert archive.read(f"blobs/{tenant.pk}/{case.shelved.digest}").startswith(b"%PDF")
    assert json.loads(archive.read("people.jsonl"))["email"] == "owner@example.com"
    assert b"tenant_exported" in archive.read("tables/audit.event.jsonl")
    everything = b"".join(map(archive.read, archive.namelist()))
    assert not any(str(private).encode() in everything for private in (other.pk, other.tenant_id))


def test_every_table_is_a_tenants_or_known_to_be_shared(tenant):
    owned = {rows.model for rows in rows_of(tenant)}
    ours = [model for model in apps.get_models(include_auto_created=True) if model not in owned]
    libraries = ("auth", "contenttypes", "sessions", "account", "mfa", "socialaccount")

    assert {model._meta.label for model in ours if model._meta.app_label not in libraries} == {
        "agents.Endpoint",
        "graphs.WorkerProcess",
        "operations.KeyFingerprint",
        "tenants.Instance",
        "tenants.Tenant",
        "tenants.User",
    }


@pytest.mark.django_db(transaction=True)
def test_deleting_leaves_nothing_of_the_tenant_and_all_of_the_others(
    case, operator, owner, teammate, outsider
):
    tenant, delete = owner.tenant, f"/tenants/{owner.tenant_id}/delete/"
    with tenant_scope(outsider.tenant_id):
        former = add_member(tenant=outsider.tenant, email=teammate.user.email, role="analyst")
        kept = store_task()
        TaskGraph.objects.update(creator=teammate.user)
        remove_member(member=former, actor=None)
    with tenant_scope(tenant.pk):
        case.task.members.add(teammate)
    others = [rows.count() for rows in rows_of(outsider.tenant)]

    assert "Suspend the tenant first" in operator.post(delete, {"code": "acme"}).text
    operator.post(f"/tenants/{tenant.pk}/suspend/")
    assert "not the tenant’s code" in operator.post(delete, {"code": "other"}).text
    assert operator.post(delete, {"code": "acme"}).url == "/tenants/"

    assert not any(rows.exists() for rows in rows_of(tenant))
    assert list(Tenant.objects.all()) == [outsider.tenant]
    with tenant_scope(tenant.pk):
        assert stored_digests() == set()
    assert [rows.count() for rows in rows_of(outsider.tenant)] == others
    assert set(User.objects.all()) == {outsider.user, teammate.user}
    assert across_tenants(TaskGraph).get(pk=kept.pk).creator == teammate.user
    assert events(Instance.CHAIN)[-1] == ("tenant_deleted", "outsider@example.com")
    log.verify(Instance.objects.get(), tenant_id=Instance.CHAIN, task_id=None)
