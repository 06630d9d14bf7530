import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tenants.keys import create_api_key
from tests.support.product import GOAL
from tests.support.shelves import tend

JSON = "application/json"


@pytest.fixture
def colleague(teammate):
    return Client(headers={"Authorization": f"Bearer {create_api_key(member=teammate)}"})


@pytest.fixture
def shelf(transactional_db, api, documents):
    path = "/api/v1/collections/" + api.post("/api/v1/collections", {"name": "Port"}, JSON).json()["id"]
    send(api, path, {file.name: file.read_bytes() for file in documents.iterdir()})
    tend()
    return path


def send(api, shelf, files):
    return api.post(f"{shelf}/documents", {"files": [SimpleUploadedFile(*file) for file in files.items()]})


def document(api, shelf, name):
    [found] = [one for one in api.get(f"{shelf}/documents").json()["items"] if one["name"] == name]
    return f"/api/v1/documents/{found['id']}"


def test_uploads_become_versions_and_duplicates_and_refusals_are_named(api, shelf, documents, settings):
    settings.FLOWNEX_MAX_FILE_MB = 1
    files = {
        "notes.md": b"New.",
        "copy.csv": (documents / "costs.csv").read_bytes(),
        "big.txt": b"?" * 1_000_001,
    }

    answer = send(api, shelf, files).json()

    notes, copy = answer["items"]
    assert (notes["version"], notes["status"], notes["duplicates"]) == (2, "pending", [])
    assert copy["duplicates"] == [api.get(document(api, shelf, "costs.csv")).json()["id"]]
    assert [refusal.partition(":")[0] for refusal in answer["refused"]] == ["big.txt"]
    path = document(api, shelf, "notes.md")
    assert [one["status"] for one in api.get(f"{path}/versions").json()["items"]] == ["pending", "ready"]
    assert "old cranes" in api.get(f"{path}/passages", {"version": 1}).text
    [table] = api.get(document(api, shelf, "costs.csv") + "/tables").json()["items"]
    assert ([one["name"] for one in table["columns"]], table["row_count"]) == (["Year", "Item", "Cost"], 3)


def test_a_task_on_a_collection_cites_with_date_and_standing_until_the_purge(api, shelf, complete):
    path, collection = document(api, shelf, "notes.md"), shelf.rpartition("/")[2]
    api.patch(path, {"date": "2025-03-01", "standing": "final"}, JSON)
    api.patch(path, {"standing": "draft"}, JSON)
    task = complete(api.post("/api/v1/tasks", {"goal": GOAL, "collections": [collection]}).json())

    def cited():
        claims = api.get(f"/api/v1/tasks/{task['id']}").json()["claims"]
        found = [one for claim in claims for one in claim["citations"] if one["document"] == "notes.md"]
        return {(one["date"], one["standing"], one["purged"], bool(one["quote"])) for one in found}

    assert (task["collections"], cited()) == ([collection], {("2025-03-01", "draft", False, True)})
    assert [one["id"] for one in api.get(f"{path}/tasks").json()["citing"]] == [task["id"]]
    assert api.delete(path).json()["state"] == "archived"
    assert api.post(f"{path}/restore").json()["state"] == "active"
    assert api.delete(f"{path}?how=purge").json()["state"] == "purged"
    assert cited() == {("2025-03-01", "draft", True, False)}
    assert api.delete(shelf).status_code == 409
    api.delete(document(api, shelf, "costs.csv") + "?how=purge")
    assert (api.delete(shelf).status_code, api.get(shelf).status_code) == (204, 404)


def test_sharing_lets_a_colleague_read_but_not_manage(api, colleague, shelf):
    new = {"goal": GOAL, "collections": [shelf.rpartition("/")[2]]}
    task = "/api/v1/tasks/" + api.post("/api/v1/tasks", new).json()["id"]
    chosen = {"audience": "chosen", "members": ["Teammate@example.com"]}
    assert colleague.post("/api/v1/tasks", new).status_code == 400

    assert api.put(f"{task}/sharing", chosen, JSON).json()["members"] == ["teammate@example.com"]
    assert colleague.get(task).status_code == 404
    api.put(f"{shelf}/sharing", chosen, JSON)

    assert colleague.get(task).status_code == 200
    refused = [
        colleague.post(f"{task}/cancel"),
        colleague.put(f"{task}/sharing", {"audience": "tenant"}, JSON),
        colleague.put(f"{shelf}/sharing", {"audience": "tenant"}, JSON),
        colleague.delete(document(colleague, shelf, "notes.md")),
        colleague.delete(shelf),
    ]
    assert {answer.status_code for answer in refused} == {403}
    stranger = api.put(f"{task}/sharing", chosen | {"members": ["x@example.com"]}, JSON)
    assert stranger.json() == {"detail": "x@example.com is not a member."}


def test_an_unknown_collection_or_a_bad_cap_is_refused(start):
    assert start(collections=[uuid.UUID(int=7)]).status_code == 400
    assert {start(**bad).status_code for bad in ({"max_tokens": -1}, {"max_cost": "nan"})} == {422}


def test_a_task_pauses_at_its_cap_and_resumes_under_a_new_one(model, api, start, complete):
    task = start(max_tokens=10, max_seconds=900).json()
    assert task["limits"] == {"max_tokens": 10, "max_cost": None, "max_seconds": 900}
    assert task["estimate"]["tokens"] > task["estimate"]["verification_tokens"] > 0
    assert task["unserved"].startswith("No worker is running")
    paused = complete(task)
    assert paused["pause_reason"] == "budget", paused["problem"]

    task = complete(api.post(f"/api/v1/tasks/{task['id']}/resume", {"max_tokens": None}, JSON).json())

    assert (task["status"], task["pause_reason"], task["limits"]["max_seconds"]) == ("completed", None, 900)
    assert task["nodes"][0]["attempts"] == 1
