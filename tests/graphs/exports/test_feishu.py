import pytest
from django.test import Client

from audit.models import Event
from graphs.exports.feishu import sending
from graphs.exports.feishu.app import connect_app
from graphs.exports.feishu.sending import send_to_feishu
from graphs.models import FeishuApp
from tenants.keys import create_api_key
from tenants.members import add_member
from tenants.refusal import Refusal
from tenants.secrets import read_secret
from tests.support.feishu_server import APP_ID, LOSE_ANSWER, SECRET, feishu_server


@pytest.fixture
def server(settings, monkeypatch):
    monkeypatch.setattr(sending, "POLL_SECONDS", 0)
    with feishu_server() as server:
        settings.FLOWNEX_PRIVATE_HOSTS = [f"127.0.0.1:{server.server_port}"]
        yield server


@pytest.fixture
def report(server, owner, written):
    connect_app(address=server.url, app_id=APP_ID, secret=SECRET, folder="fld1", actor=owner.user)
    return written("zh")


def test_a_report_becomes_one_document_shared_with_each_who_asks(server, report, owner, teammate):
    server.extra = ["1001"]
    server.faults.update(upload=[99991400], start=[1061045], poll=[99991663])
    api = Client(headers={"Authorization": f"Bearer {create_api_key(member=owner)}"})

    first, second = (api.post(f"/api/v1/tasks/{report.task_id}/feishu").json() for _ in range(2))
    send_to_feishu(report=report, requester=teammate.user)

    dropped = ["A table’s cells after the first 2,000."]
    assert first == second == {"status": "shared", "url": f"{server.url}/docx/doc1", "dropped": dropped}
    [document] = server.documents
    assert (document["point"]["mount_key"], "钢材延迟交付。 [1]" in document["text"]) == ("fld1", True)
    assert server.shares == [("doc1", "email", owner.user.email), ("doc1", "email", teammate.user.email)]


@pytest.mark.parametrize(
    ("step", "fault", "message"),
    [
        ("upload", LOSE_ANSWER, "did not answer"),
        ("start", 1069908, "folder does not exist"),
        ("poll", LOSE_ANSWER, "did not answer"),
        ("share", 1063001, r"was made, but could not be shared.*knows nobody"),
    ],
)
def test_a_retry_goes_on_where_it_failed(server, report, owner, step, fault, message):
    server.faults[step] = [fault]
    with pytest.raises(Refusal, match=message):
        send_to_feishu(report=report, requester=owner.user)

    assert send_to_feishu(report=report, requester=owner.user).token == "doc1"
    assert (len(server.documents), len(server.shares)) == (1, 1)


def test_an_import_whose_answer_was_lost_is_repeated_only_on_a_persons_word(server, report, owner, client):
    server.faults["start"] = [LOSE_ANSWER]
    client.force_login(owner.user)
    page = f"/t/acme/tasks/{report.task_id}/feishu/"

    for _ in range(2):
        assert "It may have made the document" in client.post(page).text
    assert len(server.documents) == 1

    assert f'href="{server.url}/docx/doc2"' in client.post(page, {"again": ""}, follow=True).text


def test_a_slow_import_is_awaited_and_a_failed_one_started_anew(server, report, owner):
    server.polls = [{"job_status": 2}] * sending.POLLS + [{"job_status": 104}]

    assert send_to_feishu(report=report, requester=owner.user).token == ""
    with pytest.raises(Refusal, match="storage is full"):
        send_to_feishu(report=report, requester=owner.user)
    assert len(server.documents) == 1
    assert send_to_feishu(report=report, requester=owner.user).token == "doc2"


def test_an_admin_connects_the_app_and_its_secret_is_never_shown(server, scoped, client, settings):
    client.force_login(add_member(tenant=scoped, email="admin@example.com", role="admin").user)
    page, folder = "/t/acme/settings/feishu/", "https://acme.feishu.cn/drive/folder/fld1?from=space"
    form = {"address": f"{server.url}/open-apis/", "app_id": APP_ID, "secret": SECRET, "folder": folder}

    assert "id or secret is wrong" in client.post(page, form | {"secret": "wrong"}).text
    assert not FeishuApp.objects.exists()
    assert SECRET not in client.post(page, form, follow=True).text
    assert (FeishuApp.objects.get().folder, read_secret("feishu")) == ("fld1", SECRET)
    assert client.post(page, form | {"secret": ""}).status_code == 302
    assert "needed again" in client.post(page, form | {"secret": "", "app_id": "other"}).text
    assert not any(SECRET in str(event.content) for event in Event.objects.filter(tenant_id=scoped.pk))

    settings.FLOWNEX_PRIVATE_HOSTS, tokens = [], server.tokens
    assert (client.post(page, form).status_code, server.tokens) == (400, tokens)
    client.post(page, {"disconnect": ""})
    assert (FeishuApp.objects.exists(), read_secret("feishu")) == (False, "")
