"""Erase from one task all that could hold a purged source's words.

Nothing records which words an agent took from where, outside of verified claims. So those claims stay that
cite only other documents, and all else that an agent wrote or was shown goes.
"""

import json
from collections.abc import Collection as Several
from uuid import UUID

from django.db.models import Q

from agents.desk import FINDINGS
from agents.protocol import Handoff, Notes
from agents.skills import COMPLIANCE
from agents.tools.files import ANNOTATED_FILE, ASSESSMENTS_FILE, CLAIMS_FILE, HANDOFF_FILE, REVIEW_FILE
from agfs import spaces
from agfs.models import FileVersion
from graphs.changes import Change
from graphs.files.keeping import erase_results
from graphs.leases import end_attempt
from graphs.models import (
    Appraisal,
    Attempt,
    Batch,
    Citation,
    Decision,
    Feedback,
    HelpRequest,
    PendingPlan,
    SavedPlaybook,
    Sentence,
    Source,
    Step,
    TaskGraph,
    Verdict,
)
from graphs.models.claims import Method
from graphs.outside_calls import erase_calls
from graphs.states import NODE_LEASED, NodeStatus, PauseReason

MARKS = {"en": "[Removed when a source was purged.]", "zh": "［因来源文档被彻底删除，此处内容已移除。］"}
# These tie claims together by id. Their worded fields are emptied.
_ONLY_IDS = (REVIEW_FILE, ASSESSMENTS_FILE, ANNOTATED_FILE)
_WORDED = ("topic", "checklist", "rework", "gaps", "searched", "title", "text")


def erase_traces(change: Change, versions: Several[UUID]) -> set[str]:
    """Returns the blobs let go."""
    _restart_attempts(change)
    _erase_claims(change, versions)
    _erase_working_notes(change)
    _erase_plans_and_comments(change)
    return _erase_files(change.task, versions) | erase_results(change.task)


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


def _erase_plans_and_comments(change: Change) -> None:
    """As on nodes, titles stay, and what was written from the documents' headings and columns goes."""
    task, mark = change.task, MARKS[change.task.language]
    PendingPlan.objects.filter(task=task).update(request="")
    rows: list[PendingPlan | SavedPlaybook] = [*PendingPlan.objects.filter(task=task)]
    rows += SavedPlaybook.objects.filter(origin=task)
    for row in rows:
        row.content |= {
            "subtasks": [node | {"intent": node["title"], "queries": []} for node in row.content["subtasks"]],
            "outline": [heading | {"intent": ""} for heading in row.content["outline"]],
            "acceptance": [],
            "questions": [],
            "assumptions": [],
        }
        row.save(update_fields=["content"])
    change.set(brief=task.brief | {"assumptions": [], "answers": {}})
    Feedback.objects.filter(report__task=task).exclude(comment="").update(comment=mark)
