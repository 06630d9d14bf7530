"""Which work a person must approve, and whether they have. An approval is of a content, not of an attempt."""

from collections.abc import Iterable
from typing import Literal

from django.utils.translation import gettext as _

from agents.skills import FINAL_CHECK
from graphs.access import REVIEWING_ROLES
from graphs.digests import digest_of
from graphs.models import Approval, Claim, Report, Section, Sentence, TaskGraph, TaskNode
from graphs.preferences import review_rules
from knowledge.access import who_may_open
from tenants.models import Member
from tenants.refusal import Refusal

Standing = Literal["approved", "draft", "unreviewed"]
Role = TaskNode.Role


def must_wait(task: TaskGraph, node: TaskNode) -> bool:
    """Whether nothing may read the node's output until a person has approved it.

    The report is different: it waits as a whole, once every node is done.
    """
    if node.role in (Role.PLANNER, Role.SYNTHESIZER):
        return False
    return node.needs_review or (task.review == TaskGraph.Review.EACH and FINAL_CHECK not in node.skills)


def writer_to_hold(task: TaskGraph) -> TaskNode | None:
    """The Synthesizer, if the newest report needs an approval that it does not have."""
    writer = _reviewed_writer(task)
    report = writer and task.latest_report()
    return writer if report and not approval_of(report) else None


def approval_of(report: Report) -> Approval | None:
    """Who approved this version, or another with the same content. None if nobody did, or it has lapsed."""
    given = Approval.objects.filter(task=report.task_id, node__role=Role.SYNTHESIZER)
    return _standing(given.filter(digest=report_digest(report)).last()) if given.exists() else None


def standing_of(report: Report) -> Standing:
    """A draft needs an approval and has none. An unreviewed report needs none."""
    if approval_of(report):
        return "approved"
    return "draft" if _reviewed_writer(report.task) else "unreviewed"


def approval_for(node: TaskNode, digest: str) -> Approval | None:
    return _standing(node.approvals.filter(digest=digest).last())


def content_digest(node: TaskNode) -> str:
    """Of what a reviewer of this node is shown."""
    if node.role == Role.SYNTHESIZER and (report := node.task.latest_report()):
        return report_digest(report)
    return output_digest(node.output_manifest)


def output_digest(manifest: Iterable[dict[str, str]]) -> str:
    """The manifest covers all that a node hands on: its claims with their grounds, its notes, its files."""
    return digest_of(sorted((file["path"], file["digest"]) for file in manifest))


def report_digest(report: Report) -> str:
    """Of its words, and of the claims and evidence behind them. No id that a redo would change is in it."""
    sections = Section.objects.filter(report=report).values_list("position", "kind", "title")
    sentences = Sentence.objects.filter(section__report=report).values_list(
        "section__position", "position", "paragraph", "bullet", "text", "flag", "note"
    )
    grounds = Claim.objects.filter(sentences__section__report=report).values_list(
        *("sentences__section__position", "sentences__position", "text", "verdict", "chart"),
        *("citations__version", "citations__locator", "citations__quote", "citations__query"),
    )
    rows = [sorted(map(digest_of, part)) for part in (sections, sentences, grounds)]
    return digest_of([report.title, report.missing, rows])


def approvers_of(task: TaskGraph) -> list[Member]:
    """Those who could approve the task's work while it waits."""
    members = Member.objects.filter(role__in=REVIEWING_ROLES, user__is_active=True)
    if task.creator_id and not review_rules().self_approval:
        members = members.exclude(user=task.creator_id)
    return list(who_may_open(members, task.collections.all()).select_related("user").order_by("user__email"))


def check_reviewable(task: TaskGraph) -> None:
    """Before work that would wait for a person starts."""
    if approvers_of(task):
        return
    if review_rules().self_approval:
        raise Refusal(_("No reviewer could open this task. Add a reviewer who may open its collections."))
    raise Refusal(
        _("No reviewer could approve this task. Add one, besides its creator, who may open its collections.")
    )


def _reviewed_writer(task: TaskGraph) -> TaskNode | None:
    writers = TaskNode.objects.filter(task=task, role=Role.SYNTHESIZER)
    return (writers.filter(needs_review=True) if task.review == TaskGraph.Review.NONE else writers).last()


def _standing(last: Approval | None) -> Approval | None:
    return last if last and last.outcome != Approval.Outcome.REJECTED else None
