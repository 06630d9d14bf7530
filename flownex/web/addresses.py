"""What a page's address selects. A value that makes no sense is ignored, as if it were not there."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from graphs.states import TASK_ACTIVE, TaskStatus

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


class _ListForm(forms.Form):
    q = forms.CharField()
    state = forms.ChoiceField(choices=[(name, name) for name in STATES])
    page = forms.IntegerField(min_value=1)


def read_filter(query: QueryDict) -> ListFilter:
    return ListFilter(**valid_values(_ListForm(query)))


def valid_values(form: forms.Form) -> dict[str, Any]:
    form.full_clean()
    return form.cleaned_data
