"""What a page's address selects. A value that makes no sense is ignored, as if it were not there."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from graphs.models import Verdict
from graphs.states import TASK_ACTIVE, TaskStatus

TABS = {
    "report": _("Report"),
    "research": _("Research"),
    "graph": _("Graph"),
    "timeline": _("Timeline"),
    "claims": _("Claims"),
    "files": _("Files"),
    "events": _("Events"),
    "replay": _("Replay"),
}
STATES = {
    "active": (_("In progress"), TASK_ACTIVE),
    "attention": (_("Needs attention"), {TaskStatus.PAUSED, TaskStatus.FAILED}),
    "completed": (_("Completed"), {TaskStatus.COMPLETED}),
    "cancelled": (_("Cancelled"), {TaskStatus.CANCELLED}),
}


@dataclass(frozen=True)
class Address:
    def link(self, **changes: object) -> str:
        """A relative address with some values changed. Empty ones are left out."""
        return "?" + urlencode({name: value for name, value in (vars(self) | changes).items() if value})


@dataclass(frozen=True)
class ListFilter(Address):
    q: str = ""
    state: str = ""
    page: int | None = None


@dataclass(frozen=True)
class Selection(Address):
    tab: str = ""
    reading: int | None = None
    version: int | None = None  # of the report
    event: int | None = None  # that the replay stands at
    verdict: str = ""
    page: int | None = None
    checkpoint: UUID | None = None
    path: str = ""
    revision: int | None = None
    diff: int | None = None
    node: str = ""
    citation: UUID | None = None
    sentence: UUID | None = None

    def inspect(self, **subject: object) -> str:
        """The same view with something else in the inspector, or with the inspector closed."""
        return self.link(**{"node": None, "citation": None, "sentence": None, **subject})


class _ListForm(forms.Form):
    q = forms.CharField()
    state = forms.ChoiceField(choices=[(name, name) for name in STATES])
    page = forms.IntegerField(min_value=1)


class _TaskForm(forms.Form):
    tab = forms.ChoiceField(choices=TABS)
    version = forms.IntegerField(min_value=1, max_value=1_000_000)
    reading = forms.IntegerField(min_value=1, max_value=1)
    event = forms.IntegerField(min_value=1)
    verdict = forms.ChoiceField(choices=Verdict.choices)
    page = forms.IntegerField(min_value=1)
    checkpoint = forms.UUIDField()
    path = forms.CharField(strip=False)
    revision = forms.IntegerField(min_value=1, max_value=2**31 - 1)
    diff = forms.IntegerField(min_value=1, max_value=1)
    node = forms.CharField()
    citation = forms.UUIDField()
    sentence = forms.UUIDField()


def read_filter(query: QueryDict) -> ListFilter:
    return ListFilter(**_valid_values(_ListForm(query)))


def read_selection(query: QueryDict) -> Selection:
    return Selection(**_valid_values(_TaskForm(query)))


def _valid_values(form: forms.Form) -> dict[str, Any]:
    form.full_clean()
    return form.cleaned_data
