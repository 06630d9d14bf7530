import re
from datetime import timedelta

import pytest
from django.utils.html import escape

from graphs.models import TaskGraph
from graphs.preferences import review_rules
from tenants.members import add_member
from tests.flownex.web.visiting import HOSTILE, signed_in
from tests.graphs.claims.test_gate import CRANES, STEEL, doubting, researching
from tests.support.reviewing import approve_until, current, held
from tests.support.tasks import finish, node, report_text, start

INBOX = "/t/acme/inbox/"
CONTESTED = "Late delivery of steel is the main risk."


@pytest.fixture
def task(model, rita):
    researching(model, (CRANES, CRANES), (STEEL, STEEL), (CONTESTED, STEEL))
    doubting(model, "Late delivery", "contradicted")
    return finish(start(review="each"))


def page_of(task, key):
    return f"/t/acme/tasks/{task.pk}/nodes/{node(task, key).pk}/decision/"


def opened(client, url):
    return {"seen": re.search(r'name="seen" value="([^"]+)"', client.get(url).text)[1]}


def confirmed(page):
    return re.findall(r'type="hidden" name="item" value="([^"]+)"', page.text)


def test_the_inbox_groups_filters_and_counts(task, rita):
    client = signed_in(rita)
    assert client.get(f"{INBOX}count/").json() == {"count": 3}

    def groups(query):
        return re.findall(r'<h2 class="clip">(?:<a[^>]*>)?([^<]+)', client.get(INBOX + query).text)

    assert groups("?group=source") == ["notes.md", "No single source"]
    assert groups("?group=cause") == ["Each node of the task is reviewed", "The judge found it contradicted"]
    assert groups("?group=cause&kind=claim&task=junk&page=x") == ["The judge found it contradicted"]
    assert "fits this filter" in client.get(f"{INBOX}?q=zebra").text


def test_a_decision_leads_on_and_the_second_reviewer_sees_who_was_first(task, rita, raj):
    first, second, url = signed_in(rita), signed_in(raj), page_of(task, "facts")
    assert f"<mark>{STEEL}</mark>" in first.get(url).text
    late = opened(second, url)

    assert first.post(url, {"decision": "approve", **opened(first, url)}).url == page_of(task, "risks")
    page = second.post(url, {"decision": "reject", "reason": HOSTILE, **late})
    assert (page.status_code, "rita@example.com has already approved" in page.text) == (409, True)
    assert escape(HOSTILE) in page.text

    second.post(url, {"decision": "reject", "reason": HOSTILE, "overrule": "1", **opened(second, url)})
    for shown in (url, f"/t/acme/tasks/{task.pk}/?node=facts"):
        page = first.get(shown).text
        assert ("Rejected by raj@example.com" in page, "<img src=x" in page) == (True, False)


def test_a_redone_output_shows_what_is_new_and_what_is_gone(model, task, rita):
    client, url = signed_in(rita), page_of(task, "facts")
    client.post(url, {"decision": "reject", "reason": "No."})
    finish(task)
    assert "The redo gave the same result" in client.get(url).text

    client.post(url, {"decision": "reject", "reason": "Name the supplier."})
    date = "The supplier did not confirm a date."
    researching(model, (STEEL, STEEL), (date, date))
    finish(task)
    page = client.get(url).text
    assert re.findall(r"New</span>([^<]+)", page) == [date]
    assert CRANES in page.partition("Gone since")[2]
    assert "Redone after a rejection" in client.get(INBOX).text


def test_a_report_redone_for_a_rejected_claim_shows_what_is_gone(model, rita):
    researching(model, (CRANES, CRANES), (STEEL, STEEL))
    task, client = finish(start(review="final")), signed_in(rita)
    assert "Gone since" not in client.get(page_of(task, "report")).text
    client.post(f"/t/acme/tasks/{task.pk}/claims/{current(STEEL).pk}/", {"decision": "reject"})
    gone = client.get(page_of(finish(task), "report")).text.partition("Gone since")[2]
    assert (STEEL in gone, CRANES in gone) == (True, False)


def test_a_repair_does_not_count_the_days_since_the_first_report(model, rita):
    researching(model, (CRANES, CRANES), (STEEL, STEEL))
    task, client = (
        finish(start()),
        signed_in(add_member(tenant=rita.tenant, email="ada@example.com", role="admin")),
    )
    TaskGraph.objects.update(created_at=task.created_at - timedelta(days=7))
    client.post(f"/t/acme/tasks/{task.pk}/claims/{current(STEEL).pk}/", {"decision": "reject"})
    assert re.search(r"The last run took [^<]*s<", client.get(f"/t/acme/tasks/{finish(task).pk}/").text)


def test_a_refused_edit_keeps_its_words_and_offers_an_override(task, rita):
    client, words = signed_in(rita), "Late delivery of steel is the chief risk."
    url = f"/t/acme/tasks/{task.pk}/claims/{current(STEEL).pk}/?back={node(task, 'facts').pk}"

    page = client.post(url, {"decision": "edit", "text": words}).text
    assert (f"{words}</textarea>" in page, "Keep my wording" in page) == (True, True)
    page = client.post(url, {"decision": "edit", "text": words, "overrule": "on"}, follow=True).text
    assert ("Edited by rita@example.com" in page, "A reviewer&#x27;s decision" in page) == (True, True)


def test_a_bulk_rejection_shows_its_impact_first_and_makes_one_version(task, rita):
    approve_until(rita, task, stop="report")
    client, ticked = signed_in(rita), [current(STEEL).pk, current(CONTESTED).pk]
    assert "Draft, not approved" in client.get(f"/t/acme/tasks/{task.pk}/?tab=report").text

    page = client.post(f"{INBOX}bulk/", {"action": "reject", "item": ticked})
    assert ("1 section of the report is written again" in page.text, held(task)) == (True, ["report"])
    page = client.post(f"{INBOX}bulk/", {"action": "reject", "item": confirmed(page)}, follow=True)
    assert "2 decisions were recorded" in page.text

    approve_until(rita, task)
    assert (task.reports.count(), STEEL in report_text(task)) == (2, False)
    assert "Approved by rita@example.com" in client.get(f"/t/acme/tasks/{task.pk}/").text


def test_a_bulk_approval_passes_over_what_a_colleague_has_decided(task, rita, raj):
    client, ticked = signed_in(rita), [node(task, "facts").pk, node(task, "risks").pk, "junk"]
    shown = confirmed(client.post(f"{INBOX}bulk/", {"action": "approve", "item": ticked}))
    signed_in(raj).post(page_of(task, "risks"), {"decision": "reject", "reason": "Empty."})
    finish(task)

    page = client.post(f"{INBOX}bulk/", {"action": "approve", "item": shown}, follow=True).text
    assert ("“Risks”: raj@example.com has already rejected" in page, held(task)) == (True, ["risks"])


def test_what_is_assigned_to_a_colleague_is_passed_over(task, rita, raj):
    client, form = signed_in(rita), {"action": "assign", "item": node(task, "risks").pk, "to": raj.pk}
    assert "Assigned to raj@example.com" in client.post(f"{INBOX}bulk/", form, follow=True).text
    assert "/claims/" in client.post(page_of(task, "facts"), {"decision": "approve"}).url


def test_an_admin_sets_the_rules_and_the_form_offers_nothing_less(working):
    client = signed_in(add_member(tenant=working, email="admin@example.com", role="admin"))
    client.post("/t/acme/settings/review/", {"minimum": "final", "ban": "on"})
    client.post("/t/acme/settings/review/", {"minimum": "never"})

    assert review_rules() == ("final", False)
    modes = client.get("/t/acme/new/").text.partition('name="review"')[2].partition("</select>")[0]
    assert re.findall(r'value="(\w+)"', modes) == ["final", "each"]
