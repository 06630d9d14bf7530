import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agfs import spaces
from graphs.models import Project, TaskGraph
from tenants.keys import create_api_key
from tests.flownex.web.visiting import HOSTILE, signed_in
from tests.support.projects import seen_by

HANDOFF = "nodes/costs/handoff.json"


def file(text, name="术语.md"):
    return SimpleUploadedFile(name, text.encode())


@pytest.fixture
def url(analyst, scoped):
    url = analyst.post("/t/acme/files/", {"name": HOSTILE}).url
    for text in ("kept\nold", f"kept\n{HOSTILE}"):
        assert analyst.post(url, {"files": file(text), "folder": " \\notes/ "}).status_code == 302
    return url


@pytest.fixture
def api(client, owner):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_api_key(member=owner, name='test')}"
    return client


def test_a_file_is_compared_downloaded_removed_and_restored(analyst, owner, url):
    at, project = "?path=notes/术语.md", Project.objects.get()
    changes = analyst.get(f"{url}{at}&diff=1").text
    assert '<span class="removed">-old</span>' in changes
    assert HOSTILE not in changes + analyst.get(url + at).text + analyst.get("/t/acme/files/").text
    download = analyst.get(f"{url}file{at}&revision=1")
    assert (download.text, download["Content-Type"]) == ("kept\nold", "application/octet-stream")

    analyst.post(f"{url}remove/{at}", {"how": "remove"})
    assert seen_by(project, owner) == {}
    first = project.space.checkpoints.get(revision=1)
    assert "Removed" in analyst.get(f"{url}?checkpoint={first.pk}").text
    analyst.post(f"{url}restore/{at}&checkpoint={first.pk}")
    assert seen_by(project, owner) == {"notes/术语.md": "kept\nold"}

    analyst.post(f"{url}remove/{at}", {"how": "erase"})
    assert analyst.get(f"{url}file{at}&revision=1").status_code == 404


@pytest.mark.parametrize(
    ("folder", "cause"),
    [("../up", "not a plain path"), ("Results", "Only FlowNex"), ("notes/术语.md", "both a file")],
)
def test_a_refused_upload_names_the_cause_and_keeps_the_folder(analyst, url, folder, cause):
    response = analyst.post(url, {"files": file("x"), "folder": folder})
    assert response.status_code == 422
    assert cause in response.text and f'value="{folder}"' in response.text


def test_a_member_works_in_a_shared_project_but_cannot_delete_it(analyst, teammate, url):
    analyst.post(f"{url}share/", {"audience": "tenant"})
    colleague, project = signed_in(teammate), Project.objects.get()
    assert f'value="{project.pk}" selected' in colleague.get(f"/t/acme/new/?project={project.pk}").text
    colleague.post("/t/acme/new/", {"goal": "Summarise.", "source": file("Text."), "project": project.pk})
    assert TaskGraph.objects.get().in_project.project == project
    assert "owner or an admin" in colleague.post(f"{url}delete/").text
    analyst.post(f"{url}delete/")
    assert (Project.objects.count(), TaskGraph.objects.count()) == (0, 1)


def test_restoring_a_gates_file_leaves_the_nodes_folder_alone(analyst, case, scoped):
    spaces.roll_back(to=case.task.root_checkpoint, author="costs")
    assert "Restore a copy" in analyst.get(f"{case.url}?tab=files&path={HANDOFF}&revision=1").text
    analyst.post(f"{case.url}file/restore/?path={HANDOFF}&revision=1")
    assert [each.path for each in spaces.files(case.task.space_id)] == [f"restored/{HANDOFF}"]


def test_the_api_does_the_same(api):
    made = api.post("/api/v1/projects", {"name": "Port"}, content_type="application/json").json()
    url, at = f"/api/v1/projects/{made['id']}", {"path": "术语.md"}
    for text in ("one", "two"):
        revision = api.post(f"{url}/files", {"files": file(text)}).json()["revision"]
    assert api.get(f"{url}/files/diff", at | {"old": 1}).json() == {"diff": "@@ -1 +1 @@\n-one\n+two"}
    assert api.get(f"{url}/checkpoints").json()["items"][0]["revision"] == revision == 2

    assert api.delete(f"{url}/files", query_params=at).status_code == 204
    assert [api.get(f"{url}/files", query).json()["count"] for query in ({}, {"revision": 2})] == [0, 1]
    api.post(f"{url}/files/restore", at | {"revision": 1}, content_type="application/json")
    assert api.get(f"{url}/files/content", at).text == "one"
    history = api.get(f"{url}/files/history", at).json()["items"]
    assert [each["action"] for each in history] == ["restore", "remove", "write", "write"]
    assert api.get(f"{url}/files/content", {"path": "a\0"}).status_code == 422

    task = api.post(
        "/api/v1/tasks", {"goal": "Summarise.", "files": file("Text."), "project": made["id"]}
    ).json()
    assert api.get(f"/api/v1/tasks/{task['id']}/files/content", {"path": "project/术语.md"}).text == "one"
