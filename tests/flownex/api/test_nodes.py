from graphs.models import TaskGraph, TaskNode
from tenants.scope import across_tenants


def researcher(task):
    return next(node for node in task["nodes"] if node["role"] == "researcher")


def test_a_retry_does_the_node_again_with_the_reason_and_replaces_its_claims(api, start, complete):
    first = complete(start().json())
    path = f"/api/v1/nodes/{researcher(first)['id']}/retry"

    second = complete(api.post(path, {"reason": "Look again."}, content_type="application/json").json())

    assert (researcher(second)["attempts"], second["report"]["version"]) == (2, 2)
    assert len(second["claims"]) == len(first["claims"])
    assert across_tenants(TaskNode).get(pk=researcher(first)["id"]).feedback == ["Look again."]
    assert api.generic("POST", path).status_code == 200


def test_only_a_failed_node_is_skipped(api, start, complete):
    node_id = researcher(complete(start().json()))["id"]
    refused = api.post(f"/api/v1/nodes/{node_id}/skip")
    across_tenants(TaskNode).filter(pk=node_id).update(status="failed", critical=False)
    across_tenants(TaskGraph).update(status="paused", pause_reason="person")

    skipped = api.post(f"/api/v1/nodes/{node_id}/skip")

    assert (refused.status_code, refused.json()) == (409, {"detail": "Only a failed node can be skipped."})
    assert researcher(skipped.json())["status"] == "skipped"
