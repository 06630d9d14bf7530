"""Approve a node's output, or reject it with a reason. On the Synthesizer, that is of the report."""

from django.utils.translation import gettext as _

from graphs.changes import Change
from graphs.models import Approval, TaskNode
from graphs.review.approvals import approval_for, content_digest
from graphs.review.choices import Choice
from graphs.scheduler import release
from graphs.states import NodeStatus
from tenants.models import User
from tenants.refusal import Refusal

Outcome = Approval.Outcome


def node_stamp(node: TaskNode) -> str:
    """It changes with the node's content, and with each decision on it."""
    return f"{content_digest(node)}.{node.approvals.count()}"


def can_reject(node: TaskNode) -> bool:
    finished = node.status in (NodeStatus.AWAITING_REVIEW, NodeStatus.COMPLETED)
    return finished and node.role != TaskNode.Role.PLANNER


def check_node(node: TaskNode, choice: Choice) -> None:
    digest, words = content_digest(node), list(node.approvals.all())
    seen_digest, _dot, seen_words = choice.seen.partition(".")
    if choice.decision == "edit":
        raise Refusal(_("A node is edited through its claims. Edit those, and then approve it."))
    if choice.seen and words and seen_words != str(len(words)):
        raise Refusal(_already(words[-1]))
    if node.status != NodeStatus.AWAITING_REVIEW:
        _check_unheld(node, choice, words, digest)
    if choice.seen and seen_digest != digest:
        raise Refusal(_("It has changed since you opened it. Look at it again, and then decide."))
    if choice.decision == "reject" and not choice.reason:
        raise Refusal(_("Say why you reject it: the next attempt is given your reason."))


def note_word(change: Change, node: TaskNode, outcome: Outcome, *, person: User, reason: str = "") -> None:
    digest = content_digest(node)
    word = Approval.objects.create(
        task=change.task,
        node=node,
        digest=digest,
        outcome=outcome,
        person=person,
        email=person.email,
        reason=reason,
    )
    data = {"approval": word.pk, "digest": digest}
    change.record(f"node_{outcome}", node.title, node=node, agent=person.email, data=data)


def let_through(change: Change, node: TaskNode, *, person: User) -> None:
    """An approved node hands on its output, unless another decision has meanwhile sent it back."""
    node.refresh_from_db()
    if node.status == NodeStatus.AWAITING_REVIEW:
        change.move_node(node, NodeStatus.COMPLETED, agent=person.email)
        release(change, after=node)


def _check_unheld(node: TaskNode, choice: Choice, words: list[Approval], digest: str) -> None:
    """Finished work can still be rejected, but an approval is overruled only on purpose."""
    approved = node.status == NodeStatus.COMPLETED and approval_for(node, digest)
    if choice.decision == "reject" and can_reject(node) and (choice.overrule or not approved):
        return
    if last := approved or (words and words[-1].outcome == Outcome.REJECTED and words[-1]):
        raise Refusal(_already(last))
    if choice.decision == "approve":
        raise Refusal(_("This node is not waiting for review."))
    if node.role == TaskNode.Role.PLANNER:
        raise Refusal(_("The plan is already in use. Start a new task to plan again."))
    raise Refusal(_("Only a node that has finished can be rejected."))


def _already(word: Approval) -> str:
    if word.outcome == Outcome.REJECTED:
        return _("%(who)s has already rejected this.") % {"who": word.email}
    return _("%(who)s has already approved this.") % {"who": word.email}
