from django.core.files.uploadedfile import SimpleUploadedFile

from graphs.repair.staleness import compare_new_versions
from knowledge.ingest import read_version
from knowledge.models import Document, DocumentVersion
from tenants.scope import tenant_scope

OPINION = "This deserves a closer look."


def test_a_report_is_edited_refreshed_and_rolled_back_and_every_version_stays(
    api, start, complete, tenant, documents
):
    task = complete(start().json())
    url = f"/api/v1/tasks/{task['id']}"

    def post(path, body=None):
        return api.post(path, body or {}, content_type="application/json")

    first = api.get(f"{url}/reports/1").json()
    sections = [*first["sections"], {"title": "Our view", "sentences": [{"text": OPINION}]}]
    assert post(f"{url}/reports", {"base": 1, "sections": sections}).json()["status"] == "dispatched"
    assert post(f"{url}/reports", {"base": 1, "sections": sections}).status_code == 409
    assert OPINION in complete(task)["report"]["markdown"]
    diff = api.get(f"{url}/reports/2/diff").json()
    assert [part["title"] for part in diff["sections"] if part["kind"] != "same"] == ["Our view"]
    assert diff["causes"][0]["by"] == "owner@example.com"

    text = (documents / "notes.md").read_text()
    with tenant_scope(tenant.pk):
        notes = Document.objects.get(name="notes.md")
        file = SimpleUploadedFile("second.md", text.replace("winter", "summer").encode())
        assert api.post(f"{url}/documents/{notes.pk}/versions", {"file": file}).json()["reading"] == 1
        read_version(DocumentVersion.objects.get(number=2).pk)
    compare_new_versions()
    freshness = post(f"{url}/refresh/schedule", {"every_days": 7}).json()
    assert ([each["document"] for each in freshness["updates"]], freshness["every_days"]) == (["notes.md"], 7)
    assert freshness["stale_claims"]
    post(f"{url}/refresh")
    task = complete(task)
    assert "summer" in task["report"]["markdown"]

    planner, worker, *_ = task["nodes"]
    assert post(f"/api/v1/nodes/{planner['id']}/rollback").status_code == 409
    assert post(f"/api/v1/nodes/{worker['id']}/rollback", {"reason": "Again."}).status_code == 200
    complete(task)
    versions = api.get(f"{url}/reports").json()["items"]
    assert [[cause["kind"] for cause in each["causes"]] for each in versions] == [
        ["node"],
        ["version"],
        ["edit"],
        [],
    ]
    assert api.get(f"{url}/reports/1").json()["sections"] == first["sections"]
    assert api.get(f"{url}/reports/9").status_code == 404
