import json
from uuid import uuid4

import pytest
from django.test import Client

from graphs.preferences import set_review_rules
from graphs.reports.wanted import as_wanted
from graphs.tasks import create_task
from tenants.keys import create_api_key
from tenants.members import add_member
from tests.flownex.web.visiting import signed_in
from tests.graphs.claims.test_gate import CRANES, STEEL, doubting, researching
from tests.support.reviewing import current, held
from tests.support.tasks import GOAL, NOTES, finish, node, start, upload

CONTESTED = "Late delivery of steel is the main risk."


def calling(member):
    client = Client(headers={"Authorization": f"Bearer {create_api_key(member=member)}"})

    def call(path, body=None):
        url = f"/api/v1/{path}"
        return client.get(url) if body is None else client.post(url, body, content_type="application/json")

    return call


@pytest.fixture
def task(model, rita):
    researching(model, (CRANES, CRANES), (CONTESTED, STEEL))
    doubting(model, "Late delivery", "contradicted")
    return finish(start(review="each"))


def test_the_inbox_says_why_ranks_and_filters(task, rita):
    call = calling(rita)
    items = call("inbox").json()["items"]

    assert [(item["kind"], item["cause"], item["source"], len(item["blocks"])) for item in items] == [
        ("node", "each", "notes.md", 4),
        ("node", "each", "", 4),
        ("claim", "contradicted", "notes.md", 0),
    ]
    assert [item["effect"] for item in items] == [0.667, 0.667, 0.333]
    queries = ("kind=claim", "source=notes.md", "q=STEEL+late", f"task={uuid4()}", "assigned=me", "limit=1")
    assert [call(f"inbox?{query}").json()["count"] for query in queries] == [1, 2, 1, 0, 0, 3]


def test_an_item_goes_only_to_someone_who_could_decide_it(task, rita, raj):
    body = {"items": [str(node(task, "facts").pk)], "to": " RAJ@example.com"}
    assert calling(rita)("inbox/assignments", body).json()["items"][0]["assignee"] == "raj@example.com"
    assert calling(raj)("inbox?assigned=me").json()["count"] == 1

    type(task).objects.update(creator=raj.user)
    set_review_rules(minimum="none", self_approval=False, actor=rita.user)
    assert "may not decide" in calling(rita)("inbox/assignments", body).json()["detail"]
    assert calling(rita)("inbox/assignments", body | {"to": "nobody@example.com"}).status_code == 400
    assert calling(raj)(f"nodes/{body['items'][0]}/decision", {"decision": "approve"}).status_code == 403


def test_a_batch_approves_a_node_without_one_claim_and_names_what_it_refused(task, rita):
    call, facts = calling(rita), node(task, "facts")
    decisions = [
        {"id": facts.pk, "decision": "approve", "seen": call(f"nodes/{facts.pk}/review").json()["seen"]},
        {"id": current(CRANES).pk, "decision": "reject"},
        {"id": current(CONTESTED).pk, "decision": "approve"},
        {"id": node(task, "risks").pk, "decision": "reject"},
        {"id": uuid4(), "decision": "approve"},
    ]
    outcomes = call("decisions", {"decisions": decisions}).json()["items"]

    assert [outcome["detail"][:7] for outcome in outcomes] == ["", "", "", "Say why", "There i"]
    assert held(task) == ["risks"]
    earlier = call(f"nodes/{facts.pk}/review").json()["decisions"]
    assert [(one["decision"], one["lapsed"]) for one in earlier] == [("approved", True), ("amended", False)]
    assert call("decisions", {"decisions": decisions[:1] * 2}).status_code == 400
    assert call("decisions", {"decisions": decisions[:1] * 201}).status_code == 422


def test_an_analyst_may_look_but_not_decide(task, working):
    type(task).objects.update(audience="tenant")
    call = calling(add_member(tenant=working, email="ana@example.com", role="analyst"))
    path = f"nodes/{node(task, 'facts').pk}"

    assert str(current(CRANES).pk) in call(f"{path}/review").json()["impact"]["claims"]
    assert call(f"{path}/decision", {"decision": "approve"}).status_code == 403
    assert call("inbox").json()["count"] == 0


def test_an_edit_is_refused_with_the_verifiers_reason_or_listed_as_the_persons(task, rita):
    call, path = calling(rita), f"claims/{current(CRANES).pk}/decision"
    refused = call(path, {"decision": "edit", "text": CRANES.replace("12", "13")})
    assert (refused.status_code, "13" in refused.json()["detail"]) == (409, True)

    claims = call(path, {"decision": "edit", "text": "The project will replace 12 old cranes."}).json()[
        "claims"
    ]
    [one] = call(f"claims/{claims[0]['id']}/review").json()["decisions"]
    assert (len(claims), one["decision"], one["by"]) == (2, "edited", "rita@example.com")


def test_a_reviewer_whose_action_ends_their_sight_of_a_private_task_is_told_that_it_worked(working, rita):
    ann = add_member(tenant=working, email="ann@example.com", role="analyst")
    task = create_task(creator=ann.user, goal=GOAL, sources=upload({"notes.md": NOTES}), review="final")
    call, page = calling(rita), f"/t/acme/tasks/{finish(task).pk}/"

    retried = call(f"nodes/{node(task, 'report').pk}/retry", {})
    assert (retried.status_code, retried.json()["status"]) == (200, "dispatched")
    assert call(f"tasks/{task.pk}").status_code == 404

    report = finish(task).latest_report()
    content = as_wanted(report).model_dump(mode="json")
    content["sections"][0]["title"] = "In short"
    saved = signed_in(rita).post(f"{page}edit/", {"base": report.version, "content": json.dumps(content)})
    assert saved.url == "/t/acme/inbox/"
    assert finish(task).latest_report().sections.first().title == "In short"
