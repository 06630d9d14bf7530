import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from graphs.models import TaskGraph
from knowledge.models import Document
from tenants.scope import tenant_scope
from tests.conftest import PASSWORD
from tests.flownex.web.test_browser import create_account
from tests.flownex.web.visiting import HOSTILE, signed_in
from tests.support.browser import browser_page, sign_in
from tests.support.files import make_pdf
from tests.support.library import upload
from tests.support.shelves import shelve
from tests.support.tasks import COSTS, GOAL, NOTES

RISK = "The main risk to the harbour project is the late delivery of steel, which raises its costs."


@pytest.fixture
def shelf(scoped, owner):
    return shelve(owner, {"notes.md": NOTES, "costs.csv": f"{COSTS}Total,,320\n", "empty.txt": ""})


def test_names_and_passages_stay_text(case, analyst):
    document = f"/t/acme/library/documents/{case.shelved.document_id}/"
    collection = f"/t/acme/library/{case.shelved.document.collection_id}/"
    for url in ("/t/acme/library/", collection, f"{collection}share/", document, f"{document}delete/"):
        text = analyst.get(url).text
        assert "SECRET" in text
        assert HOSTILE[:10] not in text


def test_a_collection_shows_problems_and_duplicates_in_a_fixed_number_of_queries(shelf, analyst):
    def visit():
        with CaptureQueriesContext(connection) as captured:
            return analyst.get(f"/t/acme/library/{shelf.pk}/").text, len(captured)

    before, queries = visit()
    for number in range(5):
        upload(f"copy {number}.md", NOTES, shelf)
    after, more = visit()

    assert "The file is empty." in before
    assert ("The same file as" in before, "The same file as" in after, more) == (False, True, queries)
    assert "5 left to read" in after


def test_a_table_shows_its_columns_how_it_was_understood_and_its_first_rows(shelf, analyst):
    document = Document.objects.get(name="costs.csv")
    text = analyst.get(f"/t/acme/library/documents/{document.pk}/?show=tables").text
    assert all(part in text for part in ("How it was understood", "<strong>Cost</strong>", "<td>150</td>"))


def test_a_colleague_sees_a_shared_tasks_upload_but_cannot_change_it(case, analyst, teammate):
    url, colleague = f"/t/acme/library/documents/{case.quote.version.document_id}/", signed_in(teammate)
    assert colleague.get(url).status_code == 404
    assert analyst.post(f"{case.url}share/", {"audience": "chosen"}).status_code == 422
    analyst.post(f"{case.url}share/", {"audience": "chosen", "members": [teammate.pk]})

    assert colleague.get(url).status_code == 200
    assert colleague.post(url, {"standing": "final"}).status_code == 422
    assert colleague.post(f"{url}delete/", {"how": "purge"}).status_code == 409
    assert colleague.post(f"{case.url}share/", {"audience": "tenant"}).status_code == 422


def test_an_admin_who_makes_a_task_private_is_led_away_from_it(case, analyst, administrator):
    analyst.post(f"{case.url}share/", {"audience": "tenant"})
    assert administrator.post(f"{case.url}share/", {"audience": "private"}).url == "/t/acme/"


def test_the_form_takes_collections_and_caps_and_gives_an_estimate(shelf, analyst, teammate, settings):
    settings.FLOWNEX_MODEL = "scripted"
    form = {"goal": GOAL, "collections": [shelf.pk], "max_tokens": "50,000", "max_cost": "1.5"}
    estimate = f"/t/acme/new/estimate/?collections={shelf.pk}"
    assert "for verification" in analyst.get(estimate).text
    assert not signed_in(teammate).get(estimate).text.strip()
    assert "not open to you" in signed_in(teammate).post("/t/acme/new/", form).text

    analyst.post("/t/acme/new/", form)

    with tenant_scope(shelf.tenant_id):
        task = TaskGraph.objects.get()
        assert (task.max_tokens, float(task.max_cost), task.sources.count()) == (50_000, 1.5, 3)


def test_from_an_upload_to_a_cited_page_and_a_purge(product):
    with browser_page() as page:
        server = product.serve()
        create_account(page, server)
        sign_in(page, server.url, "ada@example.com", PASSWORD)
        page.get_by_role("link", name="Library").click()
        page.get_by_label("New collection").fill("Harbour")
        page.get_by_role("button", name="Create").click()
        pdf = {"name": "minutes.pdf", "mimeType": "application/pdf", "buffer": make_pdf(RISK)}
        page.get_by_label("Add documents").set_input_files(pdf)
        page.get_by_role("button", name="Upload", exact=True).click()
        expect(page.locator(".documents .status")).to_have_text("Read")

        page.get_by_role("searchbox").fill("steel")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="minutes.pdf").and_(page.locator(".extracts a")).click()
        page.get_by_label("Standing").select_option("draft")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("link", name="Harbour").click()
        page.get_by_role("link", name="Use in a task").click()
        page.get_by_label("Goal").fill(GOAL)
        page.get_by_role("button", name="Start task").click()

        page.locator('.task-body a[href*="citation="]').first.click()
        expect(page.locator(".inspector .facts").first).to_contain_text("Draft")
        with page.expect_response("**/pages/1.png") as picture:
            page.get_by_text("Show the page").click()
        assert picture.value.body().startswith(b"\x89PNG")

        cited = page.url
        page.locator(".inspector h2 a").click()
        page.get_by_role("link", name="Delete…").click()
        page.get_by_label("Purge").check()
        page.get_by_role("button", name="Delete").click()
        expect(page.get_by_text("The document was purged.")).to_be_visible()
        page.goto(cited)
        expect(page.locator(".inspector")).to_contain_text("its text is gone")
        assert "steel" not in page.content()
        assert "Traceback" not in server.output
