"""The Inbox. A kind of call for help is a template, `inbox/kinds/KIND.html`, on `inbox/help.html`."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import groupby

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse, QueryDict
from django.utils.translation import gettext_lazy as _

from agents.models import Profile
from flownex.web.addresses import Address, valid_values
from flownex.web.amounts import CapsForm, Meter, task_meters
from flownex.web.visits import Visit, member_page
from graphs import control
from graphs.inbox.assignees import reviewers
from graphs.inbox.items import Cause, Item, Kind, Wanted, count_items, items_for
from graphs.limits.budgets import limits_of
from graphs.models import HelpRequest, TaskNode
from graphs.review.choices import can_decide

PAGE_SIZE = 20
GROUPINGS = {"cause": _("By cause"), "source": _("By source"), "task": _("By task")}
HOLDERS = {"me": _("Assigned to me"), "nobody": _("Unassigned")}

# For each grouping: the filter's value for an item, and the group's name.
_GROUPS: dict[str, Callable[[Item], tuple[Hashable, object]]] = {
    "": lambda item: ("", ""),
    "cause": lambda item: (item.cause.value, item.cause.label),
    "source": lambda item: (item.source, item.source or _("No single source")),
    "task": lambda item: (item.task.pk, item.task.title or item.task.goal),
}


@dataclass(frozen=True, kw_only=True)
class InboxView(Wanted, Address):
    group: str = ""
    page: int | None = None

    @property
    def query(self) -> str:
        """Decision pages carry it, so that "next" stays within the filter."""
        return self.link(page=None).removesuffix("?")

    @property
    def kept(self) -> list[tuple[str, object]]:
        """What a new search leaves as it is."""
        return [(name, value) for name, value in vars(self).items() if value and name not in ("q", "page")]

    @property
    def filtered(self) -> bool:
        return any(getattr(self, field.name) for field in fields(Wanted))


class _ViewForm(forms.Form):
    kind = forms.ChoiceField(choices=Kind.choices)
    cause = forms.ChoiceField(choices=Cause.choices)
    source = forms.CharField(strip=False)
    task = forms.UUIDField()
    assigned = forms.ChoiceField(choices=HOLDERS)
    q = forms.CharField()
    group = forms.ChoiceField(choices=GROUPINGS)
    page = forms.IntegerField(min_value=1)


@dataclass(frozen=True)
class Card:
    """What an item's template has to work with. Nothing here costs a query."""

    entry: Item
    url: str  # of its Decision page
    all_profiles: list[Profile]

    @property
    def templates(self) -> list[str]:
        if not isinstance(self.entry.subject, HelpRequest):
            return [f"inbox/{self.entry.kind}.html"]
        # The kinds of a node's failure are all settled alike.
        return [f"inbox/kinds/{self.request.kind}.html", "inbox/kinds/failure.html"]

    @property
    def request(self) -> HelpRequest:
        assert isinstance(self.entry.subject, HelpRequest)
        return self.entry.subject

    @property
    def node(self) -> TaskNode | None:
        subject = self.entry.subject
        if isinstance(subject, HelpRequest):
            return subject.node
        return subject if isinstance(subject, TaskNode) else None

    @property
    def blocked(self) -> tuple[TaskNode, ...]:
        return self.entry.blocked

    @property
    def can_skip(self) -> bool:
        return self.node is not None and control.can_skip(self.entry.task, self.node)

    @property
    def profiles(self) -> list[Profile]:
        return [profile for profile in self.all_profiles if self.node and profile.role == self.node.role]

    @property
    def meters(self) -> list[Meter]:
        return task_meters(self.entry.task)

    @cached_property
    def caps_form(self) -> CapsForm:
        return CapsForm(caps=limits_of(self.entry.task), auto_id=f"%s-{self.entry.id}")


def read_view(query: QueryDict) -> InboxView:
    return InboxView(**valid_values(_ViewForm(query)))


def arranged(items: list[Item], at: InboxView) -> list[Item]:
    """A group stands where its most important item would."""
    key = _GROUPS[at.group]
    places: dict[Hashable, int] = {}
    for item in items:
        places.setdefault(key(item)[0], len(places))
    return sorted(items, key=lambda item: places[key(item)[0]])


def decision_url(visit: Visit, item: Item, at: InboxView) -> str:
    return visit.url("claim" if item.kind == Kind.CLAIM else "decision", item.task.pk, item.id) + at.query


@member_page("GET", "HEAD")
def inbox(visit: Visit) -> HttpResponse:
    at, member = read_view(visit.request.GET), visit.member
    everything = items_for(member)
    of_any_kind = [item for item in everything if replace(at, kind="").admits(item, member)]
    items = arranged([item for item in of_any_kind if at.admits(item, member)], at)
    page, key = Paginator(items, PAGE_SIZE).get_page(at.page), _GROUPS[at.group]
    profiles = list(Profile.objects.order_by("-priority", "pk"))
    sizes, kinds = Counter(key(item)[0] for item in items), Counter(item.kind for item in of_any_kind)
    groups = [
        {
            "name": name,
            "size": sizes[value],
            "only": value and at.link(**{at.group: value, "page": None}),
            "cards": [Card(item, decision_url(visit, item, at), profiles) for item in run],
        }
        for (value, name), run in groupby(page, key)
    ]
    context = {
        "at": at,
        "inbox_count": len(everything),  # of this very list, so that the page can tell when it is out of date
        "page": page,
        "groups": groups,
        "kinds": [(kind.value, kind.label, kinds[kind]) for kind in Kind if kinds[kind] or kind == at.kind],
        "total": len(of_any_kind),
        "groupings": GROUPINGS.items(),
        "holders": HOLDERS.items(),
        "cause": at.cause and Cause(at.cause).label,
        "reviewers": list(reviewers()) if can_decide(member) else [],
    }
    return visit.render("inbox/page.html", context)


@member_page("GET", "HEAD")
def count(visit: Visit) -> HttpResponse:
    return JsonResponse({"count": count_items(visit.member)})
