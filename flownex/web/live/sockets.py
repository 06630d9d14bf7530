"""One read-only socket a page. It sends the page's live part whole, on connecting and after each change."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from channels.auth import AuthMiddlewareStack
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import URLRouter
from channels.security.websocket import AllowedHostsOriginValidator, WebsocketDenier
from django.http import Http404, QueryDict
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import path, re_path

from flownex.web.accounts.sessions import identity_of, session_memberships
from flownex.web.addresses import read_filter
from flownex.web.language import socket_language
from flownex.web.library.collections import collection_context, read_shelf
from flownex.web.library.documents import document_context
from flownex.web.live.hub import View, hub
from flownex.web.live.passes import Pass
from flownex.web.task.page import task_context
from flownex.web.task.selection import read_selection
from flownex.web.tasks.task_list import LiveList
from flownex.web.visits import member_of
from graphs.access import viewers_of, visible_documents, visible_tasks
from graphs.models import TaskGraph
from knowledge.access import open_collections
from tenants.models import Member, User
from tenants.scope import tenant_scope

_TRY_AGAIN = 4000  # the page reconnects, and so is let in afresh or not at all


class PageSocket(AsyncWebsocketConsumer):
    channel_layer_alias = "none"  # the hub listens for everyone
    admitted: Pass
    view: View | None = None

    async def __call__(self, *args: Any, **kwargs: Any) -> None:
        try:
            await super().__call__(*args, **kwargs)
        finally:
            if self.view:
                hub.leave(self.view, self)

    async def connect(self) -> None:
        try:
            view = await database_sync_to_async(self._admit)(**self.scope["url_route"]["kwargs"])
        except Http404:
            await self.close()
            return
        await self.accept()
        self.view = view
        await hub.join(view, self)

    async def show(self, html: str) -> None:
        # A socket that is just closing raises the server's own error, which must not reach other watchers.
        with suppress(Exception):
            await self.send(text_data=html)

    async def dismiss(self) -> None:
        await self.close(_TRY_AGAIN)

    def _admit(self, tenant: str, view: Callable[..., View], **subject: UUID) -> View:
        user, session = self.scope["user"], self.scope["session"]
        if not (isinstance(user, User) and session.session_key and _same_origin(dict(self.scope["headers"]))):
            raise Http404
        member = member_of(tenant, session_memberships(user, session))
        if member.tenant.suspended_at:
            raise Http404
        self.admitted = Pass(session.session_key, member.pk, member.role, user.password, identity_of(session))
        query = QueryDict(self.scope["query_string"])
        with tenant_scope(member.tenant_id):
            return replace(view(member, query, **subject), language=socket_language(query))


def _same_origin(headers: dict[bytes, bytes]) -> bool:
    """Cookies ignore ports, so a site on another port of this host must not count as ours."""
    return urlsplit(headers.get(b"origin", b"").decode("latin-1")).netloc.encode("latin-1") == headers.get(
        b"host"
    )


def _list_view(member: Member, query: QueryDict) -> View:
    chosen = read_filter(query)
    tasks = LiveList(member, chosen)
    return View(
        subject=(member.tenant_id, None),
        key=(member.pk, member.role, chosen),
        render=tasks.render,
        touch_up=None if chosen.q or chosen.state else tasks.touch_up,
    )


def _task_view(member: Member, query: QueryDict, task_id: UUID) -> View:
    """A task's page is the same for all who may see it, so they share one rendering."""
    at = read_selection(query)
    get_object_or_404(visible_tasks(member), pk=task_id)

    def render() -> str:
        task = get_object_or_404(TaskGraph.objects, pk=task_id)
        return render_to_string("task/live.html", task_context(member.tenant.code, task, at))

    return View(
        subject=(member.tenant_id, task_id),
        key=at,
        render=render,
        viewers=lambda: set(viewers_of(task_id).values_list("pk", flat=True)),
    )


def _collection_view(member: Member, query: QueryDict, collection_id: UUID) -> View:
    at = read_shelf(query)
    get_object_or_404(open_collections(member), pk=collection_id)

    def render() -> str:
        return render_to_string("library/collection_live.html", collection_context(member, collection_id, at))

    return View(subject=(member.tenant_id, collection_id), key=(member.pk, member.role, at), render=render)


def _document_view(member: Member, query: QueryDict, document_id: UUID) -> View:
    at = read_shelf(query)
    document = get_object_or_404(visible_documents(member), pk=document_id)
    return View(
        subject=(member.tenant_id, document.collection_id),
        key=(member.pk, member.role, at, document_id),
        render=lambda: render_to_string(
            "library/document_live.html", document_context(member, document_id, at)
        ),
    )


# Django's path() is typed for views, though Channels routes consumers with it.
_page: Any = PageSocket.as_asgi()
_refuse: Any = WebsocketDenier.as_asgi()
routes: list[Any] = [
    path("t/<slug:tenant>/live/", _page, {"view": _list_view}),
    path("t/<slug:tenant>/tasks/<uuid:task_id>/live/", _page, {"view": _task_view}),
    path("t/<slug:tenant>/library/<uuid:collection_id>/live/", _page, {"view": _collection_view}),
    path("t/<slug:tenant>/library/documents/<uuid:document_id>/live/", _page, {"view": _document_view}),
]
_elsewhere: Any = re_path("", _refuse)
sockets = AllowedHostsOriginValidator(AuthMiddlewareStack(URLRouter([*routes, _elsewhere])))
