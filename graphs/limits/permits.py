"""Who has a say in a node's token: its role, the tenant, the task, a skill, the profile and the node."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from agents.models import Profile
from agents.sandbox.grants import standing_layers
from agents.sandbox.layers import Layer, only
from agents.skills.library import skill_layer
from graphs.models import TaskGraph, TaskNode
from knowledge.access import who_may_open
from knowledge.models import Collection
from tenants import sql
from tenants.models import Member


def layers_of(task: TaskGraph, node: TaskNode, profile: Profile) -> list[Layer]:
    """A new say is one more layer here. The token and the Permissions page both follow this list."""
    return [
        *standing_layers(node.role),
        *([] if task.web else [Layer(name="task", without=("web_search", "fetch"))]),
        *([skill_layer(node.skill)] if node.skill else []),
        Layer(name="profile", tools=only(profile.tools)),
        Layer(name="node", tools=only(node.tools)),
    ]


def closed_to_creator(task: TaskGraph) -> tuple[UUID, ...]:
    """The task's collections that its creator may no longer open. One who has left holds nothing back."""
    return tuple(pk for (pk,) in ask_closed(task))


def ask_closed(task: TaskGraph) -> Iterable[tuple[UUID]]:
    """In a batch, it waits to share the next round trip."""
    return _closed(task.pk, task.creator_id) if task.creator_id else ()


@sql.prepared
def _closed(task_id: UUID, user_id: UUID) -> QuerySet[Collection, tuple[UUID]]:
    creator = Member.objects.filter(user=user_id)
    opens = who_may_open(creator, Collection.objects.filter(pk=OuterRef(OuterRef("pk"))))
    return Collection.objects.filter(Exists(creator), ~Exists(opens), tasks=task_id).values_list("pk")
