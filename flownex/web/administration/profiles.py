"""Add a profile, or edit one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from agents.models import ModelEndpoint, Profile
from agents.profiles import MAX_STEPS, ensure_profiles, save_profile
from flownex.web.amounts import WholeField
from flownex.web.refusals import noting_refusals
from flownex.web.visits import Visit, admin_page
from graphs.models import TaskNode


class ProfileForm(forms.Form):
    name = forms.SlugField(
        label=_("Name"),
        max_length=50,
        error_messages={"invalid": _("Use Latin letters, digits, hyphens and underscores.")},
    )
    role = forms.ChoiceField(label=_("Role"), choices=TaskNode.Role.choices)
    endpoint: "forms.ModelChoiceField[ModelEndpoint]" = forms.ModelChoiceField(
        label=_("Endpoint"), queryset=None, required=False, empty_label=_("The task’s")
    )
    model = forms.CharField(
        label=_("Model"),
        required=False,
        max_length=200,
        help_text=_("Empty for the endpoint’s own. A name with no endpoint is asked at the server’s."),
    )
    timeout_seconds = WholeField(
        label=_("Timeout, in seconds"),
        required=False,
        min_value=1,
        max_value=86_400,
        help_text=_("For one attempt. Empty follows the model’s timeout."),
    )
    max_steps = WholeField(
        label=_("Most steps"), min_value=1, max_value=1_000, help_text=_("Calls in one attempt.")
    )
    max_rework = WholeField(
        label=_("Most rework"), min_value=0, max_value=10, help_text=_("Times that a node can be sent back.")
    )
    priority = WholeField(
        label=_("Priority"),
        min_value=-1_000,
        max_value=1_000,
        help_text=_("Of a role’s profiles, the highest gets the work."),
    )
    backup: "forms.ModelChoiceField[Profile]" = forms.ModelChoiceField(
        label=_("Backup"),
        queryset=None,
        required=False,
        empty_label=_("None"),
        help_text=_("A profile of the same role, which takes over when this one fails."),
    )

    def __init__(self, data: QueryDict | None, *, profile: Profile) -> None:
        super().__init__(data, initial=forms.model_to_dict(profile))
        others = Profile.objects.order_by("role", "name")
        if profile.pk:
            # Attempts and nodes refer to it by name, and a role must not lose its last profile.
            self.fields["name"].disabled = self.fields["role"].disabled = True
            others = others.filter(role=profile.role).exclude(pk=profile.pk)
        backup: Any = self.fields["backup"]
        backup.queryset, backup.label_from_instance = others, lambda other: other.name
        endpoint: Any = self.fields["endpoint"]
        endpoint.queryset = ModelEndpoint.objects.order_by("name")
        endpoint.label_from_instance = lambda other: other.name


@admin_page("GET", "HEAD", "POST")
def profile(visit: Visit, profile_id: int | None = None) -> HttpResponse:
    ensure_profiles()
    edited = Profile(max_steps=MAX_STEPS)
    if profile_id is not None:
        edited = get_object_or_404(Profile.objects, pk=profile_id)
    form = ProfileForm(visit.posted, profile=edited)
    if form.is_valid():
        for name, value in form.cleaned_data.items():
            setattr(edited, name, value)
        with noting_refusals(form):
            save_profile(profile=edited, actor=visit.member.user)
            messages.success(visit.request, _("The profile %(name)s was saved.") % {"name": edited.name})
            return redirect(visit.url("agents"))
    context = {"form": form, "profile": edited}
    return visit.render("administration/profile.html", context, status=400 if form.errors else 200)
