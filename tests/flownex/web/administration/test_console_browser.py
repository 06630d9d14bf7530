"""An admin's first hour, in Chromium, against a real server."""

import re

from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.flownex.web.test_browser import create_account
from tests.support.browser import browser_page, second_person, sign_in
from tests.support.model_server import ModelServer
from tests.support.product import GOAL, documents  # noqa: F401  (a fixture)


def test_from_a_new_tenant_to_a_refused_call(product, documents):  # noqa: F811
    with browser_page() as page, second_person(page) as analyst, ModelServer() as model:
        server = product.serve(FLOWNEX_PRIVATE_HOSTS=model.url.split("/")[2])
        create_account(page, server)
        sign_in(page, server.url, "ada@example.com", PASSWORD)

        create_tenant(page)
        analyst.goto(invite(page, "bo@example.com"))
        analyst.get_by_label("Password").fill(PASSWORD)
        analyst.get_by_role("button", name="Set password and join").click()
        analyst.wait_for_url("**/t/southbank/")

        connect_model(page, model)
        remove_grant(page, "#grant-researcher-search")
        expect(page.locator("#denials")).not_to_contain_text("Tool not granted")

        analyst.get_by_role("link", name="New task").first.click()
        analyst.get_by_label("Goal").fill(GOAL)
        analyst.get_by_label("Documents", exact=True).set_input_files(documents / "notes.md")
        analyst.get_by_role("button", name="Start task").click()
        analyst.wait_for_url("**/tasks/*/")
        expect(analyst.locator("#task-status")).to_have_text("Completed")
        analyst.goto(f"{analyst.url}?tab=graph&node=facts")
        expect(analyst.locator(".inspector")).to_contain_text("Tool denied")
        page.reload()
        expect(page.locator("#denials")).to_contain_text(re.compile("Tool not granted.*search", re.S))

        assert model.asked("planner")[0].headers["Authorization"] == "Bearer sk-typed-in-the-browser"
        assert not any("passage" in item for asked in model.asked("researcher") for item in asked.material)
        assert "Traceback" not in server.output


def create_tenant(page):
    page.get_by_role("link", name="Tenants").click()
    page.get_by_role("link", name="New tenant").click()
    page.get_by_label("Name").fill("Southbank")
    page.get_by_label("Code").fill("southbank")
    page.get_by_label("Admin’s email").fill("ada@example.com")
    page.get_by_role("button", name="Create").click()
    page.get_by_role("link", name="Open its members").click()


def invite(page, email):
    page.get_by_role("link", name="Invite someone").click()
    page.get_by_label("Email").fill(email)
    page.get_by_role("button", name="Invite", exact=True).click()
    return page.locator("#link").inner_text()


def connect_model(page, model):
    page.get_by_role("link", name="Agents").click()
    page.get_by_role("link", name="Connect a model").click()
    page.get_by_label("Address").fill(model.url)
    page.get_by_label("Model", exact=True).fill("scripted")
    page.get_by_label("Key", exact=True).fill("sk-typed-in-the-browser")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Test").click()
    expect(page.get_by_text("The model scripted answered.")).to_be_visible()


def remove_grant(page, cell):
    page.get_by_role("link", name="Permissions").click()
    page.locator(cell).click()
    page.get_by_label("The role may use this tool").uncheck()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The grant was removed.")).to_be_visible()
