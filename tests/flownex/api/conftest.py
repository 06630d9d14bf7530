import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from graphs.models import TaskGraph
from graphs.workers.foreground import run_in_foreground
from tenants.keys import create_api_key
from tenants.scope import tenant_scope
from tests.support.product import GOAL, documents, product

__all__ = ["documents", "product"]


@pytest.fixture
def api(owner):
    """No worker runs, so a task stays as the route left it."""
    return Client(
        headers={"Authorization": f"Bearer {create_api_key(member=owner)}"}, enforce_csrf_checks=True
    )


@pytest.fixture
def start(api, documents):
    def start(headers=None, **fields):
        files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in sorted(documents.iterdir())]
        return api.post("/api/v1/tasks", {"goal": GOAL, "files": files, **fields}, headers=headers)

    return start


@pytest.fixture
def complete(transactional_db, api, tenant):
    def complete(task):
        with tenant_scope(tenant.pk):
            run_in_foreground(TaskGraph.objects.get(pk=task["id"]))
        return api.get(f"/api/v1/tasks/{task['id']}").json()

    return complete
