"""The Audit page, its exports and its API."""

import csv
import hashlib
import io
import json
import re
from html import unescape
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from asgiref.sync import async_to_sync
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from audit.log import Entry
from audit.models import Event
from flownex import audit_export
from flownex.web.event_names import NAMES
from graphs.history import chains
from graphs.models import TaskGraph
from tenants.events import record
from tenants.keys import create_api_key
from tenants.models import Instance, User
from tenants.scope import across_tenants, tenant_scope
from tests.graphs.reports.stored import store_task
from tests.support.tampering import unguarded

URL = "/t/acme/audit/"


@pytest.fixture
def api(client, admin):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_api_key(member=admin)}"
    return client


def note(tenant, *summaries, agent="ann@example.com"):
    with tenant_scope(tenant.pk):
        for summary in summaries:
            record(Entry(type="price_set", summary=summary, agent=agent))


def downloaded(response):
    async def read():
        return b"".join([chunk async for chunk in response.streaming_content])

    return async_to_sync(read)().decode("utf-8-sig")


def test_a_closed_task_s_events_show_without_its_words(case, administrator, api):
    page = administrator.get(URL).text
    assert "Tool denied" in page and "A task that you may not open" in page
    assert f'href="{URL}?format=csv"' in page  # the page's script would swap a bare "?…" link into the page
    [row] = api.get("/api/v1/audit?type=tool_denied").json()["items"]
    assert (row["withheld"], row["task"], row["hash"]) == (True, str(case.task.pk), "")
    files = [downloaded(administrator.get(URL, {"format": format})) for format in ("csv", "jsonl")]
    assert all("tool_denied" in text and "SECRET" not in text for text in (page, *files))

    across_tenants(TaskGraph).update(audience="tenant")
    page = administrator.get(URL, {"task": f"https://flownex.example{case.url}?tab=events"}).text
    assert "SECRET" in page and "<img src=x" not in page and "Member added</span>" not in page


def test_filters_and_pages_give_each_event_once(tenant, outsider, administrator, api):
    note(tenant, *map(str, range(60)))
    note(tenant, "by Bob", agent="bob@example.com")
    note(outsider.tenant, "elsewhere")

    for query in ({}, {"chain": "tenant"}):
        query, seen = query | {"person": " Ann@Example.com ", "limit": 25}, []
        while query.get("before", True):
            page = api.get("/api/v1/audit", query).json()
            seen += [row["summary"] for row in page["items"]]
            query["before"] = page["next"]
        assert (seen, page["count"]) == ([str(n) for n in reversed(range(60))], 60)
    older = re.search(r'rel="next" href="([^"]+)"', administrator.get(URL + "?type=price_set").text)[1]
    assert administrator.get(unescape(older)).text.count("Price set</span>") == 11
    today = f"{Event.objects.last().time:%Y-%m-%d}"
    days = ({"since": today, "until": today}, {"until": "2001-01-01"}, {"since": "9999-12-31"})
    assert [bool(api.get("/api/v1/audit", day).json()["count"]) for day in days] == [True, False, False]


@pytest.mark.parametrize(
    "query", ["task=nonsense", "since=2026-02-02&until=2026-02-01", "before=x", "format=exe", "person=%00"]
)
def test_a_bad_filter_is_named(administrator, query):
    page = administrator.get(f"{URL}?{query}")
    assert page.status_code == 400 and re.search("errorlist|damaged", page.text)


@pytest.mark.parametrize(
    "query", ["", "type=price_set", "person=ann@example.com", "since=2026-01-01", "chain=tenant", "task={}"]
)
def test_a_page_is_read_from_an_index_in_order(case, administrator, query):
    with CaptureQueriesContext(connection) as asked:
        administrator.get(f"{URL}?{query.format(case.task.pk)}&before=9000000000000000-9-9")
    statements = [one["sql"] for one in asked if '"audit_event"' in one["sql"]]
    plans = [connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall() for sql in statements]
    assert plans and not re.search("SCAN|TEMP B-TREE", str(plans))


@pytest.mark.django_db(transaction=True)
def test_exports_hold_every_match_and_no_live_formula(tenant, api, monkeypatch):
    monkeypatch.setattr(audit_export, "BATCH", 2)
    summaries = ["=1+1", "+1", "-1", "@SUM(A1)", '预算, "二"']
    note(tenant, *summaries)
    text, lines = (downloaded(api.get(f"/api/v1/audit?type=price_set&format={f}")) for f in ("csv", "jsonl"))

    cells = [row["summary"] for row in csv.DictReader(io.StringIO(text))]
    assert cells[::-1] == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", '预算, "二"']
    rows = [json.loads(line) for line in lines.splitlines()]
    assert [row["summary"] for row in rows][::-1] == summaries
    for row in rows:
        digest, _ = row.pop("hash"), row.pop("withheld")
        body = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
        assert hashlib.sha256(body.encode()).hexdigest() == digest


def test_verifying_names_the_broken_place(case, administrator):
    assert "Not verified yet" in administrator.get(URL).text
    assert "Every chain was intact" in administrator.post(URL + "verify/", follow=True).text
    with unguarded():
        Event.objects.filter(task_id=case.task.pk).update(body="{")
        Event.objects.filter(task_id=None, seq=2).update(body="[1]")

    page = administrator.post(URL + "verify/", follow=True).text
    assert f"{case.task.pk}</a>: Event 1 was changed." in page
    assert "Administration</a>: Event 2 was changed." in page


def test_the_instance_s_chain_is_verified_on_the_tenants_page(administrator):
    User.objects.update(is_instance_admin=True)
    assert "The history is intact" in administrator.post("/tenants/verify/", follow=True).text
    with unguarded():
        Event.objects.filter(tenant_id=Instance.CHAIN).update(hash="")
    assert "Event 1 was changed" in administrator.post("/tenants/verify/", follow=True).text


def test_a_long_log_is_verified_in_turns(case, api, monkeypatch):
    monkeypatch.setattr(chains, "EVENTS_A_CHECK", 0)
    with tenant_scope(case.task.tenant_id):
        store_task()
    turns = [api.post("/api/v1/audit/verify").json() for _ in range(3)]
    assert [(turn["chains"], bool(turn["stopped_after"])) for turn in turns] == [
        (2, True),
        (3, False),
        (2, True),
    ]


def test_a_task_is_deleted_once_its_id_is_typed(case, administrator):
    url = f"{URL}tasks/{case.task.pk}/delete/"
    assert url in administrator.get(URL, {"task": case.task.pk}).text
    assert administrator.post(url, {"code": "yes"}).status_code == 400
    page = administrator.post(url, {"code": case.task.pk.hex[:8].upper()}, follow=True).text
    assert "Task deleted</span>" in page and not across_tenants(TaskGraph).exists()


def test_the_api_deletes_a_task_that_is_not_under_way(case, api):
    url, tasks = f"/api/v1/audit/tasks/{case.task.pk}", across_tenants(TaskGraph)
    tasks.update(status="dispatched")
    assert api.delete(url).status_code == 409
    tasks.update(status="cancelled")
    assert [api.delete(url).status_code for _ in range(2)] == [204, 404]


def test_every_event_that_the_code_names_has_words():
    root = Path(chains.__file__).parents[2]
    packages = ("flownex", "graphs", "agents", "knowledge", "tenants")
    code = "\n".join(path.read_text("utf-8") for name in packages for path in (root / name).rglob("*.py"))
    named = re.findall(r'(?:record\(|_entry\(|Entry\(\s*type=|\bevent=|_advance\(document, )\s*"(\w+)"', code)
    assert len(named) > 100 and set(named) - NAMES.keys() == set()


def test_the_filter_s_days_are_those_of_the_browser_s_zone(tenant, administrator):
    assert '<input type="hidden" name="zone"' in administrator.get(URL).text
    ahead, behind = "Etc/GMT-14", "Etc/GMT+12"  # 26 hours apart, so never on the same day
    day = timezone.localdate(timezone=ZoneInfo(ahead))
    assert administrator.get(URL, {"since": day, "zone": ahead}).context["lines"]
    assert not administrator.get(URL, {"since": day, "zone": behind}).context["lines"]


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "America/Chicago"])
def test_the_calendar_s_first_and_last_days_match_everything_in_any_zone(tenant, administrator, zone):
    note(tenant, "Dear model")
    found = administrator.get(URL, {"since": "0001-01-01", "until": "9999-12-31", "zone": zone})
    assert "Dear model" in found.text
