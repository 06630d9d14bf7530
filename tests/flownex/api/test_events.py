import json

import httpx2

from tests.support.product import GOAL

STREAM = {"Accept": "text/event-stream"}


def events_in(lines):
    return of_the_work(json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: "))


def of_the_work(events):
    """A command exports its report once the task has ended, which may be after the stream has."""
    return [event for event in events if event["type"] != "report_exported"]


def test_events_come_in_order_a_page_at_a_time(api, start):
    task = start().json()
    path = f"/api/v1/tasks/{task['id']}/events"

    whole, page = api.get(path).json(), api.get(path, {"after": 1, "limit": 1}).json()

    first, second = whole["items"][:2]
    assert (first["id"], first["type"], first["task"]) == (1, "task_created", task["id"])
    assert second["previous"] == first["hash"]
    assert page == {"items": [second], "count": whole["count"] - 1}


def test_the_stream_is_live_ends_with_the_task_and_can_be_taken_up_again(product, documents):
    # With no workers of its own, this server leaves the task waiting until a command takes it up.
    server = product.serve(FLOWNEX_WORKERS="0")
    api = server.api(product.api_key())
    task_id = api.create_task(GOAL, documents.iterdir())["id"]
    path = f"/tasks/{task_id}/events"

    with httpx2.stream(
        "GET", f"{server.url}/api/v1{path}", headers=api.headers | STREAM, trust_env=False, timeout=60
    ) as response:
        lines = response.iter_lines()
        early = list(iter(lines.__next__, ": waiting"))
        assert product.run("resume", task_id, "--tenant", "acme").returncode == 0
        late = list(lines)
    again = api.request("GET", path, headers=STREAM | {"Last-Event-ID": str(len(events_in(early)))})

    assert response.headers["Content-Type"] == "text/event-stream"
    assert early[:2] == ["id: 1", "event: task_created"]
    assert events_in(early + late) == of_the_work(api.request("GET", f"{path}?limit=1000").json()["items"])
    assert events_in(again.text.splitlines()) == events_in(late) != []
