"""What an inspected outcome adds to its task, inside the commit: claims, a plan, a report, an appraisal."""

from agents.failures import FailureKind, TooLittleEvidence
from agents.skills import FINAL_CHECK
from agents.skills.recall import RECALL
from agents.tools.files import SECTIONS_FILE
from agfs.spaces import Staged, stage
from graphs import recovery
from graphs.changes import Change
from graphs.claims import ledger
from graphs.claims.inspection import Inspection
from graphs.claims.recall import link_to_origins
from graphs.exports.edition import outgoing_layout
from graphs.leases import Lease
from graphs.models import Report, TaskNode
from graphs.plans import growth
from graphs.plans.arrival import receive_plan
from graphs.reports.assembly import store_report
from graphs.reports.markdown import to_markdown
from graphs.reports.scoring import store_appraisal
from graphs.reports.wording import as_draft


def deliver(change: Change, node: TaskNode, lease: Lease, inspection: Inspection) -> list[Staged] | None:
    """Returns the files that this adds to the node's own, or None if the node is not to complete."""
    work, claims, carried = inspection.work, inspection.claims, inspection.carried
    if work.review and recovery.send_back(change, work.review.rework, among=lease.upstream):
        return None  # the Reviewer depends on what it sent back, so it is redone too
    if work.review and growth.call_planner(change, node, work.review.gaps):
        return None
    if claims:
        ledger.enter_claims(
            change,
            lease.attempt,
            claims,
            upstream=lease.upstream,
            arbitrated=inspection.arbitrated,
            start=carried.start,
        )
    if claims and RECALL in node.skills:
        link_to_origins(node, claims)
    barren = claims and not (
        work.review or work.annotated or carried.findings or any(checked.verified for checked in claims)
    )
    # After one more try, claims that a judge doubted are kept for the report's list and for arbitration.
    worth_keeping = node.failures.get(FailureKind.EVIDENCE) and any(
        c.ruling.method != "exact" for c in claims
    )
    if barren and not worth_keeping:
        reasons = " ".join(dict.fromkeys(checked.ruling.reason for checked in claims[:5]))
        recovery.recover(
            change, node, TooLittleEvidence(f"None of its claims passed the verifier. {reasons}")
        )
        return None
    carried.reinstate(change, lease)
    if work.plan:
        receive_plan(change, node, work.plan)
    if work.additions and node.key == growth.GAPS:
        growth.add_children(change, node, work.additions)
    if inspection.sections is not None:
        report = store_report(
            change, inspection.sections, upstream=lease.upstream, conflicts=inspection.edit_conflicts
        )
        data = {"report": report.pk, "version": report.version}
        change.record(
            "report_written", f"Version {report.version}", node=node, agent=lease.profile.name, data=data
        )
        sections = as_draft(inspection.sections).model_dump_json(indent=1)
        return [stage(f"{node.folder}/{SECTIONS_FILE}", sections.encode()), _markdown(node, report)]
    if work.review and FINAL_CHECK in node.skills and (last := change.task.latest_report()):
        store_appraisal(last, work.review.checklist)
        change.record("report_appraised", f"Version {last.version}", node=node, agent=lease.profile.name)
        return [_markdown(node, last)]
    return []


def _markdown(node: TaskNode, report: Report) -> Staged:
    return stage(f"{node.folder}/report.md", to_markdown(outgoing_layout(report)).encode())
