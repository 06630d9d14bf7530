"""An analyst edits a report, gives its source a new version and refreshes it, in Chromium."""

from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.flownex.web.test_browser import create_account
from tests.support.browser import browser_page, sign_in
from tests.support.product import GOAL
from tests.support.tasks import NOTES

OPINION = "This deserves a closer look."


def test_an_edit_survives_a_refresh_and_the_changes_say_why(product, tmp_path):
    (notes := tmp_path / "notes.md").write_text(NOTES)
    with browser_page() as page:
        server = product.serve()
        create_account(page, server)
        sign_in(page, server.url, "ada@example.com", PASSWORD)
        page.get_by_role("link", name="New task").first.click()
        page.wait_for_load_state()
        page.get_by_label("Goal").fill(GOAL)
        page.get_by_label("Documents", exact=True).set_input_files(notes)
        page.get_by_role("button", name="Start task").click()
        expect(page.locator("#task-status")).to_have_text("Completed")

        edit(page)
        expect(page.locator("#report")).to_contain_text("added by ada@example.com")
        expect(page.locator("#task-status")).to_have_text("Completed")

        notes.write_text(NOTES.replace("12 old", "14 old"))
        refresh(page, notes)
        expect(page.locator("#report")).to_contain_text("14 old cranes")
        expect(page.locator("#report")).to_contain_text(OPINION)

        page.get_by_role("link", name="What changed").click()
        expect(page.locator("#causes")).to_contain_text("a new version of notes.md")
        expect(page.locator("#diff del").first).to_have_text("12")
        expect(page.locator("#diff ins").first).to_have_text("14")
        page.get_by_role("link", name="Read version 2").click()
        expect(page.locator("#report")).to_contain_text("12 old cranes")

        roll_back(page)
        page.get_by_role("link", name="Report", exact=True).click()
        expect(page.locator("#report")).to_contain_text("Part of the work is missing")
        assert "Traceback" not in server.output


def edit(page):
    page.get_by_role("link", name="Edit", exact=True).click()
    page.get_by_role("button", name="Add a section").click()
    section = page.locator("#editor [data-key]").last
    section.get_by_label("The section’s title").fill("Our view")
    section.get_by_role("button", name="Add a sentence").click()
    section.get_by_role("textbox", name="Sentence").fill("The project will replace 99 cranes.")
    section.get_by_role("button", name="Claims").click()
    page.locator("#picker").get_by_label("12 old cranes").first.check()
    page.get_by_role("button", name="Done").click()
    section.get_by_role("button", name="Move the section up").click()
    page.get_by_role("button", name="Save as a new version").click()

    faulty = page.locator("#editor li", has=page.locator("[aria-invalid]"))
    expect(faulty).to_contain_text("99")
    expect(faulty.locator(".errorlist")).to_be_in_viewport()
    faulty.get_by_role("textbox").fill(OPINION)
    faulty.get_by_role("button", name="Claims").click()
    page.locator("#picker").get_by_label("12 old cranes").first.uncheck()
    page.get_by_role("button", name="Done").click()
    page.get_by_role("button", name="Save as a new version").click()


def refresh(page, notes):
    page.get_by_role("link", name="Refresh", exact=True).click()
    page.get_by_label("Its new version").set_input_files(notes)
    page.get_by_role("button", name="Add the version").click()
    page.locator(".page-head a").click()
    expect(page.locator("#outdated")).to_contain_text("have changed")
    page.locator("#outdated a").click()
    expect(page.locator(".impact")).to_contain_text("12 old cranes")
    expect(page.locator(".impact")).to_contain_text("Researcher")
    page.get_by_role("button", name="Refresh now").click()


def roll_back(page):
    page.get_by_role("link", name="Graph", exact=True).click()
    page.get_by_title("Problems and risks", exact=True).click()
    page.get_by_role("link", name="Roll back").click()
    expect(page.locator(".impact")).to_contain_text("late delivery of steel")
    expect(page.get_by_text("your reason is kept but not acted on")).to_be_visible()
    page.get_by_label("Go on without it").check()
    page.get_by_role("button", name="Roll back").click()
