"""A plan as a person may shape it: the Planner's, with what only a person sets on each node."""

from django.conf import settings
from django.utils.translation import gettext as _

from agents.models import Profile, Skill
from agents.protocol import Heading, Plan, SubTask
from graphs.dag import cycle_in
from graphs.intake import MOST_SECTIONS
from graphs.models import PendingPlan, TaskGraph
from graphs.plans.planning import TITLES
from graphs.plans.procedures import procedure_nodes
from tenants.refusal import Refusal


class PlannedNode(SubTask):
    """Its fields, but for `depends_on`, are those of the `TaskNode` that it becomes."""

    profile: str = ""
    failure_policy: dict[str, tuple[str, ...]] = {}
    needs_review: bool = False
    skills: tuple[str, ...] = ()


class EditablePlan(Plan):
    version: int = 1
    subtasks: tuple[PlannedNode, ...]

    def node(self, key: str) -> PlannedNode:
        for node in self.subtasks:
            if node.key == key:
                return node
        raise _no_such_node(key)

    def sections_of(self, key: str) -> list[Heading]:
        return [heading for heading in self.outline if key in heading.subtasks]


def plan_of(task: TaskGraph) -> EditablePlan | None:
    """The plan that waits, or else the one that runs. None while the Planner has yet to make one."""
    if not task.planned:
        pending = PendingPlan.objects.filter(task=task, revision__gt=0).first()
        return EditablePlan.model_validate(pending.content) if pending else None
    # A key with a "+" is one of the nodes that code adds.
    rows = task.nodes.exclude(key__in=TITLES["en"]).exclude(key__contains="+")
    own = list(rows.values(*(name for name in PlannedNode.model_fields if name != "depends_on")))
    inputs: dict[str, list[str]] = {node["key"]: [] for node in own}
    edges = task.edges.filter(source__key__in=inputs, target__key__in=inputs).order_by("source__position")
    for source, target in edges.values_list("source__key", "target__key"):
        inputs[target].append(source)
    return EditablePlan.model_validate(
        {
            "playbook": task.playbook,
            "title": task.title,
            "subtasks": [node | {"depends_on": inputs[node["key"]]} for node in own],
            "outline": [
                heading | {"subtasks": [key for key in heading.get("subtasks", ()) if key in inputs]}
                for heading in task.outline
            ],
            "acceptance": task.acceptance_criteria,
            "assumptions": task.brief.get("assumptions", ()),
        }
    )


def revision_of(task: TaskGraph) -> int | None:
    """Read it before the plan: an older one is refused, where a newer one would vouch for the unseen."""
    return PendingPlan.objects.filter(task=task).values_list("revision", flat=True).first()


def check_plan(plan: EditablePlan, task: TaskGraph) -> None:
    """Refuse a plan that could not run, in words for the person who changed it."""
    if not plan.subtasks:
        raise Refusal(_("A plan needs at least one node."))
    room = settings.FLOWNEX_MAX_NODES - len(TITLES["en"]) - len(procedure_nodes(task))
    if len(plan.subtasks) > room:
        raise Refusal(_("This plan can have at most %(room)s nodes (FLOWNEX_MAX_NODES).") % {"room": room})
    if len(plan.outline) > MOST_SECTIONS:
        raise Refusal(_("A report has at most %(most)s sections.") % {"most": MOST_SECTIONS})
    if not any(heading.subtasks for heading in plan.outline):
        raise Refusal(_("No node would feed the report. Give one a section."))
    profiles = set(Profile.objects.values_list("role", "name"))
    skills = set(Skill.objects.values_list("name", flat=True))
    depends_on = {node.key: node.depends_on for node in plan.subtasks}
    for node in plan.subtasks:
        named = {"title": node.title, "profile": node.profile}
        if node.role == "reasoner" and not node.depends_on:
            raise Refusal(
                _("“%(title)s” is a Reasoner, which cannot search. It needs a node to read.") % named
            )
        if node.profile and (node.role, node.profile) not in profiles:
            raise Refusal(_("The role of “%(title)s” has no profile “%(profile)s”.") % named)
        if node.skill and node.skill not in skills:
            raise Refusal(_("There is no skill “%(name)s”.") % {"name": node.skill})
        for key in node.depends_on:
            if key not in depends_on:
                raise _no_such_node(key)
    if cycle := cycle_in(depends_on):
        circle = [f"“{node.title}”" for node in plan.subtasks if node.key in cycle]
        raise Refusal(_("These nodes would wait for each other: %(names)s.") % {"names": ", ".join(circle)})


def _no_such_node(key: str) -> Refusal:
    return Refusal(_("The plan has no node “%(key)s”.") % {"key": key[:60]})
