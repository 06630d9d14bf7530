import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import escape

from graphs.changes import changing
from graphs.models import TaskGraph
from tests.flownex.web.visiting import HOSTILE
from tests.graphs.reports.stored import store_claim, store_node, store_source

pytestmark = pytest.mark.usefixtures("scoped")

FILE = "path=nodes/costs/笔记.html"


def views(case):
    queries = [f"tab={tab}" for tab in ("report", "graph", "claims", "events")]
    queries += [f"tab=files&{FILE}", "node=costs", f"citation={case.quote.pk}", f"citation={case.figure.pk}"]
    return [f"{case.url}?{query}" for query in queries]


def statuses(case):
    return dict(case.task.nodes.values_list("key", "status"))


def test_hostile_text_stays_text_on_every_page(analyst, case):
    confirmations = [f"{case.url}nodes/{case.failed.pk}/{action}/" for action in ("retry", "skip")]
    echoes = [f"{case.url}?{name}={HOSTILE}" for name in ("node", "tab=files&path", "tab")]

    for url in [*views(case), *confirmations, *echoes, f"/t/acme/?q={HOSTILE}"]:
        response = analyst.get(url)
        assert escape(HOSTILE) in response.text
        assert "<img src=x" not in response.text
        assert 'href="//' not in response.text
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_a_larger_task_takes_no_more_queries(analyst, case):
    def counts():
        for url in views(case):
            with CaptureQueriesContext(connection) as queries:
                analyst.get(url)
            yield len(queries)

    before = list(counts())
    for number in range(4):
        node = store_node(case.task, f"n{number}", after=[case.done])
        for author, verdict in ((node, "weak"), (case.done, "rejected")):
            store_claim(author, "More.", store_source(case.task, f"{number}.md"), verdict=verdict)
        with changing(case.task.pk) as change:
            change.record("tool_call", "search", node=node)

    assert list(counts()) == before


@pytest.mark.parametrize(("status", "tab"), [("dispatched", "graph"), ("completed", "report")])
def test_it_opens_on_the_graph_until_the_report_is_done(analyst, case, status, tab):
    TaskGraph.objects.update(status=status)

    assert f'id="tab-{tab}"' in analyst.get(case.url).text


def test_a_citation_shows_its_quote_in_context_and_a_figure_its_rows(analyst, case):
    assert f"Before. <mark>{escape(HOSTILE)}</mark> After." in analyst.get(views(case)[-2]).text
    figure = analyst.get(views(case)[-1]).text
    assert f"<pre>{escape(HOSTILE)}</pre>" in figure
    assert "<td>4321</td>" in figure


def test_doubtful_claims_and_unread_sources_stand_apart(analyst, case):
    report, apart = analyst.get(case.url + "?tab=report").text.split("</article>")

    for text in ("Perhaps steel is late.", "Steel is free.", "scan.pdf"):
        assert text in apart
        assert text not in report


def test_the_banner_says_why_the_task_is_not_moving(analyst, case):
    TaskGraph.objects.update(status="paused", pause_reason="outage", problem="Connection refused.")

    banner = re.search(r'id="banner".*?</div>', analyst.get(case.url).text, re.DOTALL)[0]
    for text in ("The model is unavailable", "Connection refused.", "node=rivals"):
        assert text in banner


def test_a_file_is_downloaded_and_is_absent_from_an_earlier_checkpoint(analyst, case):
    response = analyst.get(f"{case.url}file?{FILE}")
    assert response.content.decode() == HOSTILE
    assert response.headers["Content-Type"] == "application/octet-stream"
    assert response.headers["Content-Disposition"] == "attachment; filename*=utf-8''%E7%AC%94%E8%AE%B0.html"

    earlier = f"{FILE}&checkpoint={case.task.root_checkpoint_id}"
    assert analyst.get(f"{case.url}file?{earlier}").status_code == 404
    assert "No files at this point" in analyst.get(f"{case.url}?tab=files&{earlier}").text


def test_events_are_paged_newest_first(analyst, case):
    with changing(case.task.pk) as change:
        for _event in range(51):
            change.record("tool_call", "search")

    pages = [analyst.get(f"{case.url}?tab=events&page={page}").text for page in (1, 2)]
    assert [int(seq) for seq in re.findall(r'id="event-(\d+)', "".join(pages))] == list(range(52, 0, -1))


def test_skip_lists_what_it_affects_before_it_acts(analyst, case):
    url = f"{case.url}nodes/{case.failed.pk}/skip/"

    assert "Synthesizer" in analyst.get(url).text
    assert statuses(case)["rivals"] == "failed"
    analyst.post(url)
    assert statuses(case) == {"costs": "completed", "rivals": "skipped", "report": "ready"}
    assert "Only a failed node can be skipped." in analyst.post(url, follow=True).text


def test_a_retry_passes_on_its_reason_and_a_refusal_keeps_it(analyst, case):
    url = f"{case.url}nodes/{case.failed.pk}/retry/"

    analyst.post(url, {"reason": "Read the annex."})
    case.failed.refresh_from_db()
    assert (case.failed.status, case.failed.feedback) == ("ready", ["Read the annex."])
    again = analyst.post(url, {"reason": "Read the index."})
    assert again.status_code == 409
    assert "Read the index.</textarea>" in again.text


def test_a_task_is_resumed_and_cancelled(analyst, case):
    assert "Cancel task" in analyst.post(case.url + "resume/", follow=True).text
    assert statuses(case)["rivals"] == "ready"
    assert "The task was cancelled" in analyst.post(case.url + "cancel/", follow=True).text
