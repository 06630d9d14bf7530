"""For `benchmarks.screens`: what no address shows. Menus, refusals, errors, waiting, a lost connection.

Each function leaves the page in its state. `pages` gives each page's address by its short name.
"""

from collections.abc import Callable
from functools import partial

from django.template.loader import render_to_string
from django.utils import translation
from playwright.sync_api import Page

from agfs.disk import DiskFull

Pages = dict[str, str]
UPLOAD_LIMIT_MB = 1


def menus(page: Page, pages: Pages) -> None:
    page.goto(pages["task-report"])
    page.locator("#downloads summary").click()
    page.evaluate("document.querySelector('.account').open = true")


def phone_menu(page: Page, pages: Pages) -> None:
    page.goto(pages["tasks"])
    page.evaluate("document.getElementById('navigation').showPopover()")


def refused_task(page: Page, pages: Pages) -> None:
    page.goto(pages["new"])
    page.locator("#id_goal").fill("?")
    _attach(page, "#id_source", 10)
    _send(page, ".form-foot .primary")
    _attach(page, "#id_source", 20_000)
    page.evaluate("document.querySelectorAll('.fold').forEach(fold => fold.open = true)")


def ticked_items(page: Page, pages: Pages) -> None:
    page.goto(pages["inbox"])
    page.locator("[data-all]").first.check()


def bulk_rejection(page: Page, pages: Pages) -> None:
    ticked_items(page, pages)
    _send(page, "#bulk [value=reject]")


def claim_picker(page: Page, pages: Pages) -> None:
    page.goto(pages["tasks-one-edit"])
    page.locator(".grounds").first.click()


def invitation_link(page: Page, pages: Pages) -> None:
    page.goto(pages["members-invite"])
    page.locator("[name=email]").fill("successor@northbank.example")
    _send(page, "main .primary")


def loading(page: Page, pages: Pages) -> None:
    page.goto(pages["task-report"])
    page.evaluate("() => { window.fetch = () => new Promise(() => {}) }")
    page.locator(".tabs [href$=claims]").click()
    page.locator("#workspace[aria-busy]").wait_for()


def connection_lost(page: Page, pages: Pages) -> None:
    page.goto(pages["task-report"])
    page.context.set_offline(True)
    page.locator(".tabs [href$=claims]").click()
    page.locator("#offline").wait_for()


def signed_out(page: Page, pages: Pages) -> None:
    page.goto(pages["library"])
    page.context.clear_cookies()
    page.locator("#signed-out").wait_for()


def expired_form(page: Page, pages: Pages) -> None:
    page.goto(pages["settings"])
    page.context.clear_cookies(name="flownex_csrf")
    _send(page, "main .primary", status=403)


def upload_too_large(page: Page, pages: Pages) -> None:
    page.goto(pages["agents-skills-import"])
    _attach(page, "#id_file", UPLOAD_LIMIT_MB * 1_100_000)
    _send(page, "main .primary", status=413)


def _drawn(template: str, page: Page, pages: Pages) -> None:
    """A page that only a fault, or another history, would bring. The server gives only its styles."""
    page.goto(pages["error-404"])
    with translation.override(page.locator("html").get_attribute("lang")):
        html = render_to_string(template, {"cause": DiskFull()})
    page.route(page.url, lambda route: route.fulfill(body=html, content_type="text/html"), times=1)
    page.reload()


def _attach(page: Page, field: str, size: int) -> None:
    page.set_input_files(field, {"name": f"notes-{size}.md", "mimeType": "text/plain", "buffer": b"a" * size})


def _send(page: Page, button: str, *, status: int | None = None) -> None:
    with page.expect_navigation() as answer:
        page.locator(button).first.click()
    assert status in (None, answer.value.status), answer.value.status


STATES: dict[str, Callable[[Page, Pages], None]] = {
    "menus": menus,
    "phone-menu": phone_menu,
    "refused-task": refused_task,
    "ticked-items": ticked_items,
    "bulk-rejection": bulk_rejection,
    "claim-picker": claim_picker,
    "invitation-link": invitation_link,
    "loading": loading,
    "connection-lost": connection_lost,
    "signed-out": signed_out,
    "error-csrf": expired_form,
    "error-413": upload_too_large,
    **{f"error-{status}": partial(_drawn, f"{status}.html") for status in (400, 429, 500, 507)},
}
