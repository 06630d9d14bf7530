"""For `benchmarks.pages`: a tenant with 20 members, one task that really ran, and many stored copies."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models import Model
from django.test import Client
from django.test.utils import CaptureQueriesContext

from audit.models import Event
from graphs.changes import changing
from graphs.models import Claim, TaskGraph, TaskNode
from tenants.members import add_member, ensure_tenant
from tenants.models import Member
from tenants.scope import tenant_scope
from tests.graphs.reports.stored import store_claim, store_node, store_source, store_task

ROLES = ["analyst"] * 16 + ["reviewer"] * 3 + ["admin"]
NODES, EVENTS = 10, 100  # of each copy, with one claim a node


@dataclass(frozen=True)
class Person:
    member: Member
    client: Client

    @property
    def headers(self) -> dict[str, str]:
        session, token = self.client.cookies[settings.SESSION_COOKIE_NAME].value, "x" * 32
        cookie = f"{settings.SESSION_COOKIE_NAME}={session}; {settings.CSRF_COOKIE_NAME}={token}"
        return {"Cookie": cookie, "X-CSRFToken": token}


class BusyTenant:
    url = "/t/busy/"

    def __init__(self) -> None:
        self.tenant, self.people = ensure_tenant(code="busy"), []
        for number, role in enumerate(ROLES):
            member = add_member(tenant=self.tenant, email=f"{role}{number}@example.com", role=role)
            self.people.append(Person(member, Client(SERVER_NAME="localhost")))
            self.people[-1].client.force_login(member.user)
        self.analyst, self.admin = self.people[0], self.people[-1]

    def sample_is_done(self) -> bool:
        with tenant_scope(self.tenant.pk):
            self.task = TaskGraph.objects.get()
            self.task_url = f"{self.url}tasks/{self.task.pk}/"
            if self.task.ended and self.task.status != "completed":
                raise RuntimeError(f"The sample stopped: {self.task.problem}")
            return bool(TaskGraph.objects.filter(status="completed").update(audience="tenant"))

    def pages(self) -> dict[str, tuple[Person, str]]:
        with tenant_scope(self.tenant.pk):
            node = self.task.nodes.filter(role="researcher")[0].key
        tabs = ("report", "graph", "claims", "files", "events")
        return {
            "list": (self.analyst, self.url),
            "list_as_admin": (self.admin, self.url),
            "list_search": (self.admin, f"{self.url}?q=business"),
            "list_last_page": (self.admin, f"{self.url}?page=9999"),
            **{f"task_{tab}": (self.analyst, f"{self.task_url}?tab={tab}") for tab in tabs},
            "task_node": (self.admin, f"{self.task_url}?tab=graph&node={node}"),
            **{name: (self.admin, f"{self.url}{name}/") for name in ("inbox", "agents", "health")},
        }

    def count_queries(self) -> dict[str, int]:
        counts = {}
        for name, (person, path) in self.pages().items():
            with CaptureQueriesContext(connection) as queries:
                person.client.get(path)
            counts[name] = len(queries)
        return counts

    def fill(self, count: int) -> dict[str, int]:
        """Half of the copies are private, and the members made them in turn. Their events have no text."""
        with tenant_scope(self.tenant.pk):
            original = self._original()
            TaskGraph.objects.bulk_create(
                TaskGraph(
                    conversation=original.conversation,
                    space_id=original.space_id,
                    root_checkpoint=original.root_checkpoint,
                    creator=self.people[number % len(self.people)].member.user,
                    audience="tenant" if number < count / 2 else "private",
                    goal=f"Review the risks of customer {number}, and compare this year with the last.",
                    playbook="copy",
                    status="completed",
                    event_count=EVENTS,
                    created_at=self.task.created_at - timedelta(hours=1 + number),
                )
                for number in range(count)
            )
            new_id = "gen_random_uuid()" if settings.FLOWNEX_CLUSTER else "lower(hex(randomblob(16)))"
            _copy(TaskNode, original.pk, id=new_id)
            _copy(Claim, original.pk, id=new_id)
            _copy(Event, original.pk, body="'{}'", hash="''")
            if settings.FLOWNEX_CLUSTER:
                with connection.cursor() as cursor:
                    cursor.execute("ANALYZE")  # as autovacuum would have done by now
            return {"tasks": TaskGraph.objects.count(), "events": Event.objects.count()}

    def prepare_changes(self, count: int) -> list[tuple[str, str]]:
        """Each is the address that skips a failed node, and the progress that every page then shows."""
        with tenant_scope(self.tenant.pk):
            done = self.task.nodes.count()
            # One more stays failed, so that the task never ends.
            nodes = [store_node(self.task, f"extra{number}", status="failed") for number in range(count + 1)]
            TaskGraph.objects.filter(pk=self.task.pk).update(status="failed")
        self._skipped = [node.pk for node in nodes[:count]]
        return [
            (f"{self.task_url}nodes/{node_id}/skip/", f"<span>{done + number}/{done + count + 1}</span>")
            for number, node_id in enumerate(self._skipped, start=1)
        ]

    def change_times(self) -> list[float]:
        events = Event.objects.filter(task_id=self.task.pk, node_id__in=self._skipped).order_by("seq")
        return [event.time.timestamp() for event in events]

    def _original(self) -> TaskGraph:
        task = store_task(created_at=self.task.created_at - timedelta(minutes=1))
        source = store_source(task, "notes.md")
        for number in range(NODES):
            store_claim(store_node(task, f"n{number}"), "The cranes will be replaced by winter.", source)
        with changing(task.pk) as change:
            for _event in range(EVENTS):
                change.record("tool_call", "search")
        return task


def _copy(model: type[Model], original: UUID, **expressions: str) -> None:
    """Give each copy the original's rows, within the database: the ORM would take minutes."""
    quote, fields = connection.ops.quote_name, model._meta.concrete_fields
    columns = [field.column for field in fields if not field.primary_key or field.column in expressions]
    expressions["task_id"] = "task.id"
    values = [expressions.get(column, f"old.{quote(column)}") for column in columns]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({', '.join(map(quote, columns))}) "
            f"SELECT {', '.join(values)} FROM {TaskGraph._meta.db_table} task "
            f"CROSS JOIN {model._meta.db_table} old WHERE task.playbook = 'copy' AND old.task_id = %s",
            [TaskGraph._meta.pk.get_db_prep_value(original, connection)],
        )
