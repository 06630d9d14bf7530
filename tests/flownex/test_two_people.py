"""An analyst and a reviewer on one task, from its plan to its approved report: in Chromium, and by API."""

import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from playwright.sync_api import expect

from graphs.models import TaskGraph
from tenants.keys import create_api_key
from tenants.members import add_member
from tests.conftest import PASSWORD
from tests.graphs.claims.test_gate import CRANES, STEEL, quoting
from tests.support.browser import browser_page, check_replay, second_person
from tests.support.model_server import ModelServer
from tests.support.product import product  # noqa: F401
from tests.support.tasks import GOAL, NOTES, finish

DATE = "The supplier did not confirm a date."
TITLE, REASON, OBJECTION = "Delivery risks", "Say what the supplier did.", "The date came by phone."


def research(asked):
    """The second sub-task finds one more thing, but only once it is given the reviewer's reason."""
    found = [CRANES] if asked.brief["subtask"]["title"] == "Facts" else [STEEL]
    found += [DATE] if REASON in asked.brief.get("feedback", ()) else []
    return {"claims": [quoting(asked, text, text) for text in found]}


def test_in_the_browser(product):  # noqa: F811
    with ModelServer() as model, browser_page() as analyst, second_person(analyst) as reviewer:
        model.script["researcher"] = research
        server = product.serve(FLOWNEX_MODEL="scripted", OPENAI_BASE_URL=model.url)
        for page, email, role in (
            (analyst, "ana@example.com", "analyst"),
            (reviewer, "rita@example.com", "reviewer"),
        ):
            page.goto(
                product.run(
                    "adduser", email, "--tenant", "acme", "--role", role, "--url", server.url
                ).stdout.strip()
            )
            page.get_by_label("Password").fill(PASSWORD)
            page.keyboard.press("Enter")
            page.wait_for_url("**/t/acme/")

        edit_and_start_a_plan(analyst)
        analyst.evaluate("window.sameDocument = true")
        expect(analyst.locator("#waiting")).to_contain_text(TITLE)
        expect(reviewer.locator(".places .count")).to_have_text("1")

        reject_the_node_and_approve_its_redo(reviewer)
        expect(analyst.locator("#waiting")).to_contain_text("The report")
        analyst.locator(".tabs").get_by_text("Report").click()
        expect(analyst.locator("#report")).to_contain_text(DATE)
        expect(analyst.locator("#standing")).to_have_text("Draft, not approved")

        reject_a_claim_and_approve_the_report(reviewer)
        expect(analyst.locator("#standing")).to_have_text("Approved by rita@example.com")
        expect(analyst.locator("#task-status")).to_have_text("Completed")
        expect(analyst.locator("#report")).not_to_contain_text(DATE)
        assert analyst.evaluate("window.sameDocument")
        check_replay(analyst)

        analyst.get_by_role("link", name="What changed").first.click()
        expect(analyst.locator("#diff del")).to_have_text([DATE])
        expect(analyst.locator("#causes")).to_contain_text(OBJECTION)
        assert "Traceback" not in server.output


def edit_and_start_a_plan(page):
    page.get_by_role("link", name="New task").first.click()
    page.wait_for_url("**/new/")
    page.get_by_label("Goal").fill(GOAL)
    notes = {"name": "notes.md", "mimeType": "text/plain", "buffer": NOTES.encode()}
    page.get_by_label("Documents").set_input_files(notes)
    page.get_by_label("Human review").select_option("final")
    page.get_by_role("button", name="See the plan first").click()
    page.get_by_role("link", name="Open the plan").click()
    page.get_by_role("link", name="Edit Risks").click()
    page.get_by_label("Title", exact=True).fill(TITLE)
    page.get_by_label("A person reviews this node").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Start task").click()
    page.wait_for_url(re.compile(r"/tasks/[^/]+/(\?.*)?$"))


def open_from_the_inbox(page, why):
    """The Inbox is open already, and the item comes to it by itself."""
    page.wait_for_url("**/inbox/")
    page.locator(".item", has_text=why).locator("[data-open]").click()
    page.wait_for_url("**/decision/")


def reject_the_node_and_approve_its_redo(page):
    page.locator(".places").get_by_role("link", name="Inbox").click()
    open_from_the_inbox(page, "The node was chosen for review")
    expect(page.locator(".evidence mark")).to_have_text([STEEL])
    page.keyboard.press("r")
    expect(page.locator(".impact")).to_contain_text("1 claim is withdrawn")
    page.keyboard.type(REASON)
    page.keyboard.press("Control+Enter")

    open_from_the_inbox(page, "Redone after a rejection")
    expect(page.locator(".review .notice")).to_contain_text(REASON)
    expect(page.locator(".said:has(.new)")).to_contain_text(DATE)
    page.keyboard.press("a")


def reject_a_claim_and_approve_the_report(page):
    open_from_the_inbox(page, "The report needs approval")
    page.get_by_label(f"Select “{DATE}”").check()
    page.get_by_role("button", name="Reject the selected claims").click()
    expect(page.locator(".impact")).to_contain_text("1 section of the report is written again")
    page.get_by_label("Your reason").fill(OBJECTION)
    page.get_by_role("button", name="Reject", exact=True).click()

    open_from_the_inbox(page, "The report needs approval")
    expect(page.get_by_role("link", name="Read version 2")).to_be_visible()
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()


class Person:
    def __init__(self, member):
        self.client = Client(headers={"Authorization": f"Bearer {create_api_key(member=member)}"})

    def __call__(self, method, path, body=None, **options):
        options = options or {"content_type": "application/json"}
        response = getattr(self.client, method)(f"/api/v1{path}", body, **options)
        assert response.status_code in (200, 201), response.text
        return response.json()

    def decide(self, path, decision, reason=""):
        seen = self("get", f"{path}/review")["seen"]
        return self("post", f"{path}/decision", {"decision": decision, "reason": reason, "seen": seen})


def test_through_the_api(model, rita, working):
    model.script["researcher"] = research
    analyst, reviewer = (
        Person(add_member(tenant=working, email="ana@example.com", role="analyst")),
        Person(rita),
    )
    form = {
        "goal": GOAL,
        "files": SimpleUploadedFile("notes.md", NOTES.encode()),
        "review": "final",
        "hold_plan": True,
    }
    task = "/tasks/" + analyst("post", "/tasks", form, follow=False)["id"]

    def waiting(cause):
        assert finish(TaskGraph.objects.get()).status == "awaiting_review"
        [item] = reviewer("get", "/inbox")["items"]
        assert item["cause"] == cause
        return f"/nodes/{item['id']}"

    finish(TaskGraph.objects.get())
    analyst(
        "patch",
        f"{task}/plan",
        {"edits": [{"op": "change", "key": "risks", "title": TITLE, "needs_review": True}]},
    )
    analyst("post", f"{task}/plan/start", {})

    reviewer.decide(waiting("chosen"), "reject", REASON)
    redone = reviewer.decide(waiting("redone"), "approve")
    assert [node["attempts"] for node in redone["nodes"] if node["title"] in ("Facts", TITLE)] == [1, 2]

    waiting("report")
    claim = next(f"/claims/{claim['id']}" for claim in redone["claims"] if claim["text"] == DATE)
    assert len(reviewer("get", f"{claim}/review")["impact"]["sections"]) == 1
    reviewer.decide(claim, "reject", OBJECTION)
    reviewer.decide(waiting("report"), "approve")

    done = analyst("get", task)
    assert (done["status"], done["report"]["version"], done["report"]["approved_by"]) == (
        "completed",
        2,
        rita.user.email,
    )
    events = [event["type"] for event in analyst("get", f"{task}/events?limit=1000")["items"]]
    decided = [kind for kind in events if kind in ("node_rejected", "node_approved", "claim_decided")]
    assert decided == ["node_rejected", "node_approved", "claim_decided", "node_approved"]
    diff = analyst("get", f"{task}/reports/2/diff")
    changed = [line for section in diff["sections"] for line in section["lines"] if line["kind"] != "same"]
    assert [(line["kind"], line["before"], line["detail"]) for line in changed] == [
        ("removed", DATE, OBJECTION)
    ]
