import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from graphs.models import Source, TaskGraph
from knowledge.documents import create_collection
from knowledge.models import Collection, Document
from tenants.keys import create_api_key
from tenants.scope import across_tenants, tenant_scope
from tests.support.product import GOAL


def test_a_task_starts_with_its_planner_and_no_report(start):
    response = start(
        review="none",
        playbook="general",
        template=SimpleUploadedFile("outline.md", b"# Risks"),
        policies=[SimpleUploadedFile("policy.md", b"Keep two suppliers.")],
    )

    task = response.json()
    assert response.status_code == 201
    assert (task["goal"], task["status"], task["playbook"]) == (GOAL, "pending", "general")
    assert [node["role"] for node in task["nodes"]] == ["planner"]
    assert (task["report"], task["claims"], task["unread"]) == (None, [], [])
    assert dict(across_tenants(Source).values_list("version__document__name", "use")) == {
        "costs.csv": "source",
        "notes.md": "source",
        "outline.md": "template",
        "policy.md": "policy",
    }


def test_a_repeated_idempotency_key_gives_its_members_first_task(start, teammate):
    key = {"Idempotency-Key": "order-7"}

    first, again = start(key), start(key)
    stored = across_tenants(Collection).count()
    theirs = start(key | {"Authorization": f"Bearer {create_api_key(member=teammate)}"})

    assert (again.status_code, again.json()["id"]) == (201, first.json()["id"])
    assert stored == 1
    assert len({first.json()["id"], theirs.json()["id"], start().json()["id"], start().json()["id"]}) == 4


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"goal": " "}, 400, "The goal is empty"),
        ({"goal": "long " * 5_000}, 400, "20,000"),
        ({"goal": "long " * 600_000}, 413, "20,000"),
        ({"goal": []}, 422, "goal: Field required"),
        ({"files": []}, 400, "at least one document"),
        ({"files": "notes.md"}, 400, "at least one document"),
        ({"playbook": "juggling"}, 400, "no playbook"),
        ({"review": "final"}, 400, "No reviewer could open"),
        ({"review": "sometimes"}, 422, "review: "),
        ({"web": "true"}, 400, "No search engine is set up"),
        ({"headers": {"Idempotency-Key": "k" * 201}}, 422, "Idempotency-Key: "),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_nothing(start, fields, status, cause):
    response = start(**fields)

    assert cause in response.json()["detail"]
    assert response.status_code == status
    assert not across_tenants(Collection).exists()


def test_too_large_a_file_and_too_many_files_are_refused_by_their_limits(start, settings):
    settings.FLOWNEX_MAX_FILE_MB, settings.DATA_UPLOAD_MAX_NUMBER_FILES = 1, 1

    large, many = start(files=[SimpleUploadedFile("big.txt", b"x" * 1_000_001)]), start()

    assert large.json() == {"detail": "big.txt: The file is larger than the limit of 1 MB."}
    assert "limit of 1 files" in many.json()["detail"]
    assert large.status_code == many.status_code == 413


def test_two_files_of_one_name_are_two_documents(start, tenant):
    files = [SimpleUploadedFile("minutes.md", text) for text in (b"March went well.", b"April did not.")]
    assert start(files=files).status_code == 201
    with tenant_scope(tenant.pk):
        assert sorted(Document.objects.values_list("name", flat=True)) == ["minutes (2).md", "minutes.md"]


def test_a_repeated_key_does_not_show_a_task_to_a_creator_who_was_shut_out(start, tenant, teammate):
    first = start(headers={"Idempotency-Key": "k"}).json()
    with tenant_scope(tenant.pk):
        TaskGraph.objects.get(pk=first["id"]).collections.add(
            create_collection(name="Closed", owner=teammate)
        )
    assert start(headers={"Idempotency-Key": "k"}).status_code == 404
