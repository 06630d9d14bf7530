"""Carry out reviewers' decisions on claims and nodes. Those on one task make one repair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from agents.verifier import Ruling
from graphs.access import among
from graphs.changes import Change, changing
from graphs.models import Approval, Assignee, Claim, Decision, TaskNode
from graphs.models.claims import CONTESTED, Method
from graphs.repair import invalidation
from graphs.review.approvals import approval_for, output_digest
from graphs.review.choices import MOST_CHOICES, Choice, check_choice, tasks_to_review
from graphs.review.claim_decisions import check_claim, rule_on
from graphs.review.claim_edits import replace_claim, verify_edit
from graphs.review.node_decisions import check_node, let_through, note_word
from graphs.states import NodeStatus
from knowledge.storable import typed_line, typed_text
from tenants.models import Member, User
from tenants.refusal import Refusal


@dataclass(eq=False)
class _Case:
    choice: Choice
    ruling: Ruling | None = None  # the verifier's, on an edit
    refusal: Refusal | None = None

    @contextmanager
    def tried(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.refusal = refusal


def waiting_claims(member: Member) -> QuerySet[Claim]:
    """Those that the verifier rejected or left open, and that no person has ruled on, even before a redo."""
    ruled = Decision.objects.filter(model="", claim__node=OuterRef("node"), claim__text=OuterRef("text"))
    waiting = Claim.objects.filter(CONTESTED, ~Exists(ruled), decisions=None).exclude(method=Method.PERSON)
    mine = waiting.filter(among(tasks_to_review(member)))
    return mine.order_by("task__created_at", "node__position", "position")


def waiting_nodes(member: Member) -> QuerySet[TaskNode]:
    return TaskNode.objects.filter(among(tasks_to_review(member)), status=NodeStatus.AWAITING_REVIEW)


def decide(*, member: Member, choice: Choice) -> None:
    if refusal := decide_all(member=member, choices=[choice])[0]:
        raise refusal


def decide_all(*, member: Member, choices: Sequence[Choice]) -> list[Refusal | None]:
    """For each choice, None or why it was refused. One that is refused does not hold up the others."""
    if len(choices) > MOST_CHOICES:
        raise Refusal(_("A batch has at most %(most)s decisions.") % {"most": MOST_CHOICES})
    if len({choice.subject.pk for choice in choices}) < len(choices):
        raise Refusal(_("A batch may name each claim or node once."))
    cases = [_Case(_cleaned(choice)) for choice in choices]
    by_task = defaultdict(list)
    for case in cases:
        with case.tried():
            if case.choice.decision == "edit" and isinstance(case.choice.subject, Claim):
                claim = Claim.objects.get(pk=case.choice.subject.pk)
                check_choice(member, claim.task, case.choice)
                check_claim(claim, case.choice)
                case.ruling = verify_edit(claim, case.choice, person=member.user)
            by_task[case.choice.subject.task_id].append(case)
    for task_id, own in by_task.items():
        # Of two reviewers who decide at once, the second gets this lock late, and finds the first's decision.
        with changing(task_id) as change:
            _carry_out(change, member, own)
    return [case.refusal for case in cases]


def _cleaned(choice: Choice) -> Choice:
    return replace(choice, reason=typed_text(choice.reason), text=typed_line(choice.text))


def _carry_out(change: Change, member: Member, cases: list[_Case]) -> None:
    """All are checked against the task as it was seen, before any of them changes it."""
    claims: list[tuple[Claim, _Case]] = []
    nodes: list[tuple[TaskNode, Choice]] = []
    for case in cases:
        with case.tried():
            check_choice(member, change.task, case.choice)
            if isinstance(case.choice.subject, Claim):
                claim = Claim.objects.select_related("node").get(pk=case.choice.subject.pk)
                check_claim(claim, case.choice)
                claims.append((claim, case))
            else:
                node = TaskNode.objects.get(pk=case.choice.subject.pk)
                check_node(node, case.choice)
                nodes.append((node, case.choice))
    person = member.user
    for node, choice in nodes:
        outcome = Approval.Outcome.APPROVED if choice.decision == "approve" else Approval.Outcome.REJECTED
        note_word(change, node, outcome, person=person, reason=choice.reason)
    _revise(change, _decide_claims(change, claims, person), person)
    for node, choice in nodes:
        if choice.decision == "reject":
            invalidation.redo(change, node, reason=choice.reason, agent=person.email)
    for node, choice in nodes:
        if choice.decision == "approve":
            let_through(change, node, person=person)
    # Whoever rejected a node should see it again when it is back.
    settled = [c.choice for c in cases if not c.refusal and c.choice.decision != "reject"]
    Assignee.objects.filter(item__in=[choice.subject.pk for choice in settled]).delete()


def _decide_claims(change: Change, claims: list[tuple[Claim, _Case]], person: User) -> set[UUID]:
    """Edits first, so that a twin's rejection is of the old words alone.

    Then premises first, so that a batch can approve a claim together with those that it rests on.
    """
    changed: set[UUID] = set()
    named = {claim.pk for claim, _case in claims}
    for claim, case in sorted(claims, key=lambda p: (not p[1].ruling, p[0].node.position, p[0].position)):
        with case.tried():
            if case.ruling:
                changed |= replace_claim(change, claim, case.choice, case.ruling, person=person, named=named)
            else:
                changed |= rule_on(change, claim, case.choice, person=person)
    return changed


def _revise(change: Change, changed: set[UUID], person: User) -> None:
    """A reviewer's own change to an approved node is its review, so the node does not wait again."""
    for node in TaskNode.objects.filter(pk__in=changed):
        node.refresh_from_db()  # it may follow from an earlier one
        approved = approval_for(node, output_digest(node.output_manifest))
        invalidation.revise_claims(change, node, agent=person.email)
        if approved and approved.digest != output_digest(node.output_manifest):
            note_word(change, node, Approval.Outcome.AMENDED, person=person)
