"""Add nodes in mid-task, when the Reviewer finds a gap.

A new node depends only on the Planner that added it, and the Reviewer on the new node. So no cycle can form.
"""

from collections.abc import Sequence

from django.conf import settings
from django.db.models import F

from agents.protocol import Addition
from agents.skills.gaps import FILL_GAPS
from graphs.changes import Change
from graphs.intake import MOST_SECTIONS
from graphs.leases import end_attempt
from graphs.localising.counts import counted
from graphs.models import Attempt, Source, TaskEdge, TaskNode
from graphs.plans.planning import PLANNER, REVIEWER, add_nodes
from graphs.repair.invalidation import invalidate
from graphs.scheduler import release

GAPS = "plan+gaps"
MOST_GAPS, MOST_QUERIES, TEXT_LENGTH = 5, 6, 300
TITLES = {"en": "Plan for the gaps", "zh": "针对缺口补充规划"}


def room_for_nodes(change: Change) -> int:
    return int(settings.FLOWNEX_MAX_NODES - change.task.nodes.count())


def call_planner(change: Change, reviewer: TaskNode, gaps: Sequence[str]) -> bool:
    """Put the gaps to the Planner, once in a task and before its first report. True if the review waits."""
    task, named = change.task, [gap.strip()[:TEXT_LENGTH] for gap in gaps if gap.strip()][:MOST_GAPS]
    if not (named and settings.FLOWNEX_MAX_ADDED_NODES and reviewer.key == REVIEWER):
        return False
    if task.nodes.filter(key=GAPS).exists() or task.reports.exists() or room_for_nodes(change) < 2:
        return False
    change.record("gaps_found", counted(len(named), "gap"), node=reviewer, agent="reviewer")
    end_attempt(change, reviewer, Attempt.Ending.INTERRUPTED, "It found gaps, and waits for work on them.")
    invalidate(change, reviewer)
    title = TITLES[task.language]
    planner = TaskNode(
        key=GAPS, role="planner", title=title, queries=named, skills=[FILL_GAPS], critical=False
    )
    _insert(change, task.nodes.get(key=PLANNER), [planner])
    release(change)
    return True


def add_children(change: Change, planner: TaskNode, additions: Sequence[Addition]) -> list[TaskNode]:
    """As many as the limits allow. Each feeds the section that it names, or else a new one."""
    task = change.task
    earlier = task.nodes.filter(key__startswith="added+")
    if planner.key == GAPS and earlier.filter(parent=planner).exists():
        return []  # it is being redone, and its children are already there
    room = min(settings.FLOWNEX_MAX_ADDED_NODES, room_for_nodes(change))
    wanted = [addition for addition in additions if addition.title.strip()][: max(room, 0)]
    outline, nodes = [dict(heading) for heading in task.outline], []
    fixed = task.sources.filter(use=Source.Use.TEMPLATE).exists()
    for number, addition in enumerate(wanted, start=earlier.count() + 1):
        node = TaskNode(
            key=f"added+{number}",
            role=addition.role,
            title=addition.title.strip()[:TEXT_LENGTH],
            intent=addition.intent[: 4 * TEXT_LENGTH],
            queries=[query[:TEXT_LENGTH] for query in addition.queries if query.strip()][:MOST_QUERIES],
            critical=False,
        )
        fed, section = [heading for heading in outline if heading["subtasks"]], addition.section.strip()
        home = next((heading for heading in fed if heading["title"].casefold() == section.casefold()), None)
        if home is None and not fixed and len(outline) < MOST_SECTIONS:
            title = section[:TEXT_LENGTH] or node.title
            outline.append(home := {"title": title, "intent": node.intent, "subtasks": []})
        home = home or fed[-1]
        home["subtasks"] = [*home["subtasks"], node.key]
        nodes.append(node)
    if nodes:
        _insert(change, planner, nodes)
        change.set(outline=outline)
        change.record("plan_extended", counted(len(nodes), "sub-task"), node=planner, agent="planner")
    return nodes


def _insert(change: Change, parent: TaskNode, nodes: Sequence[TaskNode]) -> None:
    """Between `parent` and the Reviewer, which must be waiting."""
    task = change.task
    reviewer = task.nodes.get(key=REVIEWER)
    task.nodes.filter(position__gte=reviewer.position).update(position=F("position") + len(nodes))
    for node in nodes:
        node.parent = parent
    add_nodes(change, nodes, {node.key: (parent.key,) for node in nodes}, after=parent, at=reviewer.position)
    kind = TaskEdge.Kind.OPTIONAL
    TaskEdge.objects.bulk_create(
        TaskEdge(task=task, source=node, target=reviewer, kind=kind) for node in nodes
    )
    change.record(
        "edges_added", reviewer.title, node=reviewer, data={"depends_on": [node.pk for node in nodes]}
    )
