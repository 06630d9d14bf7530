"""A plan waits through a crash, and its task leads to a conversation: in Chromium, against a real server."""

from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.flownex.web.test_browser import create_account
from tests.graphs.test_briefs import HARBOUR
from tests.support.browser import browser_page, check_replay, sign_in


def test_a_plan_outlasts_a_crash_and_its_report_takes_a_follow_up(product):
    with browser_page() as page:
        server = product.serve()
        create_account(page, server)
        sign_in(page, server.url, "ada@example.com", PASSWORD)
        page.get_by_role("link", name="New task").first.click()
        page.get_by_label("Goal").fill("Write a briefing on the harbour.")
        file = {"name": "harbour.md", "mimeType": "text/markdown", "buffer": HARBOUR.encode()}
        page.locator("input[name=source]").set_input_files(file)
        page.get_by_text("Audience, length, tone and date").click()
        page.get_by_label("Audience", exact=True).fill("the finance team")
        page.get_by_role("button", name="See the plan first").click()
        page.get_by_role("link", name="Open the plan").click()
        expect(page.get_by_role("heading", name="The Planner asks")).to_be_visible()

        server.kill()
        server = product.serve(server.port)
        page.get_by_label("Which other topics must the report cover?").fill("cranes, steel")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Move up Steel").click()
        page.get_by_role("link", name="Edit Cranes").click()
        page.get_by_label("Title").fill("New cranes")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Start task").click()

        expect(page.locator("#report .prose h2")).to_contain_text(["Steel", "New cranes", "Basis"])
        expect(page.locator("#task-status")).to_have_text("Completed")
        check_replay(page)
        page.get_by_label("Ask a follow-up").fill("How much did the new cranes cost?")
        page.get_by_role("button", name="Ask", exact=True).click()
        expect(page.locator("#conversation .thread li")).to_have_count(2)
        expect(page.locator("#report")).to_contain_text("$2,450,000")
        page.locator("#report .prose a").first.click()
        expect(page.locator(".inspector")).to_contain_text("Reused from an earlier task")
        page.get_by_role("link", name="Rate or comment on this sentence").click()
        expect(page.get_by_label("About")).not_to_have_value("")
        page.get_by_label("Not helpful").check()
        page.get_by_label("Comment").fill("Not what I asked.")
        page.get_by_role("button", name="Save feedback").click()
        expect(page.get_by_role("button", name="Start a revision")).to_be_visible()
        assert "Traceback" not in server.output
