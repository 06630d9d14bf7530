"""What must be true once the faults are over. Each check gives its breaches in words."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from django.db.models import Count, Q

from audit import log
from audit.models import Event
from graphs.history.replay import state_at
from graphs.models import TaskGraph, TaskNode
from tenants.scope import across_tenants, tenant_scope
from tests.support.model_server import Asked
from tests.support.stored_state import stored_state


def case_of(text: str) -> str:
    """Each task's goal and document name a quay of their own, and so does every request made for it."""
    return re.search(r"Quay[a-j]+", text)[0]


def repeats(requests: Iterable[Asked]) -> Counter[str]:
    """For each case, the requests that the model had already been sent, word for word."""
    bodies = Counter(json.dumps(request.body, sort_keys=True) for request in requests)
    return Counter(case_of(body) for body, count in bodies.items() for _ in range(count - 1))


def unfinished() -> Iterator[str]:
    for task in across_tenants(TaskGraph).exclude(status="completed"):
        yield f"{case_of(task.goal)} is {task.status}. {task.problem}"
    for node in across_tenants(TaskNode).filter(task__status="completed").exclude(status="completed"):
        yield f"{case_of(node.task.goal)} ended with {node.key} {node.status}. {node.problem}"


def double_commits() -> Iterator[str]:
    passes = Counter(Event.objects.filter(type="verification_pass").values_list("node_id", flat=True))
    commits = Count("attempts", filter=Q(attempts__ending="committed"))
    for node in across_tenants(TaskNode).annotate(commits=commits):
        if (count := max(node.commits, passes[node.pk])) > 1:
            yield f"{case_of(node.task.goal)} committed {node.key} {count} times."


def broken_chains() -> Iterator[str]:
    for task in across_tenants(TaskGraph):
        try:
            log.verify(task, tenant_id=task.tenant_id, task_id=task.pk)
        except log.BrokenChain as error:
            yield f"{case_of(task.goal)} has a broken chain. {error}"
        with tenant_scope(task.tenant_id):
            if state_at(task, task.event_count) != stored_state(task):
                yield f"{case_of(task.goal)} has a log that does not give its stored state."


def overpaid(repeated: Counter[str], in_flight: Counter[str]) -> Iterator[str]:
    """Task by task, so that one task's calls in flight excuse no other's repeats."""
    for case in repeated - in_flight:
        yield f"{case} repeated {repeated[case]} requests, and had {in_flight[case]} in flight at the faults."
