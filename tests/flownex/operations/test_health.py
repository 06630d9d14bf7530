from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from agents.models import Profile
from flownex.operations import health
from flownex.operations.doctor import examine
from graphs.control import cancel_task
from graphs.models import HelpRequest, TaskGraph, TaskNode
from graphs.workers import roster
from tenants.members import ensure_tenant
from tenants.scope import tenant_scope
from tests.support.tasks import finish, start


@pytest.fixture
def scrape(client, settings):
    settings.FLOWNEX_METRICS_TOKEN = "open sesame"

    def samples():
        text = client.get("/metrics", headers={"Authorization": "Bearer open sesame"}).text
        families = text_string_to_metric_families(text)
        return {(one.name, *one.labels.values()): one.value for each in families for one in each.samples}

    return samples


def test_the_oldest_queued_node_is_found_for_the_instance_or_one_tenant(scoped):
    other = ensure_tenant(code="other")
    with tenant_scope(other.pk):
        first = start()
    second, third = start(), start()

    assert health.oldest_queued().node.task == first
    assert health.oldest_queued(scoped.pk).node.task == second

    cancel_task(task=second, actor=None)
    assert health.oldest_queued(scoped.pk).node.task == third

    TaskNode.objects.filter(task=third).update(ready_at=timezone.now() + timedelta(hours=1))
    assert health.oldest_queued(scoped.pk) is None


def test_open_breakers_and_requests_for_an_admin_keep_to_the_tenant_asked_for(working):
    task, now, other = finish(start()), timezone.now(), ensure_tenant(code="other")
    Profile.objects.filter(role="planner").update(open_until=now + timedelta(minutes=1))
    Profile.objects.filter(role="reviewer").update(open_until=now - timedelta(minutes=1))
    alert = HelpRequest.objects.create(task=task, kind="model", problem="Bad key", alerted_at=now)
    HelpRequest.objects.create(task=task, kind="model", problem="Closed", alerted_at=now, closed_at=now)
    HelpRequest.objects.create(task=task, kind="budget", problem="Its creator can answer")

    assert [profile.role for profile in health.open_breakers()] == ["planner"]
    assert list(health.admin_requests()) == list(health.admin_requests(working.pk)) == [alert]
    assert not health.open_breakers(other.pk)
    assert not health.admin_requests(other.pk)
    assert {"breaker", "requests"} <= {one.subject for one in examine() if one.level == "warning"}


def test_healthz_names_each_cause_and_nothing_private(client, settings, db, tmp_path):
    assert (client.get("/healthz").status_code, client.get("/healthz").text) == (200, "ok\n")

    settings.FLOWNEX_MIN_FREE_MB = 10**12
    folder = {"BACKEND": "agfs.storage.DurableFolder", "OPTIONS": {"location": tmp_path / "gone" / "blobs"}}
    settings.STORAGES = settings.STORAGES | {"default": folder}
    response = client.get("/healthz")

    assert response.status_code == 503
    assert response.text.splitlines() == [
        "The file storage cannot be reached.",
        "The disk is full, so uploads are refused and work is paused.",
    ]


def test_metrics_are_off_without_a_token_and_closed_to_another(client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404

    settings.FLOWNEX_METRICS_TOKEN = "open sesame"
    for header in ("", "Bearer ", "Bearer open", "Basic open sesame", "Bearer öpen"):
        assert client.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_metrics_follow_a_task_from_the_queue_to_its_cost(model, scrape):
    task = start()
    before = scrape()
    finish(task)
    roster.register()
    after, task = scrape(), TaskGraph.objects.get()

    assert (before["flownex_nodes_queued",], after["flownex_nodes_queued",]) == (1, 0)
    assert before["flownex_oldest_queued_seconds",] > after["flownex_oldest_queued_seconds",] == 0
    assert (before["flownex_workers",], after["flownex_workers",]) == (0, 1)
    assert (before["flownex_tasks", "completed"], after["flownex_tasks", "completed"]) == (0, 1)
    assert after["flownex_model_calls_total", "acme"] == len(model.requests) > 0
    assert after["flownex_tokens_total", "acme"] == task.input_tokens + task.output_tokens
    assert after["flownex_service_up", "database"] == 1
