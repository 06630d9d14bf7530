"""Plans, playbooks, follow-ups and feedback through the API."""

import pytest


@pytest.fixture
def send(api):
    def send(method, path, body=None, status=200):
        answer = getattr(api, method)(f"/api/v1{path}", body, content_type="application/json")
        assert answer.status_code == status, answer.content
        return answer.content and answer.json()

    return send


def test_a_plan_is_held_changed_saved_and_started(start, complete, send):
    task = start(hold_plan="true", audience="the board", length="short", as_of="30 June 2026").json()
    plan = f"/tasks/{task['id']}/plan"
    send("get", plan, status=409)
    assert (complete(task)["pause_reason"], task["brief"]["words"]) == ("plan", 400)

    add = {"op": "add", "title": "Suppliers", "critical": True}
    changed = send("patch", plan, {"revision": send("get", plan)["revision"], "edits": [add]})
    send("patch", plan, {"revision": 1, "edits": [add]}, status=409)
    send("patch", plan, {"edits": [{"op": "remove", "key": "nothing"}]}, status=400)
    send("patch", plan, {"edits": [add | {"failure_policy": {"timeout": ["pray"]}}]}, status=422)
    heard = send("post", f"{plan}/requests", {"request": "Move suppliers first. Sing."})
    saved = send("post", f"{plan}/playbook", {"name": "Ours"}, status=201)
    send("post", f"{plan}/start", {"revision": heard["revision"]})

    assert (changed["nodes"][-1]["title"], heard["nodes"][0]["title"]) == ("Suppliers", "Suppliers")
    assert (heard["done"], len(heard["not_done"])) == (["Move suppliers first"], 1)
    assert [node["title"] for node in complete(task)["nodes"] if node["critical"]][1] == "Suppliers"
    assert send("get", plan)["held"] is False
    send("post", f"{plan}/start", {}, status=409)
    assert send("get", "/playbooks")["items"][-1] == saved
    assert start(playbook="Ours").json()["playbook"] == "Ours"
    send("delete", f"/playbooks/{saved['id']}", status=204)
    assert start(playbook="Ours").status_code == 400


@pytest.mark.parametrize("field", ["length", "tone", "as_of", "language"])
def test_a_brief_that_cannot_be_read_starts_nothing(start, send, field):
    assert start(**{field: "whatever"}).status_code == 400
    assert send("get", "/tasks")["count"] == 0


def test_a_follow_up_feedback_and_a_revision(start, complete, send):
    task = start().json()
    url = f"/tasks/{task['id']}"
    send("post", f"{url}/follow-ups", {"goal": "Why?"}, status=409)
    task = complete(task)

    reply = complete(send("post", f"{url}/follow-ups", {"goal": task["goal"]}, status=201))
    assert {claim["origin"] for claim in reply["claims"]} & {claim["id"] for claim in task["claims"]}
    assert [one["follows"] for one in send("get", f"{url}/conversation")["items"]] == [None, task["id"]]

    send("post", f"{url}/revision", status=409)
    line = send("get", f"{url}/reports/1/sentences")["items"][0]
    send("post", f"{url}/feedback", {"sentence": line["id"], "rating": "unhelpful"}, status=201)
    send("post", f"/tasks/{reply['id']}/feedback", {"sentence": line["id"], "rating": "helpful"}, status=404)
    send("post", f"{url}/revision")

    assert complete(task)["report"]["version"] == 2
    assert line["text"] not in [one["text"] for one in send("get", f"{url}/reports/2/sentences")["items"]]
    assert [(one["version"], bool(one["used_at"])) for one in send("get", f"{url}/feedback")["items"]] == [
        (1, True)
    ]
