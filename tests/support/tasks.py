"""Make and run tasks inside the test's own process."""

import time
from io import BytesIO

import pytest
from django.db import transaction

from agents.models import Profile
from audit import log
from graphs.history.replay import state_at
from graphs.models import TaskGraph, TaskNode
from graphs.tasks import create_task
from graphs.workers.sweeper import sweep
from graphs.workers.worker import Worker
from knowledge.documents import add_upload, create_collection
from tenants.members import ensure_tenant
from tenants.scope import tenant_scope
from tests.support.model_server import ModelServer
from tests.support.stored_state import stored_state

GOAL = "What are the costs and risks of the harbour project?"
NOTES = """# Harbour project

The harbour project will replace 12 old cranes for $2,450,000 before the winter season.

# Risks

The main risk is the late delivery of steel. The supplier did not confirm a date.
"""
COSTS = "Year,Item,Cost\n2024,Cranes,100\n2025,Cranes,150\n2025,Steel,70\n"


@pytest.fixture
def working(transactional_db, settings):
    """A tenant in scope, on a database that worker threads share, with no waits between retries."""
    settings.FLOWNEX_BACKOFF_SECONDS = 0
    tenant = ensure_tenant(code="acme", name="Acme")
    with tenant_scope(tenant.pk):
        yield tenant


@pytest.fixture
def model(working, settings):
    with ModelServer() as server:
        settings.FLOWNEX_MODEL, settings.OPENAI_BASE_URL = "scripted", server.url
        yield server


def upload(files):
    collection = create_collection(name="Uploads")
    return [
        version
        for name, content in files.items()
        for version in add_upload(
            collection=collection,
            name=name,
            stream=BytesIO(content if isinstance(content, bytes) else content.encode()),
        )
    ]


def start(goal=GOAL, files=None, **options):
    return create_task(creator=None, goal=goal, sources=upload(files or {"notes.md": NOTES}), **options)


def finish(task):
    """Work on the task in this thread until no node is ready, and return it as it then stands."""
    Worker(task_id=task.pk).work()
    while sweep(task_id=task.pk) and TaskGraph.objects.get(pk=task.pk).outages < 2:
        Worker(task_id=task.pk).work()
    return check_replay(task)


def check_replay(task):
    """The log must give the state that the rows hold. Returns the task as it stands."""
    with transaction.atomic():
        task = TaskGraph.objects.select_for_update().get(pk=task.pk)
        assert state_at(task, task.event_count) == stored_state(task)
    return task


def add_backup(role):
    first = Profile.objects.get(role=role)
    first.backup = Profile.objects.create(
        name="spare", role=role, model="stronger", max_steps=40, tools=first.tools, priority=-1
    )
    first.save()


def node(task, key):
    return TaskNode.objects.get(task=task, key=key)


def statuses(task):
    return dict(TaskNode.objects.filter(task=task).values_list("key", "status"))


def events(task, type=None):
    found = log.read(tenant_id=task.tenant_id, task_id=task.pk)
    return [event.content for event in found if type in (None, event.type)]


def remedies(task):
    return [event["data"]["remedy"] for event in events(task, "remedy")]


def report_text(task):
    report = task.reports.latest("version")
    return " ".join(line.text for section in report.sections.all() for line in section.sentences.all())


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result
