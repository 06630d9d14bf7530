"""The Inbox. A kind of item is one template, `inbox/kinds/KIND.html`, which extends `inbox/item.html`."""

from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Paginator
from django.http import HttpResponse

from agents.models import Profile
from flownex.web.amounts import CapsForm, Meter, task_meters
from flownex.web.selection import Address, read_filter
from flownex.web.visits import Visit, member_page
from graphs import control
from graphs.budgets import limits_of
from graphs.inbox import open_requests
from graphs.models import HelpRequest, TaskNode

PAGE_SIZE = 20


@dataclass(frozen=True)
class Item:
    """What a kind's template has to work with. Nothing here costs a query."""

    request: HelpRequest
    blocked: list[TaskNode]
    all_profiles: list[Profile]

    @property
    def templates(self) -> list[str]:
        # The kinds of a node's failure are all settled alike.
        return [f"inbox/kinds/{self.request.kind}.html", "inbox/kinds/failure.html"]

    @property
    def can_skip(self) -> bool:
        return self.request.node is not None and control.can_skip(self.request.task, self.request.node)

    @property
    def profiles(self) -> list[Profile]:
        node = self.request.node
        return [profile for profile in self.all_profiles if node and profile.role == node.role]

    @property
    def meters(self) -> list[Meter]:
        return task_meters(self.request.task)

    @cached_property
    def caps_form(self) -> CapsForm:
        return CapsForm(caps=limits_of(self.request.task), auto_id=f"%s-{self.request.pk}")


@member_page("GET", "HEAD")
def inbox(visit: Visit) -> HttpResponse:
    requests = open_requests(visit.member).select_related("task__creator", "node")
    page = Paginator(requests, PAGE_SIZE).get_page(read_filter(visit.request.GET).page)
    blocked, profiles = control.blocked_by(page), list(Profile.objects.order_by("-priority", "pk"))
    items = [Item(request, blocked[request.pk], profiles) for request in page]
    return visit.render("inbox/page.html", {"items": items, "page": page, "at": Address()})
