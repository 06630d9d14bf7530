import re
import uuid

from tests.support.product import GOAL


def test_no_route_gives_anything_to_a_stranger_or_to_another_tenant(product, documents):
    server = product.serve()
    owner = server.api(product.api_key())
    outsider = server.api(product.api_key("outsider@example.com", tenant="other", role="admin"))
    task = owner.wait_until_stopped(owner.create_task(GOAL, documents.iterdir())["id"])
    events = owner.request("GET", f"/tasks/{task['id']}/events").json()["count"]
    ids = {"task_id": task["id"], "node_id": task["nodes"][0]["id"], "claim_id": task["claims"][0]["id"]}
    paths = server.request("GET", "/api/v1/openapi.json").json()["paths"]
    routes = [(method.upper(), path.removeprefix("/api/v1")) for path in paths for method in paths[path]]
    assert ("GET", "/tasks/{task_id}/export") in routes

    for method, pattern in routes:
        path = pattern.format(**ids)
        missing = re.sub(r"\{\w+\}", str(uuid.uuid4()), pattern)
        for accept in ({"Accept": "application/json"}, {"Accept": "text/event-stream"}):
            assert server.request(method, f"/api/v1{path}", headers=accept).status_code == 401, pattern
            assert server.api("fnx_wrong").request(method, path, headers=accept).status_code == 401, pattern
            answer = outsider.request(method, path, headers=accept)
            assert task["id"] not in answer.text, pattern
            if path != pattern:
                absent = outsider.request(method, missing, headers=accept)
                assert (answer.status_code, answer.text) == (404, absent.text), pattern

    assert owner.task(task["id"]) == task
    assert owner.request("GET", f"/tasks/{task['id']}/events").json()["count"] == events
    # The same paths do lead somewhere for the owner.
    for method, pattern in routes:
        assert owner.request(method, pattern.format(**ids)).status_code not in (401, 404, 500), pattern
