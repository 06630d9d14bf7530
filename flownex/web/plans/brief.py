"""The New task form's fields for who a report is for, and how and as of when it is written."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from flownex.web.refusals import noting_refusals
from graphs.briefs import TONES, read_brief, read_language

_PARTS = ("audience", "length", "tone", "as_of")


class BriefFields(forms.Form):
    audience = forms.CharField(
        label=_("Audience"),
        required=False,
        widget=forms.TextInput({"placeholder": _("For example: the credit committee")}),
    )
    length = forms.CharField(
        label=_("Length"), required=False, help_text=_("Short, medium, long, or the most words.")
    )
    tone = forms.ChoiceField(label=_("Tone"), required=False, choices=[("", _("Neutral")), *TONES.items()])
    as_of = forms.CharField(
        label=_("As of"),
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text=_("Later documents and events are left out."),
    )
    language = forms.ChoiceField(
        label=_("Language"),
        required=False,
        choices=[("", _("The goal’s")), ("en", "English"), ("zh", "中文")],
    )
    hold_plan = forms.BooleanField(required=False)

    def brief_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in (*_PARTS, "language")]

    def has_brief(self) -> bool:
        return any(field.value() for field in self.brief_fields())

    def clean(self) -> dict[str, Any] | None:
        for name in _PARTS:
            with noting_refusals(self, name):
                read_brief(**{name: self.cleaned_data.get(name, "")})
        return super().clean()

    def brief_arguments(self) -> dict[str, Any]:
        """For `create_task`."""
        return {
            "brief": read_brief(**{name: self.cleaned_data[name] for name in _PARTS}),
            "language": read_language(self.cleaned_data["language"]),
            "hold_plan": self.cleaned_data["hold_plan"],
        }
