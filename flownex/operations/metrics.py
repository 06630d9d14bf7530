"""Prometheus metrics. They are read from the database, so any one server's cover every worker."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import Count, QuerySet, Sum
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from agfs.disk import free_bytes
from flownex.operations import health
from graphs.models import Attempt, DailySpend, TaskGraph, TaskNode
from graphs.states import NODE_LEASED, PauseReason, TaskStatus
from tenants.scope import across_tenants

_SPENT = {
    "model_calls": "Model calls made.",
    "tokens": "Tokens used, as the provider counted them.",
    "cost": "Money spent, in the currency of the tenant's prices.",
}


def render() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Instance())
    return generate_latest(registry)


class _Instance(Collector):
    def collect(self) -> Iterator[Metric]:
        up = {check.name: check.ok for check in health.services()}
        yield _labelled("service_up", "1 if this server can use the service.", "service", up)
        yield _gauge("disk_free_bytes", "Free space in this server's data folder.", free_bytes())
        if up["database"]:
            yield from _work()
            yield from _spending()


def _work() -> Iterator[Metric]:
    workers, oldest, tasks = health.workers(), health.oldest_queued(), across_tenants(TaskGraph)
    running = across_tenants(TaskNode).filter(status__in=NODE_LEASED)
    yield _gauge("workers", "Live worker processes.", len(workers))
    yield _gauge("worker_threads", "Nodes that they can run at once.", sum(one.threads for one in workers))
    yield _gauge("nodes_running", "Nodes at work.", running.count())
    yield _gauge("nodes_queued", "Nodes that wait for a worker.", health.queued_nodes().count())
    yield _gauge("oldest_queued_seconds", "The longest of those waits.", oldest.seconds if oldest else 0)
    yield _gauge("open_breakers", "Agent profiles that are resting.", health.open_breakers().count())
    yield _gauge("admin_requests", "Requests that only an admin can answer.", health.admin_requests().count())
    yield _tally("tasks", "Tasks.", tasks, "status", TaskStatus.values)
    paused = tasks.filter(status=TaskStatus.PAUSED)
    yield _tally("tasks_paused", "Paused tasks.", paused, "pause_reason", PauseReason.values)
    yield _tally("attempts", "Attempts that ended.", across_tenants(Attempt), "ending", Attempt.Ending.values)


def _spending() -> Iterator[Metric]:
    for column, meaning in _SPENT.items():
        counter = CounterMetricFamily(f"flownex_{column}", meaning, labels=["tenant"])
        for code, total in across_tenants(DailySpend).values_list("tenant__code").annotate(Sum(column)):
            counter.add_metric([code], float(total))
        yield counter


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"flownex_{name}", meaning, value=value)


def _tally(name: str, meaning: str, rows: QuerySet[Any], column: str, values: list[str]) -> Metric:
    """A value with no rows is given as 0, so that its series never vanishes."""
    counts = dict(rows.values_list(column).annotate(Count("pk")).order_by())
    return _labelled(name, meaning, column, {value: counts.get(value, 0) for value in values})


def _labelled(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"flownex_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
