"""The door to every page of a tenant: who is asking, for which tenant, and which tasks they may see.

The tenant is named in the address, never in the session, so tabs of two tenants can be open at once.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from flownex.web.accounts.sessions import is_operator, session_memberships
from graphs.access import visible_tasks
from graphs.inbox.items import count_items
from graphs.models import TaskGraph
from tenants.models import Member, Role, User
from tenants.scope import tenant_scope


@dataclass(frozen=True)
class Visit:
    request: HttpRequest
    member: Member
    memberships: list[Member]

    @property
    def posted(self) -> QueryDict | None:
        """What a form is bound to: None unless this is a POST."""
        return self.request.POST if self.request.method == "POST" else None

    @property
    def operator(self) -> bool:
        """Whether the instance's administrator is visiting."""
        return is_operator(self.member.user, self.request.session)

    def task(self, task_id: UUID) -> TaskGraph:
        return get_object_or_404(visible_tasks(self.member), pk=task_id)

    def url(self, name: str, *args: object) -> str:
        return reverse(name, args=[self.member.tenant.code, *args])

    def url_after_action(self, task_id: UUID, query: str = "") -> str:
        """The task's page, or the Inbox: a reviewer sees a private task only while it waits for a person."""
        seen = visible_tasks(self.member).filter(pk=task_id).exists()
        return self.url("task", task_id) + query if seen else self.url("inbox")

    def render(self, template: str, context: Mapping[str, object], status: int = 200) -> HttpResponse:
        shell = {
            "member": self.member,
            "memberships": self.memberships,
            "is_operator": self.operator,
            "tenant": self.member.tenant.code,
            "section": self.request.path_info.split("/")[3] or "tasks",  # what follows /t/TENANT/
            "inbox_count": count_items(self.member),
        }
        return render(self.request, template, {**shell, **context}, status=status)


def member_page(*methods: str) -> Callable[[Callable[..., HttpResponse]], Callable[..., HttpResponse]]:
    """Give a view a `Visit` in place of the request, and run it with the tenant in scope."""

    def decorate(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        @never_cache
        @login_required
        @require_http_methods(methods)
        @wraps(view)
        def page(request: HttpRequest, tenant: str, **arguments: Any) -> HttpResponse:
            members = session_memberships(cast(User, request.user), request.session)
            member, members = member_of(tenant, members), _not_suspended(members)
            if member.tenant.suspended_at:
                context = {"name": member.tenant.name, "elsewhere": bool(members)}
                return render(request, "account/suspended.html", context, status=403)
            with tenant_scope(member.tenant_id):
                return view(Visit(request, member, members), **arguments)

        return page

    return decorate


def admin_page(*methods: str) -> Callable[[Callable[..., HttpResponse]], Callable[..., HttpResponse]]:
    """A `member_page` that only the tenant's admins may open."""

    def decorate(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        @member_page(*methods)
        @wraps(view)
        def page(visit: Visit, **arguments: Any) -> HttpResponse:
            if visit.member.role != Role.ADMIN:
                raise PermissionDenied
            return view(visit, **arguments)

        return page

    return decorate


def member_of(code: str, members: list[Member]) -> Member:
    for member in members:
        if member.tenant.code == code:
            return member
    raise Http404


@never_cache
@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    members = session_memberships(user, request.session)
    if not _not_suspended(members) and is_operator(user, request.session):
        return redirect("tenants")
    if members:
        return redirect("tasks", (_not_suspended(members) or members)[0].tenant.code)
    return render(request, "account/no_tenant.html", status=403)


def _not_suspended(members: list[Member]) -> list[Member]:
    return [member for member in members if not member.tenant.suspended_at]
