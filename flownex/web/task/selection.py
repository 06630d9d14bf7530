"""What the address of a task's page selects: a tab, a version, a file, a node or a citation."""

from dataclasses import dataclass
from uuid import UUID

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from flownex.web.addresses import Address, valid_values
from graphs.models import Verdict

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


def read_selection(query: QueryDict) -> Selection:
    return Selection(**valid_values(_TaskForm(query)))
