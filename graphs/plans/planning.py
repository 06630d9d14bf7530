"""Check a Planner's plan, and turn it into nodes and edges."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from django.conf import settings

from agents.protocol import Assignment, Plan
from agents.skills import FINAL_CHECK
from agents.skills.assigning import skill_problems
from graphs.changes import Change
from graphs.dag import dag_problems, in_order
from graphs.intake import MOST_SECTIONS, NothingToRead
from graphs.localising.counts import counted
from graphs.models import TaskEdge, TaskNode
from graphs.plans.procedures import procedure_nodes
from graphs.states import TaskStatus
from graphs.streams.edges import edge_kind

PLANNER, REVIEWER, SYNTHESIZER, CHECKER = "plan", "review", "report", "final-check"
TITLES = {
    "en": {
        PLANNER: "Read and plan",
        REVIEWER: "Review the findings",
        SYNTHESIZER: "Write the report",
        CHECKER: "Check the report",
    },
    "zh": {PLANNER: "阅读并规划", REVIEWER: "审查结论", SYNTHESIZER: "撰写报告", CHECKER: "核对报告"},
}


def plan_problems(plan: Plan, assignment: Assignment) -> list[str]:
    """What is wrong with a plan, in words for the Planner."""
    if [playbook.needs for playbook in assignment.playbooks] == ["draft"]:
        return []  # code wrote it, and all of its nodes come from the draft
    keys = Counter(subtask.key for subtask in plan.subtasks)
    problems = []
    if plan.playbook not in (offered := [playbook.name for playbook in assignment.playbooks]):
        problems.append(f"The playbook must be one of {', '.join(offered)}.")
    if not plan.subtasks or not plan.title.strip():
        problems.append("The plan needs a title and at least one sub-task.")
    for subtask in plan.subtasks:
        key = subtask.key
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", key) or key in TITLES["en"] or keys[key] > 1:
            problems.append(f"The key {key[:80]!r} must be a unique lower-case slug, and not a reserved one.")
        if not subtask.title.strip():
            problems.append(f"{key!r} needs a title.")
        if subtask.role == "reasoner" and not subtask.depends_on:
            problems.append(f"The reasoner {key!r} cannot search, so it needs depends_on.")
    closing = dict.fromkeys(TITLES["en"], ())
    depends_on = {subtask.key: subtask.depends_on for subtask in plan.subtasks}
    problems += dag_problems(closing | depends_on, most_nodes=settings.FLOWNEX_MAX_NODES)
    problems += [
        f"{key!r} may depend only on sub-tasks." for key, on in depends_on.items() if closing.keys() & on
    ]
    return list(
        dict.fromkeys(problems + _outline_problems(plan, assignment) + skill_problems(plan, assignment))
    )


def _outline_problems(plan: Plan, assignment: Assignment) -> list[str]:
    keys = {subtask.key for subtask in plan.subtasks}
    drawn_on = {key for heading in plan.outline for key in heading.subtasks}
    titles = [heading.title.strip() for heading in plan.outline]
    required = [heading.title for heading in assignment.outline]
    problems = [f"The outline names {key!r}, which is no sub-task." for key in sorted(drawn_on - keys)]
    if not drawn_on or not all(titles) or len(titles) > MOST_SECTIONS:
        problems.append(f"The outline needs 1 to {MOST_SECTIONS} titled sections that draw on the sub-tasks.")
    if required and titles != required:
        problems.append(f"The outline must have the template's sections, in order: {'; '.join(required)}.")
    return problems


def install_plan(change: Change, planner: TaskNode, plan: Plan) -> None:
    """Add the plan's sub-tasks and the procedures' nodes after the Planner, and the closing nodes last."""
    titles, procedures = TITLES[change.task.language], procedure_nodes(change.task)
    nodes = [TaskNode(**subtask.model_dump(mode="json", exclude={"depends_on"})) for subtask in plan.subtasks]
    depends_on = {subtask.key: subtask.depends_on or (PLANNER,) for subtask in plan.subtasks}
    depends_on |= {node.key: (PLANNER,) for node in procedures}
    nodes += procedures
    for node in nodes:
        node.parent = planner
    closing = [
        TaskNode(key=REVIEWER, role="reviewer", title=titles[REVIEWER]),
        TaskNode(key=SYNTHESIZER, role="synthesizer", title=titles[SYNTHESIZER]),
        TaskNode(key=CHECKER, role="reviewer", title=titles[CHECKER], skills=[FINAL_CHECK], critical=False),
    ]
    needed = {key for keys in depends_on.values() for key in keys}
    before = tuple(key for key in depends_on if key not in needed)
    # A draft that is only checked has no findings to review, and no writing of ours to appraise.
    for node in closing if plan.subtasks else closing[1:2]:
        nodes.append(node)
        depends_on[node.key], before = before, (node.key,)
    if problems := dag_problems({PLANNER: (), **depends_on}, most_nodes=settings.FLOWNEX_MAX_NODES):
        raise NothingToRead(problems[0])
    add_nodes(change, nodes, depends_on, after=planner)
    change.set(
        playbook=plan.playbook,
        title=" ".join(plan.title.split()),
        outline=[heading.model_dump(mode="json") for heading in plan.outline],
        acceptance_criteria=list(plan.acceptance),
        planned=True,
    )
    summary = f"{plan.playbook}: {counted(len(plan.subtasks), 'sub-task')}"
    change.record("plan_accepted", summary, node=planner, agent="planner", data={"playbook": plan.playbook})
    if change.task.status == TaskStatus.PENDING:
        change.move_task(TaskStatus.DECOMPOSED)


def add_nodes(
    change: Change,
    nodes: Sequence[TaskNode],
    depends_on: Mapping[str, Sequence[str]],
    *,
    after: TaskNode,
    at: int = 0,
) -> None:
    """Store nodes that depend on each other or on `after`, from the position `at` or else the next one."""
    by_key = {node.key: node for node in (after, *nodes)}
    ordered = [by_key[key] for key in in_order({after.key: (), **depends_on})[1:]]
    edges = []
    for position, node in enumerate(ordered, start=at or after.position + 1):
        node.task, node.position = change.task, position
        sources = [by_key[key] for key in dict.fromkeys(depends_on[node.key])]
        kinds = [edge_kind(change.task, source, node) for source in sources]
        edges += [
            TaskEdge(task=change.task, source=source, target=node, kind=kind)
            for source, kind in zip(sources, kinds, strict=True)
        ]
        data = {"key": node.key, "role": node.role, "depends_on": [source.pk for source in sources]}
        change.record("node_added", node.title, node=node, data=data | {"kinds": kinds})
    TaskNode.objects.bulk_create(ordered)
    TaskEdge.objects.bulk_create(edges)
