"""All that waits for the key's member, and who is expected to settle it."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from flownex.api.auth import ApiRequest
from flownex.api.paging import Page, Paging
from graphs.inbox.assignees import assign_items, reviewers
from graphs.inbox.items import Cause, Item, Kind, Wanted, items_for
from graphs.models import TaskNode
from graphs.review.choices import MOST_CHOICES, can_decide
from knowledge.access import NotAllowed
from knowledge.storable import storable
from tenants.refusal import Refusal

router = Router(tags=["review"])


class Filter(Paging):
    kind: Kind | None = None
    cause: Cause | None = None
    source: str | None = Field(None, description="A document's name.")
    task: UUID | None = None
    assigned: Literal["me", "nobody"] | None = None
    q: str | None = None


class ItemJson(Schema):
    id: UUID = Field(description="Of the node (for a report, the Synthesizer), the claim or the request.")
    kind: Kind
    cause: Cause
    why: str
    title: str
    task: UUID
    node: UUID | None
    source: str = Field(description="The document that it cites most.")
    since: datetime
    effect: float = Field(description="The share of the report that it bears on, from 0 to 1.")
    blocks_report: bool
    blocks: list[UUID] = Field(description="The nodes that wait for it.")
    assignee: str | None


class Assignment(Schema):
    items: list[UUID] = Field(min_length=1, max_length=MOST_CHOICES)
    to: str | None = Field(description="A reviewer's or an admin's address. Null frees the items.")


@router.get("/inbox", response=Page[ItemJson])
def list_inbox(request: ApiRequest, asked: Query[Filter]) -> Page[ItemJson]:
    """Alerts first, then what blocks a report, then claims; each by its effect, then by its age."""
    wanted = Wanted(**asked.model_dump(exclude_none=True, exclude=set(Paging.model_fields)))
    items = [item for item in items_for(request.auth) if wanted.admits(item, request.auth)]
    return asked.page(items, _json)


@router.post("/inbox/assignments", response=Page[ItemJson])
def assign_inbox_items(request: ApiRequest, body: Assignment) -> Page[ItemJson]:
    """Returns the items. Any other reviewer can still decide them."""
    if not can_decide(request.auth):
        raise NotAllowed("Only a reviewer or an admin can assign items.")
    to = (
        None if body.to is None else reviewers().filter(user__email=storable(body.to).strip().lower()).first()
    )
    if body.to is not None and not to:
        raise Refusal("No reviewer or admin has that address.")
    items = [item for item in items_for(request.auth) if item.id in body.items]
    if len(items) < len(set(body.items)):
        raise HttpError(409, "Not all of these are in your Inbox, so none was assigned.")
    assign_items(items=items, to=to, member=request.auth)
    assigned = [_json(item) for item in items_for(request.auth) if item.id in body.items]
    return Page(items=assigned, count=len(assigned))


def _json(item: Item) -> ItemJson:
    return ItemJson(
        id=item.id,
        kind=item.kind,
        cause=item.cause,
        why=str(item.cause.label),
        title=item.title,
        task=item.task.pk,
        node=item.id if isinstance(item.subject, TaskNode) else item.subject.node_id,
        source=item.source,
        since=item.since,
        effect=round(item.effect, 3),
        blocks_report=item.blocks_report,
        blocks=[node.pk for node in item.blocked],
        assignee=item.assignee.user.email if item.assignee else None,
    )
