"""How soon a cancel frees its worker, and how much one tenant's 500 nodes delay another's small task.

    python -m benchmarks.responsiveness

One worker of 8 threads runs in this process, on a PostgreSQL of its own. The last line is JSON, in seconds.
"""

import json
import threading
import time
from collections.abc import Callable
from io import BytesIO
from typing import Any

from agents.protocol import Heading, Plan, SubTask, Work
from benchmarks.cluster import cluster

ROUNDS = 5
NODE_SECONDS = 0.5
ENDLESS_QUERY = "SELECT sum(hash(a.n, b.n, c.n)) FROM numbers a, numbers b, numbers c"
NUMBERS = "n,m\n" + "".join(f"{number},{number % 7}\n" for number in range(5_000))


def submit(tenant: str, goal: str) -> Any:
    from graphs.tasks import create_task
    from knowledge.documents import add_upload, create_collection
    from tenants.members import ensure_tenant
    from tenants.scope import tenant_scope

    with tenant_scope(ensure_tenant(code=tenant).pk):
        stream = BytesIO(NUMBERS.encode())
        sources = add_upload(collection=create_collection(name="Data"), name="numbers.csv", stream=stream)
        return create_task(creator=None, goal=goal, sources=sources)


def cancel(task: Any) -> None:
    from graphs.control import cancel_task
    from tenants.scope import tenant_scope

    with tenant_scope(task.tenant_id):
        cancel_task(task=task, actor=None)


def plan(desk: Any) -> Work:
    """The goal is the number of nodes, which all can run at once."""
    keys = tuple(f"n{number}" for number in range(int(desk.assignment.goal)))
    subtasks = tuple(SubTask(key=key, role="executor", title=key, intent="") for key in keys)
    names = {"playbook": desk.assignment.playbooks[0].name, "title": "Benchmark"}
    outline = (Heading(title="All", subtasks=keys),)
    return Work(plan=Plan(subtasks=subtasks, outline=outline, acceptance=(), **names))


def play(executor: Callable[[Any], object]) -> None:
    from agents.runner import AGENTS

    idle = dict.fromkeys(AGENTS["model"], lambda desk: Work())
    AGENTS["model"] = idle | {"planner": plan, "executor": lambda desk: executor(desk) or Work()}


def time_cancel(call: Callable[[Any], object]) -> float:
    """From asking for the cancel until the call has let go of its thread: the longest of several."""
    from agents.failures import Interrupted

    began, stopped, times = threading.Semaphore(0), threading.Semaphore(0), []

    def executor(desk: Any) -> None:
        began.release()
        try:
            call(desk)
        except Interrupted:
            stopped.release()
            raise

    play(executor)
    for number in range(ROUNDS):
        task = submit("small", "1")
        assert began.acquire(timeout=120)
        time.sleep(3 + number / 10)  # well into the call, and at each phase of the heartbeat
        asked = time.perf_counter()
        cancel(task)
        assert stopped.acquire(timeout=120), "The call was not interrupted."
        times.append(time.perf_counter() - asked)
    return max(times)


def time_small_task() -> float:
    from graphs.models import TaskGraph
    from tenants.scope import across_tenants

    task = submit("small", "4")
    while not (task := across_tenants(TaskGraph).get(pk=task.pk)).ended:
        time.sleep(0.1)
    assert task.status == "completed", task.problem
    return (task.finished_at - task.created_at).total_seconds()


def measure() -> dict[str, float]:
    from django.conf import settings

    from graphs.workers import worker
    from tests.support.model_server import ModelServer

    settings.FLOWNEX_DISPATCH = "graphs.workers.worker.dispatch"
    with ModelServer(delay=600) as model:
        model.script["*"] = lambda asked: {}  # for the calls that are still open at the end
        settings.OPENAI_BASE_URL = model.url
        worker.start()
        figures = {
            "cancel_model_call": time_cancel(lambda desk: desk.ask("executor", Heading, {})),
            "cancel_sql_query": time_cancel(lambda desk: desk.call("sql", {"queries": [ENDLESS_QUERY]})),
        }
        crowded = threading.Semaphore(0)
        play(lambda desk: time.sleep(NODE_SECONDS) or (desk.assignment.goal == "496" and crowded.release()))
        figures["small_task_alone"] = time_small_task()
        large = submit("large", "496")
        assert crowded.acquire(timeout=120)
        figures["small_task_beside_500_nodes"] = time_small_task()
        cancel(large)
        worker.stop()
    return figures


if __name__ == "__main__":
    with cluster(FLOWNEX_MODEL="scripted"):
        print(json.dumps({name: round(seconds, 2) for name, seconds in measure().items()}))
