"""An analyst's first visit, in Chromium, against a real server."""

import re

from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.support.accessibility import GRAVE, spills, violations
from tests.support.browser import browser_page, check_replay, sign_in


def test_from_the_first_link_to_a_highlighted_passage(product):
    with browser_page() as page:
        server = product.serve()
        create_account(page, server)
        sign_in(page, server.url, "ada@example.com", PASSWORD)

        page.get_by_role("button", name="Run the sample in English").click()
        page.get_by_role("link", name="Graph", exact=True).click()
        page.wait_for_url("**/?tab=graph")
        page.evaluate("window.sameDocument = true")
        expect(page.locator("#node-report")).to_contain_text("Completed")
        # The sample may outrun the browser, so a retry makes sure of a change while this page is open.
        retry_in_another_tab(page)
        expect(page.locator(".inspector .lines").first.get_by_text("Committed")).to_have_count(2)
        expect(page.locator("#task-status")).to_have_text("Completed")

        check_replay(page)
        slide_back_and_forth(page)
        follow_a_citation(page)
        assert page.evaluate("window.sameDocument")
        stay_when_a_proxy_answers_for_the_server(page)
        hold_the_main_pages_to_axe(page)

        server.stop()
        expect(page.locator("#offline")).to_be_visible()
        server = product.serve(server.port)
        expect(page.locator("#offline")).to_be_hidden()

        upload_and_be_refused(page)
        assert "Traceback" not in server.output


def create_account(page, server):
    page.goto(re.search(r"http\S+/setup/\S+", server.output)[0])
    page.get_by_label("Email").fill("ada@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Organisation name").fill("Northbank")
    page.get_by_role("button", name="Create account").click()
    page.locator(".account summary").click()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in/")


def retry_in_another_tab(page):
    page.locator("#node-report a").click()
    with page.context.new_page() as other:
        other.goto(page.get_by_role("link", name="Retry…").evaluate("link => link.href"))
        other.get_by_role("button", name="Retry").click()
        other.wait_for_url("**node=report")


def slide_back_and_forth(page):
    page.get_by_role("link", name="Replay", exact=True).click()
    page.locator("#seek").press("Home")
    expect(page.locator("#claims-then")).to_contain_text("No claim had been made yet.")
    expect(page.locator("#graph .node")).to_have_count(0)
    page.locator("#seek").press("End")
    expect(page.locator("#node-report")).to_contain_text("Completed")


def follow_a_citation(page):
    page.locator(".tabs").get_by_text("Report").click()
    page.get_by_role("link", name="Reading view").click()
    expect(page.locator(".sidebar")).to_be_hidden()

    number = page.locator(".references li").evaluate_all(
        "all => all.findIndex(li => /lines/.test(li.innerText))"
    )
    marker = page.locator(".prose").get_by_role("link", name=str(number + 1), exact=True).first
    marker.click()
    quote = page.locator(".inspector .passage mark")
    expect(quote).to_be_in_viewport()
    expect(marker.locator("..")).to_contain_text(quote.inner_text())

    page.keyboard.press("Escape")
    expect(marker).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".sidebar")).to_be_visible()


def stay_when_a_proxy_answers_for_the_server(page):
    page.route("**/*", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    page.get_by_role("link", name="Events", exact=True).click()
    expect(page.locator("#offline")).to_be_visible()
    expect(page.locator("#report")).to_be_visible()
    page.unroute_all()
    expect(page.locator("#offline")).to_be_hidden()


def hold_the_main_pages_to_axe(page):
    """`benchmarks.screens` does this for every page. It ends on the task, as it began."""
    tenant, task = re.match(r"(.*/)(tasks/[^/]+/)", page.url).groups()
    citation = page.locator(".prose a").first.get_attribute("href")
    places = ("", "new/", "library/", "inbox/", "agents/", f"{task}?tab=graph&node=report", task + citation)
    faults = []
    for place in places:
        page.goto(tenant + place)
        for width, scheme in ((390, "dark"), (1440, "light")):
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(color_scheme=scheme)
            faults += [(place, width, *fault) for fault in violations(page) if fault[0] in GRAVE]
            faults += [(place, width, "scrolls sideways")] * spills(page)
    assert faults == []


def upload_and_be_refused(page):
    page.get_by_role("link", name="New task").click()
    page.wait_for_load_state()
    page.get_by_label("Goal").fill("?")
    for name in ("first.md", "second.md"):
        page.get_by_label("Documents").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": b"A."}
        )
    page.get_by_role("button", name="Start task").click()

    expect(page.get_by_text("The goal is empty")).to_be_visible()
    expect(page.locator(".picked label")).to_have_text(["first.md", "second.md"])
