"""Rejected and unjudged claims wait here for a person, who may also overturn any other verdict."""

from dataclasses import dataclass

from django.db.models import Count, F, Q, QuerySet
from django.utils.translation import gettext as _

from agents.desk import FINDINGS
from agents.tools.files import CLAIMS_FILE
from agfs import spaces
from graphs import ledger
from graphs.access import visible_tasks
from graphs.changes import Change, changing
from graphs.models import Claim, Decision, TaskNode, Verdict
from graphs.models.claims import CONTESTED, Method
from graphs.outputs import manifest_of
from graphs.repair import invalidate
from graphs.scheduler import release
from graphs.states import NodeStatus, TaskStatus
from knowledge.storable import storable
from tenants.models import Member, Role
from tenants.refusal import Refusal

REASON_LENGTH = 2_000


@dataclass(frozen=True)
class Record:
    """How one kind of check has fared with people."""

    method: Method
    verdicts: int
    reviewed: int
    overturned: int


def can_decide(member: Member) -> bool:
    return member.role in (Role.REVIEWER, Role.ADMIN)


def waiting_claims(member: Member) -> QuerySet[Claim]:
    waiting = Claim.objects.filter(CONTESTED, decisions=None).exclude(method=Method.PERSON)
    mine = waiting.filter(task__in=visible_tasks(member)).exclude(task__status=TaskStatus.CANCELLED)
    return (
        mine.order_by("task__created_at", "node__position", "position") if can_decide(member) else mine.none()
    )


def decide_claim(*, claim: Claim, member: Member, approve: bool, reason: str = "") -> Claim:
    """If the verdict changes, all that the claim's node feeds is redone, up to a new report."""
    reason = storable(reason).strip()
    if not can_decide(member):
        raise Refusal(_("Only a reviewer or an admin can decide a claim."))
    if len(reason) > REASON_LENGTH:
        raise Refusal(_("A reason has at most 2,000 characters."))
    with changing(claim.task_id) as change:
        claim = Claim.objects.select_related("node").get(pk=claim.pk)
        _check_open(change, claim, approve=approve)
        verdict = Verdict.VERIFIED if approve else Verdict.REJECTED
        before = {"method_before": claim.method, "verdict_before": claim.verdict}
        Decision.objects.create(claim=claim, person=member.user, verdict=verdict, reason=reason, **before)
        data = {"claim": claim.pk, "verdict": verdict, **before}
        change.record(
            "claim_decided", f"{claim.ref} is {verdict}", node=claim.node, agent=member.user.email, data=data
        )
        if verdict != claim.verdict:
            ruling = {"verdict": verdict, "method": Method.PERSON, "confidence": float(approve)}
            # Parallel nodes may have made the same claim, and a rejection is of the statement.
            twins = Claim.objects.filter(task=claim.task_id, current=True, text=claim.text)
            overturned = twins.filter(pk=claim.pk) if approve else twins
            nodes = list(TaskNode.objects.filter(pk__in=overturned.values("node")))
            overturned.update(reason=reason or "A reviewer decided so.", **ruling)
            for node in nodes:
                node.refresh_from_db()  # it may follow from an earlier one
                if node.status == NodeStatus.COMPLETED:
                    _pass_on(change, node, agent=member.user.email)
            claim.refresh_from_db()
    return claim


def obstacle_to_approval(claim: Claim) -> str:
    citations = claim.citations.all()
    if not citations or citations.filter(version__document__purged_at__isnull=False).exists():
        return _("This claim has no true citation, so it cannot enter a report.")
    if claim.premises.exclude(verdict=Verdict.VERIFIED).exists():
        return _("A claim can be no stronger than its premises. Decide those first.")
    return ""


def track_records() -> list[Record]:
    given = dict(Claim.objects.values_list("method").annotate(Count("pk")))
    by_people = Decision.objects.filter(model="").values_list("method_before")
    reviews = by_people.annotate(Count("pk"), changed=Count("pk", filter=~Q(verdict=F("verdict_before"))))
    counts = {method: (reviewed, changed) for method, reviewed, changed in reviews}
    # An overturned claim now names the person as its method.
    records = (
        Record(method, given.get(method, 0) + counts.get(method, (0, 0))[1], *counts.get(method, (0, 0)))
        for method in Method
        if method != Method.PERSON
    )
    return [record for record in records if record.verdicts]


def _check_open(change: Change, claim: Claim, *, approve: bool) -> None:
    if earlier := claim.decisions.filter(model="").select_related("person").first():
        who = earlier.person.email if earlier.person else _("Someone")
        raise Refusal(_("%(who)s has already decided this claim.") % {"who": who})
    if not claim.current:
        raise Refusal(_("This claim's node has been redone since, so there is nothing to decide."))
    if change.task.status == TaskStatus.CANCELLED:
        raise Refusal(_("The task is cancelled. Resume it first."))
    if approve and (obstacle := obstacle_to_approval(claim)):
        raise Refusal(obstacle)


def _pass_on(change: Change, node: TaskNode, *, agent: str) -> None:
    assert node.checkpoint
    findings = tuple(ledger.findings_of([node], task=change.task).values())
    file = spaces.stage(f"{node.folder}/{CLAIMS_FILE}", FINDINGS.dump_json(findings, indent=1))
    revision = spaces.commit(base=node.checkpoint, author=node.key, files=[file])
    manifest = [
        manifest_of([file])[0] if entry["path"] == file.path else entry for entry in node.output_manifest
    ]
    TaskNode.objects.filter(pk=node.pk).update(output_manifest=manifest)
    change.record("claims_revised", node.title, node=node, agent=agent, data={"revision": revision})
    for successor in TaskNode.objects.filter(incoming__source=node):
        successor.refresh_from_db()  # it may follow from an earlier one too
        invalidate(change, successor, agent=agent)
    release(change)
    change.reopen(agent=agent)
