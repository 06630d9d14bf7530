"""Keep open pages current: render each distinct view once a change, and send it to all who watch it.

A notification wakes a view at once. Each second the hub also looks by itself, for changes that were not
announced and for watchers who have lost their access. No watcher has a database connection or a channel.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import Protocol
from uuid import UUID

from channels import DEFAULT_CHANNEL_LAYER
from channels.db import database_sync_to_async
from channels.layers import channel_layers
from django.db.models import Sum
from django.http import Http404
from django.utils import translation

from flownex import live
from flownex.web.live.passes import Pass, still_valid
from graphs.models import HelpRequest, TaskGraph, TaskNode
from graphs.states import NodeStatus
from graphs.workers.roster import live_workers
from knowledge.models import Collection
from tenants.models import Tenant
from tenants.scope import tenant_scope

LOOK_SECONDS = 1
REST_SECONDS = 0.05  # at least this long between two renderings of one view, which coalesces a burst
_REJOIN_SECONDS = 60  # a Redis that restarts forgets its groups

logger = logging.getLogger(__name__)

Subject = tuple[UUID, UUID | None]  # a tenant and one of its tasks or collections, or None for all its tasks
Stamp = tuple[int, Hashable]  # a count of events, and what else the subject's pages depend on
UNKNOWN: Stamp = (-1, None)


@dataclass(frozen=True)
class View:
    """Views that compare equal must render alike."""

    subject: Subject
    key: Hashable
    render: Callable[[], str] = field(compare=False)
    # The ids of the members who may see it now. A view that one member has alone checks in `render`.
    viewers: Callable[[], set[int]] | None = field(default=None, compare=False)
    # A cheaper rendering of a list, which serves until a look finds that its tasks may be other ones.
    touch_up: Callable[[], str] | None = field(default=None, compare=False)
    language: str = "en"


class Watcher(Protocol):
    admitted: Pass

    async def show(self, html: str) -> None: ...

    async def dismiss(self) -> None: ...


class _Room:
    def __init__(self, view: View, list_turn: asyncio.Lock) -> None:
        self.view = view
        # Each member's task list is rendered apart. They take turns, so a task's page waits for one at most.
        self._turn = list_turn if view.subject[1] is None else nullcontext()
        self.watchers: set[Watcher] = set()
        self.html = ""
        self.stamp: Stamp = UNKNOWN  # its subject's, at the last rendering
        self.reshaped = True  # so a touch-up will not do
        self.stale = asyncio.Event()
        self.job = asyncio.create_task(self._serve())

    async def _serve(self) -> None:
        clock = asyncio.get_running_loop().time
        while await self.stale.wait():
            began = clock()
            async with self._turn:
                self.stale.clear()
                try:
                    await self._refresh()
                except Exception:
                    logger.exception("A live page was not updated.")
                    self.stamp = UNKNOWN
            # A costly view rests longer, so that it leaves the workers most of the processor.
            await asyncio.sleep(min(max(REST_SECONDS, clock() - began), LOOK_SECONDS))

    async def _refresh(self) -> None:
        try:
            html, viewers = await database_sync_to_async(self._render)()
        except Http404:
            for watcher in list(self.watchers):
                await watcher.dismiss()
            return
        changed, self.html = html != self.html, html
        for watcher in list(self.watchers):
            if viewers is not None and watcher.admitted.member_id not in viewers:
                await watcher.dismiss()
            elif changed:
                await watcher.show(html)

    def _render(self) -> tuple[str, set[int] | None]:
        if self.view.touch_up and self.html and not self.reshaped:
            with tenant_scope(self.view.subject[0]), translation.override(self.view.language):
                return self.view.touch_up(), None
        self.reshaped = False
        # Taken first: a change that the rendering misses is then noticed at the next look.
        self.stamp = _stamps({self.view.subject}).get(self.view.subject, UNKNOWN)
        with tenant_scope(self.view.subject[0]), translation.override(self.view.language):
            return self.view.render(), self.view.viewers() if self.view.viewers else None


class Hub:
    """It runs only while somebody watches."""

    def __init__(self) -> None:
        self._rooms: dict[View, _Room] = {}
        self._jobs: list[asyncio.Task[None]] = []
        self._list_turn = asyncio.Lock()

    async def join(self, view: View, watcher: Watcher) -> None:
        if not self._rooms:
            live.listen_on(asyncio.get_running_loop())
            self._list_turn = asyncio.Lock()  # a lock belongs to one loop
            self._jobs = [asyncio.create_task(self._listen()), asyncio.create_task(self._keep_looking())]
        if view not in self._rooms:
            self._rooms[view] = _Room(view, self._list_turn)
            self._rooms[view].stale.set()
        room = self._rooms[view]
        room.watchers.add(watcher)
        if room.html:
            await watcher.show(room.html)

    def leave(self, view: View, watcher: Watcher) -> None:
        room = self._rooms[view]
        room.watchers.remove(watcher)
        if not room.watchers:
            self._rooms.pop(view).job.cancel()
        if not self._rooms:
            live.listen_on(None)
            for job in self._jobs:
                job.cancel()

    async def _listen(self) -> None:
        layer = channel_layers[DEFAULT_CHANNEL_LAYER]
        channel = await layer.new_channel()
        try:
            while True:
                try:
                    await layer.group_add(live.GROUP, channel)
                    async with asyncio.timeout(_REJOIN_SECONDS):
                        while message := await layer.receive(channel):
                            self._wake(UUID(message["tenant"]), UUID(message["task"]))
                except TimeoutError:
                    continue
                except Exception as error:
                    logger.debug("Changes are not being announced: %s", error)
                    await asyncio.sleep(LOOK_SECONDS)
        finally:
            with suppress(Exception):
                await layer.group_discard(live.GROUP, channel)

    def _wake(self, tenant_id: UUID, task_id: UUID) -> None:
        # They are rendered in the order of waking: the task's own pages first, the most watched in front.
        for subject in ((tenant_id, task_id), (tenant_id, None)):
            rooms = [room for view, room in self._rooms.items() if view.subject == subject]
            for room in sorted(rooms, key=lambda room: -len(room.watchers)):
                room.stale.set()

    async def _keep_looking(self) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            try:
                await self._look()
            except Exception as error:
                logger.warning("Live pages cannot reach the database: %s", error)

    async def _look(self) -> None:
        rooms = list(self._rooms.values())
        watchers = [watcher for room in rooms for watcher in room.watchers]
        valid = await database_sync_to_async(still_valid)({watcher.admitted for watcher in watchers})
        for watcher in watchers:
            if watcher.admitted not in valid:
                await watcher.dismiss()
        stamps = await database_sync_to_async(_stamps)({room.view.subject for room in rooms})
        for room in rooms:
            if room.stamp != (stamp := stamps.get(room.view.subject, UNKNOWN)):
                room.reshaped |= room.stamp[1] != stamp[1]
                room.stamp = stamp
                room.stale.set()


def _stamps(subjects: set[Subject]) -> dict[Subject, Stamp]:
    """A value that changes when a subject's pages may have.

    Workers come and go with no event, and a task's banner says when none fits.
    """
    offers = frozenset(
        (tuple(worker.roles), worker.oldest_protocol, worker.newest_protocol) for worker in live_workers()
    )
    counts = _event_counts(subjects)
    return {
        subject: (count, offers if subject[1] else _shape(subject[0])) for subject, count in counts.items()
    }


def _shape(tenant_id: UUID) -> Hashable:
    """It changes with whatever decides which tasks a list holds: sharing, new tasks, and what waits."""
    with tenant_scope(tenant_id):
        return (
            Tenant.objects.values_list("event_count", flat=True).get(pk=tenant_id),
            TaskGraph.objects.count(),
            frozenset(HelpRequest.objects.filter(closed_at=None).values_list("pk", flat=True)),
            frozenset(
                TaskNode.objects.filter(status=NodeStatus.AWAITING_REVIEW).values_list("task", flat=True)
            ),
        )


def _event_counts(subjects: set[Subject]) -> dict[Subject, int]:
    """A number that rises when a subject changes. At most four queries a tenant, however many pages are open.

    The tenant's own events count toward each, because they record who may open what.
    """
    watched = defaultdict(set)
    for tenant_id, subject_id in subjects:
        watched[tenant_id].add(subject_id)
    counts: dict[Subject, int] = {}
    for tenant_id, shared in Tenant.objects.filter(pk__in=watched).values_list("pk", "event_count"):
        ids = watched[tenant_id]
        with tenant_scope(tenant_id):
            own: dict[UUID | None, int] = dict(
                TaskGraph.objects.filter(pk__in=ids - {None}).values_list("pk", "event_count")
            )
            own.update(Collection.objects.filter(pk__in=ids - {None, *own}).values_list("pk", "revision"))
            if None in ids:
                own[None] = TaskGraph.objects.aggregate(sum=Sum("event_count", default=0))["sum"]
        counts |= {(tenant_id, subject_id): shared + count for subject_id, count in own.items()}
    return counts


hub = Hub()
