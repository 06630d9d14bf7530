"""The changes that a person can make to a plan. Each gives a new plan, and keeps the outline in step."""

from itertools import count
from typing import Annotated, Any, Literal

from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from agents.extractive import goals
from agents.extractive.planner import ANSWER, RULES
from agents.failures import FailureKind
from agents.protocol import Heading, WorkRole
from graphs.plans.shape import EditablePlan, PlannedNode
from graphs.recovery import Remedy
from knowledge.storable import typed_line
from tenants.refusal import Refusal

TITLE_LENGTH, INTENT_LENGTH, QUERY_LENGTH, MOST_QUERIES, MOST_RUNGS = 200, 2_000, 1_000, 30, 8

_TIDY = AfterValidator(typed_line)
Title = Annotated[str, Field(max_length=TITLE_LENGTH), _TIDY]
Intent = Annotated[str, Field(max_length=INTENT_LENGTH), _TIDY]
Query = Annotated[str, Field(max_length=QUERY_LENGTH), _TIDY]
Ladder = Annotated[list[Remedy], Field(min_length=1, max_length=MOST_RUNGS)]


class Edit(BaseModel):
    """`add` needs a title, and the others a `key`. What is left out stays as it is."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    op: Literal["add", "change", "move", "remove"]
    key: Title = ""
    position: int | None = Field(None, ge=0, description="Among the plan's nodes, from 0.")
    title: Title | None = None
    intent: Intent | None = Field(None, description="What the node is to find out.")
    queries: list[Query] | None = Field(None, max_length=MOST_QUERIES)
    role: WorkRole | None = None
    profile: Title | None = Field(None, description="Empty for the role's first.")
    skill: Title | None = Field(None, description="The name of one of the tenant's. Empty for none.")
    depends_on: list[Title] | None = Field(None, max_length=500, description="Keys of other nodes.")
    critical: bool | None = None
    failure_policy: dict[FailureKind, Ladder] | None = None
    needs_review: bool | None = Field(None, description="Whether a person must approve its work.")
    section: Title | None = Field(None, description="The section that it feeds. A new title adds one.")

    def values(self) -> dict[str, Any]:
        return self.model_dump(
            mode="json", include=set(PlannedNode.model_fields) - {"key"}, exclude_none=True
        )


def apply_edit(plan: EditablePlan, edit: Edit, *, templated: bool) -> EditablePlan:
    """`templated` says that the outline is a template's, whose sections stay as they are."""
    if edit.title == "" or (edit.op == "add" and not edit.title):
        raise Refusal(_("A node needs a title."))
    if edit.op == "move" and edit.position is None:
        raise Refusal(_("Say which position the node moves to."))
    if edit.op == "remove":
        return _remove(plan, plan.node(edit.key), templated)
    if edit.op == "add":
        node = _new_node(plan, edit)
        plan = plan.model_copy(update={"subtasks": (*plan.subtasks, node)})
        last = [heading.title for heading in plan.outline if heading.subtasks][-1:]
        plan = _place(plan, node, edit.section or (last[0] if templated and last else node.title), templated)
    else:
        fed = [heading.title for heading in plan.sections_of(edit.key)]  # before a new title renames one
        plan, node = _change(plan, plan.node(edit.key), edit, templated)
        if edit.section and edit.section not in fed:
            plan = _place(plan, node, edit.section, templated)
    return plan if edit.position is None else _move(plan, node, edit.position, templated)


def searches_for(title: str, intent: str = "") -> list[str]:
    return list(dict.fromkeys(filter(None, [goals.keywords(title) or title, goals.keywords(intent)])))


def _new_node(plan: EditablePlan, edit: Edit) -> PlannedNode:
    title, intent = edit.title or "", edit.intent or edit.title or ""
    stem, taken = ANSWER if goals.is_question(intent) else "part", {node.key for node in plan.subtasks}
    values = {"role": "researcher", **edit.values(), "intent": intent}
    if values["role"] == "researcher":
        values["queries"] = list(filter(None, edit.queries or ())) or searches_for(title, intent)
    key = next(key for number in count(len(taken) + 1) if (key := f"{stem}-{number}") not in taken)
    return PlannedNode.model_validate(values | {"key": key})


def _change(
    plan: EditablePlan, old: PlannedNode, edit: Edit, templated: bool
) -> tuple[EditablePlan, PlannedNode]:
    values = old.model_dump(mode="json") | edit.values()
    title, values["queries"] = values["title"], list(filter(None, values["queries"]))
    if values["role"] != old.role and edit.profile is None:
        values["profile"] = ""
    if not values["intent"] or (title != old.title and values["intent"] == old.intent == old.title):
        values["intent"] = title
    reworded = (title, values["intent"], values["role"]) != (old.title, old.intent, old.role)
    if old.skills or old.key.startswith(RULES):
        # Its queries name claims or a document, and only its own role knows what to do with them.
        values |= {"queries": old.queries, "role": old.role}
    elif reworded and values["role"] == "researcher" and tuple(values["queries"]) in (old.queries, ()):
        # New words would change nothing while the old searches alone were run.
        kept = [query for query in values["queries"] if query not in searches_for(old.title, old.intent)]
        values["queries"] = list(dict.fromkeys(searches_for(title, values["intent"]) + kept))[:MOST_QUERIES]
    if values["role"] == "researcher" and not values["queries"] and not old.skills:
        values["queries"] = searches_for(title, values["intent"])
    new = PlannedNode.model_validate(values)
    outline = tuple(
        heading.model_copy(update={"title": new.title, "intent": new.intent})
        if not templated and old.key in heading.subtasks and heading.title == old.title != new.title
        else heading
        for heading in plan.outline
    )
    nodes = tuple(new if node is old else node for node in plan.subtasks)
    return plan.model_copy(update={"subtasks": nodes, "outline": outline}), new


def _remove(plan: EditablePlan, gone: PlannedNode, templated: bool) -> EditablePlan:
    nodes = tuple(
        node.model_copy(update={"depends_on": tuple(key for key in node.depends_on if key != gone.key)})
        for node in plan.subtasks
        if node is not gone
    )
    return plan.model_copy(update={"subtasks": nodes, "outline": tuple(_without(plan, gone, templated))})


def _without(plan: EditablePlan, node: PlannedNode, templated: bool) -> list[Heading]:
    """A section that loses its last node goes too: with none, it would sum up the others."""
    outline = []
    for heading in plan.outline:
        left = tuple(key for key in heading.subtasks if key != node.key)
        if left or not heading.subtasks:
            outline.append(heading.model_copy(update={"subtasks": left}))
        elif templated:
            complaint = _("The template’s section “%(title)s” would have no node. Give it another first.")
            raise Refusal(complaint % {"title": heading.title})
    return outline


def _place(plan: EditablePlan, node: PlannedNode, section: str, templated: bool) -> EditablePlan:
    outline = _without(plan, node, templated)
    home = next((heading for heading in outline if heading.title.casefold() == section.casefold()), None)
    if home is None and templated:
        raise Refusal(_("The template has no section “%(title)s”.") % {"title": section})
    if home is None:
        outline.append(home := Heading(title=section, intent=node.intent))
    fed = home.model_copy(update={"subtasks": (*home.subtasks, node.key)})
    return plan.model_copy(update={"outline": tuple(fed if each is home else each for each in outline)})


def _move(plan: EditablePlan, node: PlannedNode, position: int, templated: bool) -> EditablePlan:
    """The node's section follows it. A summary, and a template's sections, keep their places."""
    nodes = [other for other in plan.subtasks if other.key != node.key]
    nodes.insert(min(position, len(nodes)), node)
    place = {other.key: number for number, other in enumerate(nodes)}
    outline = [
        heading.model_copy(update={"subtasks": tuple(sorted(heading.subtasks, key=place.__getitem__))})
        for heading in plan.outline
    ]
    if not templated:
        fed = iter(sorted((h for h in outline if h.subtasks), key=lambda heading: place[heading.subtasks[0]]))
        outline = [next(fed) if heading.subtasks else heading for heading in outline]
    return plan.model_copy(update={"subtasks": tuple(nodes), "outline": tuple(outline)})
