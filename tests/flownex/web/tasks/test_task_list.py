import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from graphs.models import Claim
from tests.graphs.reports.stored import store_task

pytestmark = pytest.mark.usefixtures("scoped")


def goals(client, query=""):
    return re.findall(r'<a class="clamp"[^>]*>([^<]*)', client.get("/t/acme/" + query).text)


def test_tasks_are_searched_and_filtered(analyst):
    for goal, status in [
        ("Port costs", "completed"),
        ("Port 100% risks", "paused"),
        ("港口风险", "dispatched"),
    ]:
        store_task(goal=goal, status=status)

    assert goals(analyst) == ["港口风险", "Port 100% risks", "Port costs"]
    assert goals(analyst, "?q=COSTS+port") == ["Port costs"]
    assert goals(analyst, "?q=风险") == goals(analyst, "?state=active") == ["港口风险"]
    assert goals(analyst, "?q=%25") == goals(analyst, "?q=port&state=attention") == ["Port 100% risks"]
    assert goals(analyst, "?q=%00&state=what&page=-1") == goals(analyst)
    assert "No task matches" in analyst.get("/t/acme/?q=zebra").text


def test_a_row_counts_nodes_and_current_claims(analyst, case):
    Claim.objects.filter(verdict="rejected").update(current=False)

    page = analyst.get("/t/acme/").text
    assert re.findall(r"\d+ (?:verified|weak|rejected)", page) == ["2 verified", "1 weak"]
    assert "<span>1/3</span>" in page


def test_a_long_list_is_paged_with_no_more_queries(analyst, django_assert_num_queries):
    store_task(goal="Oldest")
    with CaptureQueriesContext(connection) as queries:
        analyst.get("/t/acme/")
    count = len(queries)
    for _task in range(20):
        store_task()

    with django_assert_num_queries(count):
        assert len(goals(analyst)) == 20
    assert goals(analyst, "?page=2") == ["Oldest"]
