"""The scheduler's own cost, beside LangGraph with its PostgreSQL saver. Needs the `bench` extra.

    python -m benchmarks.engine [--rounds 7] [SHAPE ...]

Both run the same graphs on one PostgreSQL with fsync on, in turns, after a round to warm up. FlowNex runs as
in a cluster: a Celery worker woken through Redis, with events, checkpoints, manifests, the gate and live
notices. Only the agents are replaced. LangGraph runs in this process with `durability="sync"`, and each
concurrent run has its own saver. For both, the clock starts once the graph is built and connected.

The last line gives ratios of medians: `skewed` to the critical path, the others to LangGraph.
"""

import argparse
import json
import operator
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from io import BytesIO
from statistics import median
from typing import Annotated, TypedDict
from uuid import uuid4

from django.db import connection
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, StateGraph

from agents.protocol import Heading, Plan, SubTask, Work
from benchmarks.cluster import Cluster, cluster

Graph = dict[str, tuple[float, tuple[str, ...]]]  # for each node, its seconds and what it depends on


def chains(*seconds: list[float]) -> Graph:
    return {
        f"n{row}-{depth}": (length, (f"n{row}-{depth - 1}",) if depth else ())
        for row, lengths in enumerate(seconds)
        for depth, length in enumerate(lengths)
    }


@dataclass(frozen=True)
class Shape:
    graph: Graph
    tasks: int = 1
    threads: int = 8  # the product's default

    @property
    def critical_path(self) -> float:
        ends: dict[str, float] = {}
        for key, (seconds, inputs) in self.graph.items():
            ends[key] = seconds + max((ends[other] for other in inputs), default=0)
        return max(ends.values())


SHAPES = {
    "skewed": Shape(chains(*([0.8 if depth == slow else 0.1 for depth in range(4)] for slow in range(4)))),
    "chain": Shape(chains([0] * 100)),
    "fanout": Shape(chains(*[[0]] * 200)),
    "concurrent": Shape(chains([0.5] * 10), tasks=50, threads=50),
}


def plan_of(graph: Graph) -> Plan:
    subtasks = tuple(
        SubTask(key=key, role="researcher", title=key, intent=str(seconds), depends_on=inputs)
        for key, (seconds, inputs) in graph.items()
    )
    outline = (Heading(title="All", subtasks=tuple(graph)),)
    return Plan(playbook=playbook(), title="Benchmark", subtasks=subtasks, outline=outline, acceptance=())


def playbook() -> str:
    from graphs.playbooks import playbooks

    return next(name for name, playbook in playbooks().items() if not playbook.needs)


def time_flownex(shape: Shape) -> float:
    from django.utils import timezone

    from agents.runner import AGENTS
    from audit.models import Event
    from graphs.attempts import run_attempt
    from graphs.changes import wake_workers
    from graphs.models import TaskGraph, TaskNode
    from graphs.scheduler import claim_next
    from graphs.states import TASK_ACTIVE
    from graphs.tasks import create_task
    from knowledge.documents import add_upload, create_collection

    # The Planner runs here, while the tasks are reserved, so that the worker starts on installed graphs.
    AGENTS["extractive"]["planner"] = lambda desk: Work(plan=plan_of(shape.graph))
    notes = add_upload(collection=create_collection(name="Notes"), name="a.txt", stream=BytesIO(b"Notes."))
    ids = [
        create_task(creator=None, goal="Wait.", sources=notes, reserved=True).pk for _ in range(shape.tasks)
    ]
    for task_id in ids:
        run_attempt(claim_next(task_id=task_id))
    tasks, nodes = TaskGraph.objects.filter(pk__in=ids), TaskNode.objects.filter(task__in=ids)
    ready = nodes.filter(status="ready").count()
    assert nodes.filter(fence__gt=0).count() == shape.tasks, "The worker started before the clock."

    started = timezone.now()
    tasks.update(reserved_until=None)
    wake_workers(ready)
    while tasks.filter(status__in=TASK_ACTIVE).exists():
        time.sleep(0.2)
    assert nodes.filter(status="completed", fence=1).count() == shape.tasks * (len(shape.graph) + 4)
    return (Event.objects.filter(task_id__in=ids).latest("time").time - started).total_seconds()


class State(TypedDict):
    done: Annotated[int, operator.add]


def sleeper(seconds: float) -> Callable[[State], State]:
    def sleep(state: State) -> State:
        if seconds:
            time.sleep(seconds)
        return {"done": 1}

    return sleep


def time_langgraph(shape: Shape, url: str) -> float:
    # FlowNex ends every plan with a review, the writing and a last check, so LangGraph gets those three too.
    needed = {key for _, inputs in shape.graph.values() for key in inputs}
    last = tuple(key for key in shape.graph if key not in needed)
    graph = shape.graph | {"review": (0, last), "report": (0, ("review",)), "check": (0, ("report",))}
    builder = StateGraph(State)
    for key, (seconds, inputs) in graph.items():
        builder.add_node(key, sleeper(seconds))
        builder.add_edge(list(inputs) if len(inputs) > 1 else (*inputs, START)[0], key)

    def run(compiled: object) -> int:
        config = {"configurable": {"thread_id": str(uuid4())}, "recursion_limit": 1_000}
        return compiled.invoke({"done": 0}, config, durability="sync")["done"]

    with ExitStack() as stack, ThreadPoolExecutor(shape.tasks) as threads:
        savers = [stack.enter_context(PostgresSaver.from_conn_string(url)) for _ in range(shape.tasks)]
        savers[0].setup()
        runs = [builder.compile(checkpointer=saver) for saver in savers]
        started = time.perf_counter()
        assert set(threads.map(run, runs)) == {len(graph)}
        return time.perf_counter() - started


def compare(name: str, servers: Cluster, rounds: int) -> float:
    shape = SHAPES[name]
    connections = str(shape.threads + 3)
    worker = servers.product.worker(
        FLOWNEX_WORKERS=str(shape.threads), FLOWNEX_DATABASE_CONNECTIONS=connections
    )
    times = []
    for _ in range(rounds + 1):
        times.append((time_flownex(shape), time_langgraph(shape, servers.database.url)))
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")  # autovacuum would, but takes a minute to see a new database's tables
    assert worker.stop() == 0, worker.output
    ours, theirs = zip(*times[1:], strict=True)
    spans = [f"{median(each):.3f} s ({min(each):.3f} to {max(each):.3f})" for each in (ours, theirs)]
    print(
        f"{name}: FlowNex {spans[0]}, LangGraph {spans[1]}, critical path {shape.critical_path:g} s",
        flush=True,
    )
    return median(ours) / (shape.critical_path if name == "skewed" else median(theirs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if not set(arguments.shapes) <= set(SHAPES):
        parser.error(f"The shapes are {', '.join(SHAPES)}.")
    os.environ["LANGSMITH_TRACING_V2"] = "false"  # whatever the shell says, nothing leaves the machine
    command = (sys.executable, "-m", "benchmarks.idle_agents")
    with cluster(command=command, FLOWNEX_LEASE_SECONDS="60") as servers:
        from tenants.members import ensure_tenant
        from tenants.scope import tenant_scope

        with tenant_scope(ensure_tenant(code="bench").pk):
            ratios = {name: compare(name, servers, arguments.rounds) for name in arguments.shapes or SHAPES}
    print(json.dumps({name: round(ratio, 2) for name, ratio in ratios.items()}))


if __name__ == "__main__":
    main()
