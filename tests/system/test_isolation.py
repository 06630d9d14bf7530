import re
import uuid

from tests.support.product import GOAL

BODIES = {"PUT": {"json": {"audience": "private"}}, "PATCH": {"json": {"standing": "draft"}}}


def body(method, pattern):
    """One that is valid, so that only access decides the answer."""
    if (method, pattern) == ("POST", "/collections/{collection_id}/documents"):
        return {"files": {"files": ("a.md", b"Some notes.")}}
    if pattern.endswith("/decision"):
        return {"json": {"decision": "approve"}}
    return BODIES.get(method, {})


def test_no_route_gives_anything_to_a_stranger_or_to_another_tenant_or_to_a_colleague(product, documents):
    server = product.serve()
    owner = server.api(product.api_key())
    outsider = server.api(product.api_key("outsider@example.com", tenant="other", role="admin"))
    colleague = server.api(product.api_key("colleague@example.com", role="admin"))
    shelf = owner.request("POST", "/collections", json={"name": "Files"}).json()["id"]
    added = owner.request("POST", f"/collections/{shelf}/documents", files={"files": ("b.md", b"More.")})
    task = owner.wait_until_stopped(owner.create_task(GOAL, documents.iterdir())["id"])
    events = owner.request("GET", f"/tasks/{task['id']}/events").json()["count"]
    ids = {"task_id": task["id"], "node_id": task["nodes"][0]["id"], "claim_id": task["claims"][0]["id"]}
    ids |= {"collection_id": shelf, "document_id": added.json()["items"][0]["id"]}
    paths = server.request("GET", "/api/v1/openapi.json").json()["paths"]
    routes = [(method.upper(), path.removeprefix("/api/v1")) for path in paths for method in paths[path]]
    assert ("GET", "/tasks/{task_id}/export") in routes

    for method, pattern in routes:
        path = pattern.format(**ids)
        missing = re.sub(r"\{\w+\}", str(uuid.uuid4()), pattern)
        for accept in ({"Accept": "application/json"}, {"Accept": "text/event-stream"}):
            assert server.request(method, f"/api/v1{path}", headers=accept).status_code == 401, pattern
            assert server.api("fnx_wrong").request(method, path, headers=accept).status_code == 401, pattern
            for other in (outsider, colleague):
                answer = other.request(method, path, headers=accept, **body(method, pattern))
                assert not any(private in answer.text for private in ids.values()), pattern
                if path != pattern:
                    absent = other.request(method, missing, headers=accept, **body(method, pattern))
                    assert (answer.status_code, answer.text) == (404, absent.text), pattern

    assert owner.task(task["id"]) == task
    assert owner.request("GET", f"/tasks/{task['id']}/events").json()["count"] == events
    # The same paths do lead somewhere for the owner.
    for method, pattern in routes:
        answer = owner.request(method, pattern.format(**ids), **body(method, pattern))
        assert answer.status_code not in (401, 404, 500), pattern
