"""Delete a document: archive it, or purge its text from the Library and from every task that could read it.

Nothing records which words an agent took from where, outside of verified claims. So in such a task, those
claims stay that cite only other documents, and all else that an agent wrote or was shown goes.
"""

import json
from collections.abc import Collection as Several
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from agents.desk import FINDINGS
from agents.protocol import Handoff, Notes
from agents.skills import COMPLIANCE
from agents.tools.files import ANNOTATED_FILE, ASSESSMENTS_FILE, CLAIMS_FILE, HANDOFF_FILE, REVIEW_FILE
from agents.web.models import CachedSearch
from agfs import spaces
from agfs.models import FileVersion
from audit.log import Entry
from graphs.access import manages_document, visible_tasks
from graphs.changes import Change, changing
from graphs.files.keeping import erase_results, with_later_readers
from graphs.leases import end_attempt
from graphs.models import (
    Appraisal,
    Attempt,
    Batch,
    Citation,
    Decision,
    HelpRequest,
    Sentence,
    Source,
    Step,
    TaskGraph,
    Verdict,
)
from graphs.models.claims import Method
from graphs.outside_calls import erase_calls
from graphs.plans.purging import erase_plans_and_comments
from graphs.states import NODE_LEASED, NodeStatus, PauseReason
from knowledge import erasing
from knowledge.access import NotAllowed
from knowledge.documents import note_change
from knowledge.models import Document
from tenants.events import record
from tenants.models import Member
from tenants.refusal import Refusal

MARKS = {"en": "[Removed when a source was purged.]", "zh": "［因来源文档被彻底删除，此处内容已移除。］"}
LISTED = 50
# These tie claims together by id. Their worded fields are emptied.
_ONLY_IDS = (REVIEW_FILE, ASSESSMENTS_FILE, ANNOTATED_FILE)
_WORDED = ("topic", "checklist", "rework", "gaps", "searched", "title", "text")


@dataclass(frozen=True)
class Usage:
    """What deleting a document would touch, as one member may know it."""

    citing: list[TaskGraph]  # the newest of those that they may see
    more_citing: int  # the rest, seen or not
    not_citing: int  # tasks that only had it among their sources


def usage_of(document: Document, member: Member) -> Usage:
    citations = Citation.objects.filter(version__document=document)
    citing = TaskGraph.objects.filter(pk__in=citations.values("claim__task"))
    named = list(visible_tasks(member).filter(pk__in=citing).order_by("-created_at")[:LISTED])
    return Usage(named, citing.count() - len(named), _readers_of(document).exclude(pk__in=citing).count())


def archive_document(*, document: Document, actor: Member) -> None:
    """New tasks do not get it. Tasks that have it keep it, and their citations still open."""
    _move(document, Document.State.ARCHIVED, "document_archived", actor)


def restore_document(*, document: Document, actor: Member) -> None:
    _move(document, Document.State.ACTIVE, "document_restored", actor)


def purge_document(*, document: Document, actor: Member) -> None:
    """Each step commits and can be repeated, so purging again finishes a purge that was cut short."""
    _check(actor, document)
    with transaction.atomic():
        erasing.withdraw(document)
        record(_entry("document_purged", document, actor))
    versions = set(document.versions.values_list("pk", flat=True))
    for task_id in with_later_readers(_readers_of(document).values_list("pk", flat=True)):
        with changing(task_id) as change:
            inputs = sorted(map(str, versions))
            change.record("source_purged", document.name, agent=actor.user.email, inputs=inputs)
            _restart_attempts(change)
            _erase_claims(change, versions)
            _erase_working_notes(change)
            erase_plans_and_comments(change, MARKS[change.task.language])
            replaced = _erase_files(change.task, versions) | erase_results(change.task)
        erasing.drop_blobs(replaced)
    CachedSearch.objects.all().delete()  # its snippets may be the words of a purged page
    erasing.erase(document)


def _check(actor: Member, document: Document) -> None:
    if not manages_document(actor, document):
        raise NotAllowed(_("Only the document’s owner or an admin can delete or restore it."))


@transaction.atomic
def _move(document: Document, state: Document.State, event: str, actor: Member) -> None:
    _check(actor, document)
    if not Document.objects.filter(pk=document.pk, purged_at=None).update(state=state):
        raise Refusal(_("The document was purged."))
    note_change(document.collection_id)
    record(_entry(event, document, actor))


def _entry(event: str, document: Document, actor: Member) -> Entry:
    # Admins read the tenant's chain, and a private collection's names are not theirs to know.
    return Entry(type=event, summary="", agent=actor.user.email, inputs=[str(document.pk)])


def _readers_of(document: Document) -> QuerySet[TaskGraph]:
    return TaskGraph.objects.filter(pk__in=Source.objects.filter(version__document=document).values("task"))


def _restart_attempts(change: Change) -> None:
    """An attempt under way may hold the text in memory. Fenced off, it can store nothing more."""
    for node in change.task.nodes.filter(status__in=NODE_LEASED):
        end_attempt(change, node, Attempt.Ending.SUSPENDED)
        change.move_node(node, NodeStatus.READY)


def _erase_claims(change: Change, versions: Several[UUID]) -> None:
    """An inferred claim carries its premises' citations, so it is found with them."""
    task, mark = change.task, MARKS[change.task.language]
    citations = Citation.objects.filter(claim__task=task)
    purged = citations.filter(version__in=versions)
    resting = task.claims.filter(pk__in=purged.values("claim"))
    # These were verified before a person rejected them. Without their words they would come back in a redo.
    overturned = Decision.objects.filter(claim__task=task, verdict_before=Verdict.VERIFIED)
    barred = Q(method=Method.PERSON, text__in=set(overturned.values_list("claim__text", flat=True)))
    task.claims.filter(barred, verdict=Verdict.REJECTED).update(reason=mark)
    erased = task.claims.filter(Q(pk__in=resting) | ~(Q(verdict=Verdict.VERIFIED) | barred))
    sentences = Sentence.objects.filter(section__report__task=task)
    # The writer's own judgement could rest on any claim that it was shown.
    judgement = Q(claims=None) if resting.exists() else Q(pk__in=[])
    sentences.filter(Q(claims__in=erased) | judgement).update(text=mark, method="", reason="", note="")
    sentences.filter(flag=Sentence.Flag.TOPIC).update(text=mark)
    sentences.filter(flag=Sentence.Flag.NO_EVIDENCE).update(note=mark)
    Decision.objects.filter(claim__task=task).update(reason="")
    task.approvals.update(reason="")
    Appraisal.objects.filter(report__task=task).update(checklist=[])
    # A formula or a join puts this document's figures into the other documents' citations.
    citations.filter(claim__in=resting).update(query="", result=None)
    purged.update(passage=None, quote="", locator="")
    erased.update(text=mark, reason=mark, chart="")
    # As after a failed exact check, no later report lists them, not even as unconfirmed.
    gone = erased.filter(verdict__in=[Verdict.VERIFIED, Verdict.WEAK])
    change.note_claims(dict.fromkeys(gone.filter(current=True).values_list("pk", flat=True), Verdict.WEAK))
    gone.update(verdict=Verdict.WEAK, method=Method.EXACT, confidence=0)


def _erase_working_notes(change: Change) -> None:
    task, mark = change.task, MARKS[change.task.language]
    Step.objects.filter(node__task=task).update(summary="", result="null", reusable=False)
    Batch.objects.filter(edge__task=task).delete()
    erase_calls(task)
    task.nodes.update(intent="", feedback=[])
    # An assessment's queries are a policy's own sentences, and stay unless a policy is gone.
    policy_gone = task.sources.filter(
        use=Source.Use.POLICY, version__document__purged_at__isnull=False
    ).exists()
    (task.nodes.all() if policy_gone else task.nodes.exclude(key__startswith=f"{COMPLIANCE}+")).update(
        queries=[]
    )
    for rows in (task.nodes.all(), Attempt.objects.filter(node__task=task)):
        rows.exclude(problem="").update(problem=mark)
    HelpRequest.objects.filter(task=task, node__isnull=False).update(problem=mark)
    for report in task.reports.all():
        report.missing = [{**gap, "reason": mark} for gap in report.missing]
        report.causes = [{**cause, "subject": "", "reason": ""} for cause in report.causes]
        report.conflicts = []
        report.save(update_fields=["missing", "causes", "conflicts"])
    task.manuscripts.update(content=None)
    change.set(causes=[{**cause, "subject": "", "reason": ""} for cause in task.causes])
    change.set(outline=[{**heading, "intent": ""} for heading in task.outline], acceptance_criteria=[])
    # Other pauses are about the model, a budget or the disk, and their words are FlowNex's own.
    if task.problem and task.pause_reason in ("", PauseReason.PERSON):
        change.set(problem=mark)


def _erase_files(task: TaskGraph, versions: Several[UUID]) -> set[str]:
    """Rewrite every revision, so that no checkpoint brings the text back. Returns the blobs let go."""
    replaced, digests = set(), {}
    for file in FileVersion.objects.filter(space_id=task.space_id).exclude(digest=""):
        content = _what_stays(file, versions)
        new = spaces.Staged(file.path, "", 0, None) if content is None else spaces.stage(file.path, content)
        digests[file.path, file.digest] = new.digest
        if new.digest != file.digest:
            replaced |= {file.digest} if file.inline is None else set()
            FileVersion.objects.filter(pk=file.pk).update(digest=new.digest, size=new.size, inline=new.inline)
    for node in task.nodes.all():
        for manifest in (node.input_manifest, node.output_manifest):
            renewed = [(ref["path"], digests.get((ref["path"], ref["digest"]))) for ref in manifest]
            manifest[:] = [{"path": path, "digest": digest} for path, digest in renewed if digest]
        node.save(update_fields=["input_manifest", "output_manifest"])
    return replaced


def _what_stays(file: FileVersion, versions: Several[UUID]) -> bytes | None:
    """Later nodes read these files, so they stay, without what could come from the document."""
    name = file.path.removeprefix(f"nodes/{file.author}/")
    if name == CLAIMS_FILE:
        findings = FINDINGS.validate_json(spaces.read(file))
        kept = (one for one in findings if all(ground.version not in versions for ground in one.grounds))
        return FINDINGS.dump_json(tuple(kept), indent=1)
    if name == HANDOFF_FILE:
        handoff = Handoff.model_validate_json(spaces.read(file))
        emptied = handoff.model_copy(update={**Notes().model_dump(), "reason": ""})
        return emptied.model_dump_json(indent=1, by_alias=True).encode()
    if name in _ONLY_IDS:
        return json.dumps(_without_words(json.loads(spaces.read(file))), indent=1).encode()
    return None


def _without_words(value: object) -> object:
    if isinstance(value, dict):
        return {key: type(item)() if key in _WORDED else _without_words(item) for key, item in value.items()}
    return list(map(_without_words, value)) if isinstance(value, list) else value
