import uuid

import pytest


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/", 404),
        ("GET", "/docs", 404),
        ("POST", "/nowhere", 404),
        ("GET", "/tasks/7", 404),
        ("GET", f"/tasks/{uuid.UUID(int=7)}", 404),
        ("DELETE", "/tasks", 405),
        ("GET", "/tasks?limit=none", 422),
    ],
)
def test_every_error_is_json_with_a_detail(api, method, path, status):
    response = api.generic(method, f"/api/v1{path}")

    assert response.status_code == status
    assert isinstance(response.json()["detail"], str)


@pytest.mark.parametrize(
    ("path", "content_type"),
    [("/tasks", "multipart/form-data"), (f"/nodes/{uuid.UUID(int=7)}/retry", "application/json")],
)
def test_a_malformed_body_is_a_json_error(api, path, content_type):
    response = api.generic("POST", f"/api/v1{path}", b"{", content_type)

    assert response.status_code == 400
    assert response.json()["detail"]


def test_a_signed_in_browser_still_needs_a_key(client, owner):
    client.force_login(owner.user)

    response = client.get("/api/v1/tasks")

    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert "Bearer KEY" in response.json()["detail"]
