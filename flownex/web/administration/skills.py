"""Write, import, edit and remove a skill."""

from typing import IO, Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from agents.models import Skill
from agents.sandbox.bounds import UPLOADS
from agents.skills import library
from flownex.web.refusals import noting_refusals
from flownex.web.visits import Visit, admin_page
from knowledge.access import open_collections
from tenants.refusal import Refusal


class SkillForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=library.NAME_LENGTH,
        help_text=_("A goal can ask for the skill by it. It cannot be changed later."),
    )
    description = forms.CharField(
        label=_("When to use it"),
        widget=forms.Textarea({"rows": 2}),
        help_text=_("The Planner chooses by this."),
    )
    instructions = forms.CharField(
        label=_("Instructions"),
        widget=forms.Textarea({"rows": 12}),
        help_text=_("Sent with each of the node’s requests to the model."),
    )
    limit_tools = forms.BooleanField(label=_("Only these tools"), required=False)
    tools = forms.MultipleChoiceField(required=False)
    limit_collections = forms.BooleanField(label=_("Only these collections"), required=False)
    collections = forms.MultipleChoiceField(required=False)

    def __init__(self, visit: Visit, data: QueryDict | None, values: dict[str, Any]) -> None:
        limits = {f"limit_{name}": values.get(name) is not None for name in ("tools", "collections")}
        super().__init__(data, initial=values | limits)
        shelves = open_collections(visit.member).order_by("name").values_list("pk", "name")
        self.offered = {
            "tools": [
                (name, name)
                for name in dict.fromkeys([*library.tools_to_choose(), *(values.get("tools") or ())])
            ],
            "collections": [
                (UPLOADS, _("The task’s own uploads")),
                *((str(pk), name) for pk, name in shelves),
            ],
        }
        for name, choices in self.offered.items():
            cast(forms.ChoiceField, self.fields[name]).choices = choices

    def chosen(self, name: str) -> list[str] | None:
        chosen: list[str] = self.cleaned_data[name]
        return chosen if self.cleaned_data[f"limit_{name}"] else None


@admin_page("GET", "HEAD", "POST")
def skill(visit: Visit, skill_id: int | None = None) -> HttpResponse:
    found = None if skill_id is None else get_object_or_404(library.skills_in_use(), pk=skill_id)
    form = SkillForm(visit, visit.posted, forms.model_to_dict(found) if found else {})
    form.fields["name"].disabled = found is not None
    if form.is_valid():
        with noting_refusals(form):
            saved = library.save_skill(
                **{name: form.cleaned_data[name] for name in ("name", "description", "instructions")},
                tools=form.chosen("tools"),
                collections=form.chosen("collections"),
                actor=visit.member,
                replace=found is not None,
            )
            messages.success(visit.request, _("The skill %(name)s was saved.") % {"name": saved.name})
            return redirect(visit.url("agents") + "#skills")
    return _show(visit, form, found)


@admin_page("GET", "HEAD", "POST")
def import_skill(visit: Visit) -> HttpResponse:
    """It fills in the form for a new skill, and saves nothing."""
    from agents.skills.importing import read_skill

    problem = ""
    if visit.posted is not None:
        try:
            if not (file := visit.request.FILES.get("file")):
                raise Refusal(_("Choose a SKILL.md, or a zip that holds one."))
            draft = read_skill(cast(IO[bytes], file), tools=library.tools_to_choose())
        except Refusal as refusal:
            problem = str(refusal)
        else:
            return _show(visit, SkillForm(visit, None, vars(draft)), None, draft=draft)
    context = {"problem": problem, "back": visit.url("agents")}
    return visit.render("administration/skills/import.html", context, status=400 if problem else 200)


@admin_page("GET", "HEAD", "POST")
def remove(visit: Visit, skill_id: int) -> HttpResponse:
    found = get_object_or_404(library.skills_in_use(), pk=skill_id)
    if visit.posted is None:
        return visit.render(
            "administration/skills/remove.html", {"skill": found, "back": visit.url("skill", skill_id)}
        )
    library.retire_skill(skill=found, actor=visit.member)
    return redirect(visit.url("agents") + "#skills")


def _show(visit: Visit, form: SkillForm, found: Skill | None, **more: object) -> HttpResponse:
    visible = {pk for pk, _name in form.offered["collections"]}
    hidden = len(set(found.collections or ()) - visible) if found else 0
    context = {"form": form, "skill": found, "hidden": hidden, **more}
    return visit.render("administration/skills/skill.html", context, status=400 if form.errors else 200)
