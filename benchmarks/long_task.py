"""For `benchmarks.replay`: a task with a long log, written through the engine's own transactions."""

from agfs import spaces
from graphs.changes import Change, changing
from graphs.models import TaskGraph, TaskNode
from graphs.plans.planning import add_nodes
from graphs.states import NodeStatus
from tests.graphs.reports.stored import store_claim, store_node, store_source, store_task

STAGES = 5
CLAIMS = 5  # of each node
FILES = ("claims.json", "handoff.json", "notes.md")
MOVES = 6  # a node's events, apart from its calls


def store_long_task(*, nodes: int, events: int) -> TaskGraph:
    """Calls make up the number of events. No worker can take a node, as it is done within one transaction."""
    task: TaskGraph = store_task(goal="Compare the suppliers.", audience="tenant", status="dispatched")
    source, width = store_source(task, "notes.md"), -(-nodes // STAGES)
    rows = [
        TaskNode(key=f"part{n}", role="researcher", title=f"The costs and risks of supplier {n}")
        for n in range(nodes - 1)
    ]
    inputs = {row.key: [rows[n - width].key if n >= width else "plan"] for n, row in enumerate(rows)}
    with changing(task.pk) as change:
        planner = store_node(task, "plan", role="planner", status=NodeStatus.PENDING)
        change.record(
            "node_added", "Plan", node=planner, data={"key": "plan", "role": "planner", "depends_on": []}
        )
        change.record("task_status", "dispatched", data={"status": "dispatched"})
        add_nodes(change, rows, inputs, after=planner)
        calls, more = divmod(max(events - 2 - MOVES * nodes, 0), nodes)
        for n, node in enumerate([planner, *rows]):
            _work_on(change, node, source, calls + (n < more))
    return change.task


def _work_on(change: Change, node: TaskNode, source: object, calls: int) -> None:
    change.move_node(node, NodeStatus.READY)
    change.move_node(node, NodeStatus.RUNNING, event="worker_start", data={"fence": node.fence})
    for n in range(calls):
        change.record(
            ("model_call", "tool_call")[n % 2], "Search for the supplier's late deliveries", node=node
        )
    change.move_node(node, NodeStatus.VERIFYING, event="worker_output")
    texts = (f"{node.title}: delivery {n} came {n + 2} weeks after the agreed date." for n in range(CLAIMS))
    change.note_claims({store_claim(node, text, source).pk: "verified" for text in texts}, node=node)
    files = [spaces.stage(f"{node.folder}/{name}", name.encode()) for name in FILES]
    revision = spaces.commit(base=change.task.root_checkpoint, author=node.key, files=files)
    change.move_node(node, NodeStatus.COMPLETED, event="verification_pass", data={"revision": revision})
