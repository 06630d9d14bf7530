"""The newer versions of a task's documents, and how the task changes over to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import OuterRef, Subquery

from agents.protocol import Brief
from graphs.models import Source, TaskGraph, TaskNode
from graphs.plans.procedures import deal_obligations_again
from knowledge.models import DocumentVersion

READ = (Source.Use.SOURCE, Source.Use.POLICY)


@dataclass(frozen=True)
class Update:
    version: DocumentVersion
    replaces: Source | None  # None for a document that the task has not had


def newer_versions(task: TaskGraph, uses: Sequence[str] = READ) -> list[Update]:
    """For each of the task's sources that has one, the newest version that could be read."""
    newest = DocumentVersion.objects.filter(
        document=OuterRef("version__document"),
        document__purged_at=None,
        number__gt=OuterRef("version__number"),
        status=DocumentVersion.Status.READY,
    ).order_by("-number")
    sources = task.sources.filter(use__in=uses).annotate(newest=Subquery(newest.values("pk")[:1]))
    outdated = {vars(source)["newest"]: source for source in sources.exclude(newest=None).order_by("pk")}
    versions = DocumentVersion.objects.select_related("document").in_bulk(outdated)
    return [Update(versions[pk], source) for pk, source in outdated.items()]


def within_date(task: TaskGraph, updates: Iterable[Update]) -> list[Update]:
    as_of = Brief.model_validate(task.brief).as_of
    return [u for u in updates if not (as_of and u.version.document.date and u.version.document.date > as_of)]


def needed_to_redo(task: TaskGraph, nodes: Iterable[TaskNode]) -> list[Update]:
    """No new claim on a replaced version passes the gate. The writer makes none, so it needs no update."""
    if all(node.role == TaskNode.Role.SYNTHESIZER for node in nodes):
        return []
    return within_date(task, newer_versions(task, [Source.Use.SOURCE]))


def change_over(task: TaskGraph, updates: Sequence[Update]) -> None:
    since = task.reports.count() + 1
    for update in updates:
        use = update.replaces.use if update.replaces else Source.Use.SOURCE
        Source.objects.create(task=task, version=update.version, use=use, since=since)
    replaced = {update.replaces: update.version for update in updates if update.replaces}
    Source.objects.filter(pk__in=[source.pk for source in replaced]).update(use=Source.Use.REPLACED)
    if any(source.use == Source.Use.POLICY for source in replaced):
        deal_obligations_again(task)
    successors = {str(source.version_id): str(version.pk) for source, version in replaced.items()}
    for node in task.nodes.exclude(role=TaskNode.Role.PLANNER):
        if node.knowledge_access:
            access = [successors.get(version, version) for version in node.knowledge_access]
            TaskNode.objects.filter(pk=node.pk).update(knowledge_access=access)
