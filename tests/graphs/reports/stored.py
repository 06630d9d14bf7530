"""Store a task, its claims and its report row by row, as a run would leave them. Needs a tenant in scope."""

from agfs.spaces import create_space
from graphs.models import (
    Attempt,
    Citation,
    Claim,
    Conversation,
    Report,
    Section,
    Sentence,
    Source,
    TaskEdge,
    TaskGraph,
    TaskNode,
)
from knowledge.documents import create_collection
from knowledge.models import Document, DocumentVersion, Passage
from tenants.models import Member


def store_task(**fields):
    root = create_space()
    defaults = {"goal": "Analyse the port.", "language": "en", "engine": "extractive", "status": "completed"}
    defaults["creator"] = next((member.user for member in Member.objects.order_by("pk")), None)
    return TaskGraph.objects.create(
        conversation=Conversation.objects.create(),
        space_id=root.space_id,
        root_checkpoint=root,
        planned=True,
        **defaults | fields,
    )


def store_node(task, key, *, after=(), **fields):
    defaults = {"role": "researcher", "title": key.title(), "status": "completed", "critical": False}
    defaults["checkpoint"] = task.root_checkpoint
    node = TaskNode.objects.create(task=task, key=key, position=task.nodes.count(), **defaults | fields)
    for source in after:
        TaskEdge.objects.create(task=task, source=source, target=node, kind="optional")
    return node


def store_source(task, name, *, problem=""):
    document = Document.objects.create(collection=create_collection(name="Files"), name=name)
    status = "unread" if problem else "ready"
    version = DocumentVersion.objects.create(
        document=document, number=1, size=1, status=status, problem=problem
    )
    Source.objects.create(task=task, version=version)
    return version


def store_claim(
    node, text, version, locator="page 1", *, verdict="verified", reason="It stands there.", **figure
):
    """It quotes `text` from a passage, or with `query` and `result` it is a computed figure."""
    attempt, _new = Attempt.objects.get_or_create(
        node=node, fence=0, defaults={"protocol_version": 1, "profile": node.role, "ending": "committed"}
    )
    position = node.claims.count()
    claim = Claim.objects.create(
        task=node.task,
        node=node,
        attempt=attempt,
        position=position,
        ref=f"{node.key}.{position}",
        text=text,
        kind="computed" if figure else "quoted",
        verdict=verdict,
        reason=reason,
        method="recomputed" if figure else "sentence",
        confidence=1,
    )
    grounds = figure or {"quote": text, "passage": _passage(version, locator, f"Before. {text} After.")}
    Citation.objects.create(claim=claim, position=0, version=version, locator=locator, **grounds)
    return claim


def store_report(task, sections, *, title="The port", missing=()):
    """`sections` maps a title to paragraphs. Each lists claims and plain texts; a tuple is a bullet."""
    report = Report.objects.create(task=task, version=1, title=title, missing=list(missing))
    for place, (heading, paragraphs) in enumerate(sections.items()):
        section = Section.objects.create(report=report, position=place, title=heading)
        items = [(number, run, item) for number, run in enumerate(paragraphs) for item in run]
        for position, (number, run, item) in enumerate(items):
            sentence = Sentence.objects.create(
                section=section,
                position=position,
                paragraph=number,
                bullet=isinstance(run, tuple),
                text=getattr(item, "text", item),
            )
            sentence.claims.set([item] if isinstance(item, Claim) else [])
    return report


def _passage(version, locator, text):
    position = Passage.including_unready.filter(version=version).count()
    return Passage.objects.create(version=version, position=position, kind="text", locator=locator, text=text)
