"""The form for one node of a plan that waits."""

from typing import Any, cast

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from agents.failures import FailureKind
from agents.models import Profile
from agents.skills.library import skills_in_use
from graphs.models import TaskNode
from graphs.plans.edits import INTENT_LENGTH, MOST_QUERIES, QUERY_LENGTH, TITLE_LENGTH, Edit
from graphs.plans.shape import EditablePlan, PlannedNode

ROLES = [(role, TaskNode.Role(role).label) for role in ("researcher", "executor", "reasoner")]
# One ladder for every kind of failure. The API sets them kind by kind.
POLICIES = {
    "usual": (_("Try the usual remedies"), ()),
    "retry-ask": (_("Try once more, then ask a person"), ("retry", "ask")),
    "ask": (_("Ask a person at once"), ("ask",)),
    "skip": (_("Go on without it, unless it is critical"), ("skip", "ask")),
}
OWN_POLICY = _("Its own remedies")


def policy_name(node: PlannedNode) -> str:
    """Empty for a policy that the form does not offer."""
    return next((name for name in POLICIES if _ladders(name) == node.failure_policy), "")


def _ladders(name: str) -> dict[str, tuple[str, ...]]:
    ladder = POLICIES[name][1]
    return dict.fromkeys(map(str, FailureKind), ladder) if ladder else {}


class NodeForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput, required=False)
    title = forms.CharField(label=_("Title"), max_length=TITLE_LENGTH)
    intent = forms.CharField(
        label=_("What to find out"),
        required=False,
        max_length=INTENT_LENGTH,
        widget=forms.Textarea({"rows": 2}),
    )
    queries = forms.CharField(
        label=_("Searches"),
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("One a line. Left empty, they are taken from the words above."),
    )
    section = forms.ChoiceField(label=_("Section of the report"), required=False)
    role = forms.ChoiceField(label=_("Role"), choices=ROLES)
    profile = forms.ChoiceField(label=_("Profile"), required=False)
    skill = forms.ChoiceField(label=_("Skill"), required=False)
    policy = forms.ChoiceField(label=_("If it fails"), required=False)
    depends_on = forms.MultipleChoiceField(label=_("Starts after"), required=False)
    critical = forms.BooleanField(label=_("Critical: the task cannot end without it"), required=False)
    needs_review = forms.BooleanField(label=_("A person reviews this node"), required=False)

    def __init__(
        self, data: QueryDict | None, plan: EditablePlan, node: PlannedNode | None, revision: int
    ) -> None:
        initial: dict[str, Any] = {"revision": revision, "policy": "usual"}
        if node:
            initial |= node.model_dump() | {"queries": "\n".join(node.queries), "policy": policy_name(node)}
            initial["section"] = next((heading.title for heading in plan.sections_of(node.key)), "")
        super().__init__(data, initial=initial)
        self.node = node
        skills = {*skills_in_use().values_list("name", flat=True), initial.get("skill", "")}
        self.others = [other for other in plan.subtasks if other is not node]
        profiles = Profile.objects.filter(role__in=dict(ROLES)).order_by("role", "-priority", "pk")
        own = [] if initial.get("section") else [("", _("None") if node else _("A new one, under its title"))]
        choices: dict[str, Any] = {
            "section": own + [(heading.title, heading.title) for heading in plan.outline],
            "profile": [("", _("The role’s first"))]
            + [(one.name, f"{one.name} ({TaskNode.Role(one.role).label})") for one in profiles],
            "skill": [("", _("None")), *((name, name) for name in sorted(skills - {""}))],
            "policy": [(name, label) for name, (label, _ladder) in POLICIES.items()]
            + ([] if initial["policy"] else [("", OWN_POLICY)]),
            "depends_on": [(other.key, other.title) for other in self.others],
        }
        for name, offered in choices.items():
            cast(forms.ChoiceField, self.fields[name]).choices = offered

    def clean_queries(self) -> list[str]:
        lines = [line.strip() for line in self.cleaned_data["queries"].splitlines() if line.strip()]
        if len(lines) > MOST_QUERIES or any(len(line) > QUERY_LENGTH for line in lines):
            raise forms.ValidationError(_("A node has at most 30 searches, each of up to 1,000 characters."))
        return lines

    def edit(self) -> Edit:
        values = {name: value for name, value in self.cleaned_data.items() if name in Edit.model_fields}
        if policy := self.cleaned_data["policy"]:
            values["failure_policy"] = _ladders(policy)
        return Edit.model_validate(
            values | ({"op": "change", "key": self.node.key} if self.node else {"op": "add"})
        )
