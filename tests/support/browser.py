"""A real browser for tests: the system's Chromium, driven by Playwright."""

import re
from contextlib import contextmanager

from lxml.html import fromstring
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import require

_PATIENCE_MS = 90_000  # the browser shares the processor with other tests
expect.set_options(timeout=_PATIENCE_MS)


@contextmanager
def browser_page(**options):
    """A page. On leaving, a script error or a breach of the content security policy fails the test."""
    program, problems = require("chromium"), []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        # With no graphics card, a turning icon would take a processor from the server under test.
        defaults = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}
        page = browser.new_context(**defaults | options).new_page()
        yield _watched(page, problems)
    assert problems == []


@contextmanager
def second_person(page):
    """A page in the same browser, with cookies of its own."""
    problems = []
    with page.context.browser.new_context(viewport=page.viewport_size, reduced_motion="reduce") as context:
        yield _watched(context.new_page(), problems)
    assert problems == []


def _watched(page, problems):
    page.context.set_default_timeout(_PATIENCE_MS)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    return page


def check_replay(page):
    """Once the page's task rests, its Replay tab must end at the stored nodes and claims."""
    address = re.match(r".*/tasks/[^/]+/", page.url)[0]
    stored, replayed = (
        fromstring(page.request.get(f"{address}?tab={tab}").text()) for tab in ("graph", "replay")
    )

    def nodes(html):
        return {box.get("id"): box[0].get("class") for box in html.xpath("//*[starts-with(@id, 'node-')]")}

    assert nodes(replayed) == nodes(stored) != {}
    count = "string(//{}//*[@class='count'])".format
    assert replayed.xpath(count("*[@id='claims-then']/h2")) == (
        stored.xpath(count("nav[@class='tabs']")) or "0"
    )


def sign_in(page, url, email, password):
    page.goto(url)
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/t/*/")
