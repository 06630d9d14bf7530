from django.db import connection
from django.test.utils import CaptureQueriesContext


def test_a_finished_task_has_the_published_shape(start, complete, documents):
    (documents / "empty.txt").touch()

    task = complete(start().json())

    assert (task["status"], task["engine"], task["language"]) == ("completed", "extractive", "en")
    assert task["usage"].pop("seconds") > 0
    assert task["usage"] == {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cost": 0}
    assert task["unread"] == [{"document": "empty.txt", "reason": "The file is empty."}]
    earlier = set()
    for node in task["nodes"]:
        assert (node["status"], node["attempts"]) == ("completed", 1)
        assert earlier.issuperset(node["depends_on"])
        earlier.add(node["id"])
    assert task["nodes"][-1]["depends_on"]
    assert {claim["node"] for claim in task["claims"]} <= earlier
    cited = [citation for claim in task["claims"] if claim["in_report"] for citation in claim["citations"]]
    assert {(one["document"], one["quote"] is None, one["query"] is None) for one in cited} >= {
        ("notes.md", False, True),
        ("costs.csv", True, False),
    }
    assert all(one["quote"] in (documents / one["document"]).read_text() for one in cited if one["quote"])


def test_a_larger_task_takes_no_more_queries(api, start, complete, documents):
    small = complete(start().json())
    (documents / "more.md").write_text(
        "The harbour project risks a fine if the dredging permit expires in May.\n\n"
        "Overtime has raised the costs of the harbour project since the autumn storms.\n"
    )
    large = complete(start().json())

    def queries(task):
        with CaptureQueriesContext(connection) as captured:
            api.get(f"/api/v1/tasks/{task['id']}")
        return len(captured)

    assert len(large["claims"]) > len(small["claims"])
    assert queries(large) == queries(small)


def test_tasks_are_listed_newest_first_a_page_at_a_time(api, start):
    ids = [start().json()["id"] for _ in range(3)]

    page = api.get("/api/v1/tasks", {"limit": 2, "offset": 1}).json()

    assert ([task["id"] for task in page["items"]], page["count"]) == ([ids[1], ids[0]], 3)
    assert api.get("/api/v1/tasks", {"offset": 10**30}).status_code == 422


def test_the_report_is_exported_as_a_file_once_there_is_one(api, start, complete):
    task = start().json()
    export = f"/api/v1/tasks/{task['id']}/export"
    early = api.get(export, {"format": "md"})
    task = complete(task)

    markdown, unknown = api.get(export, {"format": "md"}), api.get(export, {"format": "papyrus"})

    assert (early.status_code, early.json()) == (409, {"detail": "This task has no report yet."})
    assert markdown.text == task["report"]["markdown"]
    assert markdown["Content-Disposition"] == f'attachment; filename="report-{task["id"][:8]}.md"'
    assert api.get(export, {"format": "json"}).json() == task
    assert unknown.status_code == 400
    assert "docx, pdf" in unknown.json()["detail"]


def test_a_task_is_cancelled_and_resumed_until_it_is_complete(api, start, complete):
    path = f"/api/v1/tasks/{start().json()['id']}"

    assert api.post(f"{path}/cancel").json()["status"] == "cancelled"
    assert complete(api.generic("POST", f"{path}/resume").json())["status"] == "completed"
    assert api.post(f"{path}/cancel").status_code == api.generic("POST", f"{path}/resume").status_code == 409
