"""Read a change to a plan from a few set forms of words, in English and Chinese. It needs no model."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _
from pydantic import ValidationError

from agents.extractive import goals
from graphs.plans.edits import TITLE_LENGTH, Edit
from graphs.plans.shape import EditablePlan, PlannedNode
from knowledge.search.words import terms
from tenants.refusal import Refusal

_VERBS = "add|include|cover|remove|delete|drop|skip|leave out|rename|move|put|make|start with"
_CHINESE_VERBS = "增加|添加|加上|加入|补充|删除|删掉|去掉|移除|不要|把|将"
_NEXT = re.compile(
    rf"[\n;；。]|(?<=[.!?？！])\s+|(?:,? (?:and|then|but)|,)(?: also| then)? (?=(?:{_VERBS}) )"
    rf"|[，,](?:并且?|再|然后|同时)?(?={_CHINESE_VERBS})|(?:并且?|然后)(?={_CHINESE_VERBS})",
    re.I,
)
_POLITE = re.compile(
    r"^(?:[-*•]\s*|\d+[.)、]\s*)?(?:(?:please|also|then|and|(?:can|could) you),? |请|再|另外，?)*", re.I
)
_PART = r"(?:section|node|part|step|topic|question|chapter)s?"
_DRESSING = re.compile(
    rf"^(?:(?:an?|the|one more|another) )?(?:new )?(?:{_PART}(?: (?:on|about|for|called|covering) |: ))?"
    rf"|^more (?:on|about) | {_PART}$|(?: to| from) the (?:plan|report)$|,? please$"
    r"|^(?:一[个节章]|一部分)?(?:关于|有关)?|(?:的|这)?(?:一节|一章|章节|部分|节点|内容)$",
    re.I,
)
_FORMS = [
    (name, re.compile(form, re.I))
    for name, forms in {
        "rename": (
            r"(?:rename|reword|change) (.+?) (?:to|as) (.+)",
            r"[把将](.+?)(?:改名为|重命名为|改为|改成)(.+)",
        ),
        "before": (r"(?:move|put) (.+) (?:before|above) (.+)", r"[把将](.+)[放移][到在](.+?)(?:之前|前面)"),
        "after": (r"(?:move|put) (.+) (?:after|below) (.+)", r"[把将](.+)[放移][到在](.+?)(?:之后|后面)"),
        "first": (
            r"(?:move|put) (.+) (?:first|(?:to|at) the (?:top|start|front|beginning))",
            r"start with (.+)",
            r"[把将](.+)[放移][到在](?:最前面?|开头|第一)",
        ),
        "last": (
            r"(?:move|put) (.+) (?:last|(?:to|at) the (?:end|bottom))",
            r"[把将](.+)[放移][到在](?:最后面?|末尾)",
        ),
        "remove": (
            r"(?:remove|delete|drop|skip|leave out|(?:do not|don['’]t) (?:cover|include)) (.+)",
            r"(?:删除|删掉|去掉|移除|不要)(.+)",
            r"[把将](.+)(?:删除|删掉|去掉)",
        ),
        "add": (
            r"(?:add|include|cover|(?:say )?more (?:on|about)) (.+)",
            r"(?:增加|添加|加上|加入|补充)(.+)",
        ),
    }.items()
    for form in forms
]
_FIRST = [pair for pair in _FORMS if pair[0] in ("first", "last")]  # "最前面" also ends in "前面"


@dataclass(frozen=True)
class Reading:
    plan: EditablePlan
    done: list[str]
    not_done: list[str]  # each with its cause


def clauses(request: str) -> list[str]:
    parts = (_POLITE.sub("", part.strip()).strip(" .!。！") for part in _NEXT.split(request))
    return list(filter(None, parts))


def topic_to_add(clause: str) -> str:
    name, said = _form_of(clause)
    return _capital(said[0]) if name == "add" else ""


def change_by_words(
    plan: EditablePlan, request: str, apply: Callable[[EditablePlan, list[Edit]], EditablePlan]
) -> Reading:
    """Each clause is carried out whole or not at all. `apply` may refuse."""
    done, not_done = [], []
    for clause in clauses(request):
        try:
            plan = apply(plan, list(_edits(plan, clause)))
        except Refusal as refusal:
            not_done.append(f"“{clause[:120]}”: {refusal}")
        except ValidationError:
            cause = _("A title has at most %(most)s characters.") % {"most": TITLE_LENGTH}
            not_done.append(f"“{clause[:120]}”: {cause}")
        else:
            done.append(clause)
    return Reading(plan, done, not_done)


def _form_of(clause: str) -> tuple[str, list[str]]:
    for name, form in (*_FIRST, *_FORMS):
        if match := form.fullmatch(clause):
            asked = name == "add" and goals.is_question(match[1])
            return name, [_bare(said if asked else said.rstrip("?？")) for said in match.groups()]
    return "", []


def _bare(said: str) -> str:
    return _DRESSING.sub("", _DRESSING.sub("", said.strip())).strip(" \"'“”‘’「」")


def _capital(title: str) -> str:
    return title[:1].upper() + title[1:]


def _edits(plan: EditablePlan, clause: str) -> Iterator[Edit]:
    name, said = _form_of(clause)
    if not name:
        raise Refusal(_("With no model, only requests to add, remove, rename or move a node are understood."))
    if name == "add":
        yield Edit(op="add", title=_capital(said[0]))
        return
    nodes = _named(plan, said[0])
    if name == "rename":
        yield Edit(op="change", key=nodes[0].key, title=_capital(said[1]))
    elif name == "remove":
        yield from (Edit(op="remove", key=node.key) for node in nodes)
    else:
        others = [node for node in plan.subtasks if node not in nodes]
        place = 0 if name == "first" else len(others)
        if name in ("before", "after"):
            if not (beside := [others.index(node) for node in _named(plan, said[1]) if node in others]):
                raise Refusal(_("A node cannot be moved beside itself."))
            place = min(beside) if name == "before" else max(beside) + 1
        order = [*others[:place], *nodes, *others[place:]]
        yield from (Edit(op="move", key=node.key, position=at) for at, node in enumerate(order))


def _named(plan: EditablePlan, name: str) -> list[PlannedNode]:
    """The nodes of the one section that the words name, or else the one node."""
    wanted = set(terms(name))
    sections = [(heading.title, heading.subtasks) for heading in plan.outline if heading.subtasks]
    nodes = [(node.title, (node.key,)) for node in plan.subtasks]
    for fits in (
        lambda title: title.casefold() == name.casefold(),
        lambda title: wanted and wanted <= set(terms(title)),
    ):
        for choices in (sections, nodes):
            found = [(title, keys) for title, keys in choices if fits(title)]
            if len(found) == 1:
                return [plan.node(key) for key in found[0][1]]
            if found:
                titles = ", ".join(f"“{title}”" for title, _keys in found)
                raise Refusal(_("It could mean any of %(titles)s.") % {"titles": titles})
    raise Refusal(_("No node or section is called that."))
