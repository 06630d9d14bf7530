"""Which language a person gets, on pages, sockets and in emails, and that programs always get English."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from asgiref.sync import async_to_sync
from django.core import mail
from django.test import Client
from django.urls import reverse
from django.utils.translation import get_language, override

from graphs.models import Attempt, Claim, TaskGraph, TaskNode
from knowledge.documents import add_upload, create_collection
from knowledge.models import DocumentVersion
from tenants.keys import create_api_key
from tenants.models import User
from tenants.scope import tenant_scope
from tests.flownex.web.visiting import socket

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
SIGN_IN, SWITCH = "/account/sign-in/", "/account/language/"


@pytest.mark.parametrize(
    ("asked", "language", "heading"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh-hans", "登录"),
        ("zh", "zh-hans", "登录"),
        ("zh-TW", "zh-hans", "登录"),
        ("zh-Hant-HK", "zh-hans", "登录"),
        ("zh-HK,en;q=0.5", "zh-hans", "登录"),
        ("zh-SG", "zh-hans", "登录"),
        ("en-GB,zh;q=0.5", "en", "Sign in"),
        ("de", "en", "Sign in"),
    ],
)
def test_the_language_follows_the_browser(db, asked, language, heading):
    page = Client().get(SIGN_IN, headers={"Accept-Language": asked}).text
    assert f'<html lang="{language}"' in page
    assert f"<h1>{heading}</h1>" in page
    assert get_language() == "en"


def test_the_switch_outranks_the_browser_and_returns_to_the_page(db):
    client = Client(headers=CHINESE)
    assert '<button name="language" value="en"' in client.get(SIGN_IN).text
    answer = client.post(SWITCH, {"language": "en", "next": f"{SIGN_IN}?next=/t/acme/"})
    assert answer.url == f"{SIGN_IN}?next=/t/acme/"
    assert answer.cookies["flownex_language"]["max-age"] > 300 * 24 * 3600
    assert "<h1>Sign in</h1>" in client.get(SIGN_IN).text


def test_the_switch_takes_no_other_language_and_leads_to_no_other_site(analyst):
    assert analyst.post(SWITCH, {"language": "de"}).status_code == 400
    assert analyst.post(SWITCH, {"language": "en", "next": "https://example.com/"}).url == "/"


def test_errors_of_django_allauth_and_flownex_are_in_chinese(analyst):
    assert "页面不存在" in analyst.get("/nowhere", headers=CHINESE).text
    assert "请填写此项" in Client().post(SIGN_IN, headers=CHINESE).text
    wrong = {"login": "nobody@example.com", "password": "not the password"}
    assert "密码不正确" in Client().post(SIGN_IN, wrong, headers=CHINESE).text


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("place", ["", "tasks/{}/"])
def test_two_viewers_of_one_page_each_get_their_language(case, analyst, place):
    path = f"/t/acme/{place.format(case.task.pk)}"
    assert "language=zh-hans" in analyst.get(path, headers=CHINESE).text

    async def watch():
        async with (
            socket(analyst, f"{path}live/?language=zh-hans") as first,
            socket(analyst, f"{path}live/?language=en") as second,
        ):
            return await first.receive_from(10), await second.receive_from(10)

    chinese, english = async_to_sync(watch)()
    assert "失败" in chinese and "Failed" not in chinese
    assert "Failed" in english and "失败" not in english


def test_the_api_refuses_in_english(owner):
    with tenant_scope(owner.tenant_id):
        key = create_api_key(member=owner)
    headers = CHINESE | {"Authorization": f"Bearer {key}"}
    answer = Client().post("/api/v1/tasks", {"goal": "分析风险"}, headers=headers)
    assert answer.json()["detail"].startswith("Add at least one document")


def test_a_cause_is_stored_in_english_and_shown_in_chinese(owner, analyst, settings):
    settings.FLOWNEX_MAX_FILE_MB = 1
    with tenant_scope(owner.tenant_id), override("zh-hans"):
        collection = create_collection(name="资料", owner=owner)
        with ZipFile(packed := BytesIO(), "w") as archive:
            archive.writestr("big.txt", "x" * 1_100_000)
        [version] = add_upload(collection=collection, name="all.zip", stream=packed)
    assert version.problem == "The file is larger than the limit of 1 MB."
    page = analyst.get(reverse("document", args=["acme", version.document_id]), headers=CHINESE)
    assert "文件超过 1 MB 的上限。" in page.text


def test_no_page_shows_a_stored_sentence_in_english(case, analyst):
    cause = """rows 1-6: In column "成本", row 4 has "不详", which is not a number and counts as empty."""
    with tenant_scope(case.task.tenant_id):
        for model in (TaskGraph, TaskNode, Attempt):
            model.objects.update(problem=cause)
        Claim.objects.update(reason=cause)
        DocumentVersion.objects.filter(status="unread").update(problem=cause)
        DocumentVersion.objects.update(warnings=[cause])
        doubted, document = Claim.objects.get(verdict="weak"), case.shelved.document
    views = ("tab=graph&node=rivals", "tab=report", "tab=claims", f"citation={case.quote.pk}")
    for address in (
        *(f"{case.url}?{view}" for view in views),
        reverse("claim", args=["acme", case.task.pk, doubted.pk]),
        reverse("collection", args=["acme", document.collection_id]),
        reverse("document", args=["acme", document.pk]),
    ):
        page = analyst.get(address, headers=CHINESE).text
        assert "第 1-6 行：“成本”列中，第 4 行是“不详”，不是数字，已按空值处理。" in page, address
        assert "counts as empty" not in page, address


def test_an_email_is_in_its_recipients_language_and_not_the_senders(settings, owner, analyst, admin):
    settings.FLOWNEX_EMAIL, settings.FLOWNEX_PUBLIC_URL = True, "https://flownex.example.com"
    analyst.post(SWITCH, {"language": "zh-hans"})
    admin.user.set_password("a long password")
    admin.user.save()
    Client().post(SIGN_IN, {"login": admin.user.email, "password": "a long password"})
    assert User.objects.get(pk=admin.user_id).language == "en"
    owner.user.set_password("a long password")
    owner.user.save(update_fields=["password"])

    Client().post(f"{SIGN_IN}reset/", {"email": owner.user.email})
    Client().post(f"{SIGN_IN}reset/", {"email": admin.user.email}, headers=CHINESE)
    assert [letter.subject for letter in mail.outbox] == ["重设 FlowNex 密码", "Set a new FlowNex password"]
