"""A tenant's own skills: save and retire them, and turn one into a layer of a token."""

import unicodedata
from collections.abc import Collection as Several

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agents.models import Skill
from agents.protocol import SkillTerms
from agents.sandbox.bounds import UPLOADS, Bounds
from agents.sandbox.grants import role_may_hold
from agents.sandbox.layers import Layer, only
from agents.tools import all_tools
from audit.log import Entry
from knowledge.access import open_collections
from knowledge.storable import storable
from tenants.events import lock_tenant, record
from tenants.models import Member
from tenants.refusal import Refusal

NAME_LENGTH, DESCRIPTION_LENGTH, INSTRUCTIONS_LENGTH = 64, 1_024, 30_000
MOST_SKILLS = 100  # each is described in every Planner's prompt
SKILLED_ROLES = ("researcher", "executor", "reasoner")
# The roles' own code calls these, so no skill takes them away.
BASICS = ("list_sources", "read_file", "read_output")


def skills_in_use() -> QuerySet[Skill]:
    return Skill.objects.filter(retired=False).order_by("name")


def tools_to_choose() -> list[str]:
    held = (name for name in all_tools() if any(role_may_hold(role, name) for role in SKILLED_ROLES))
    return [name for name in held if name not in (*BASICS, "read_draft", "search_each")]


@transaction.atomic
def save_skill(
    *,
    name: str,
    description: str,
    instructions: str,
    tools: Several[str] | None,
    collections: Several[str] | None,
    actor: Member,
    replace: bool = False,
) -> Skill:
    """Chosen collections that this admin may not open stay chosen, unless the limit is lifted."""
    name, description = (
        " ".join(unicodedata.normalize("NFC", storable(each)).split()) for each in (name, description)
    )
    instructions = storable(instructions).replace("\r\n", "\n").strip()
    _check_words(name, description, instructions)
    lock_tenant()  # two admins take turns
    skill = Skill.objects.filter(name__iexact=name).first() or Skill(name=name, retired=True)
    if not (skill.retired or replace):
        raise Refusal(_("Another skill already has that name. Edit it, or choose another name."))
    if skill.retired and skills_in_use().count() >= MOST_SKILLS:
        raise Refusal(
            _("An organisation has at most %(most)s skills. Remove one first.") % {"most": MOST_SKILLS}
        )
    if unknown := set(tools or ()).difference(tools_to_choose(), skill.tools or ()):
        raise Refusal(_("There is no tool “%(name)s”.") % {"name": min(unknown)[:100]})
    if collections is not None:
        visible = {UPLOADS, *map(str, open_collections(actor).values_list("pk", flat=True))}
        if not visible.issuperset(collections):
            raise Refusal(_("A chosen collection is not open to you."))
        collections = {*collections, *(set(() if skill.retired else skill.collections or ()) - visible)}
    skill.description, skill.instructions, skill.retired = description, instructions, False
    skill.tools, skill.collections = (None if each is None else sorted(each) for each in (tools, collections))
    skill.save()
    _record("skill_saved", skill, actor, tools=skill.tools, collections=skill.collections)
    return skill


@transaction.atomic
def retire_skill(*, skill: Skill, actor: Member) -> None:
    """No Planner is offered it any more. Nodes and saved playbooks that carry it keep it, with its limits."""
    if Skill.objects.filter(pk=skill.pk, retired=False).update(retired=True):
        _record("skill_retired", skill, actor)


def skill_layer(name: str) -> Layer:
    """A name that is unknown allows nothing, rather than everything."""
    skill = Skill.objects.filter(name=name).first() or Skill(tools=[], collections=[])
    tools = None if skill.tools is None else [*BASICS, *skill.tools]
    return Layer(name="skill", tools=only(tools), every=Bounds(collections=skill.collections))


def skill_terms(name: str) -> SkillTerms | None:
    rows = Skill.objects.filter(name=name).values(*SkillTerms.model_fields)
    return next(map(SkillTerms.model_validate, rows), None)


def skills_offered() -> list[SkillTerms]:
    return [SkillTerms.model_validate(row) for row in skills_in_use().values("name", "description", "tools")]


def _check_words(name: str, description: str, instructions: str) -> None:
    parts = (
        (name, NAME_LENGTH, _("A skill needs a name of up to %(most)s characters.")),
        (description, DESCRIPTION_LENGTH, _("Say when to use it, in up to %(most)s characters.")),
        (instructions, INSTRUCTIONS_LENGTH, _("A skill needs instructions of up to %(most)s characters.")),
    )
    for text, most, complaint in parts:
        if not 0 < len(text) <= most:
            raise Refusal(complaint % {"most": f"{most:,}"})


def _record(event: str, skill: Skill, actor: Member, **data: object) -> None:
    record(Entry(type=event, summary=skill.name, agent=actor.user.email, data={"skill": skill.pk, **data}))
