"""A task's state as its rows hold it, to compare with what its log replays to."""

from agfs.models import Space
from graphs.history.replay import NodeState, State
from graphs.models import TaskGraph


def stored_state(task: TaskGraph) -> State:
    """From the task's rows. It equals the state at the last event."""
    nodes = {
        str(node.pk): NodeState(node.key, node.role, set(), node.status, node.fence)
        for node in task.nodes.only("task", "key", "role", "status", "fence")
    }
    for source, target in task.edges.values_list("source", "target"):
        nodes[str(target)].depends_on.add(str(source))
    claims = task.claims.filter(current=True).values_list("pk", "verdict")
    return State(
        status=task.status,
        nodes=nodes,
        claims={str(pk): verdict for pk, verdict in claims},
        revision=Space.objects.values_list("revision", flat=True).get(pk=task.space_id),
        report=task.reports.count(),
    )
