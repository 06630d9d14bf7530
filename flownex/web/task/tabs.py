"""What the Report, Graph, Claims and Events tabs show, each in a fixed number of queries."""

from django.core.paginator import Paginator
from django.db.models import Prefetch, QuerySet
from django.utils.safestring import mark_safe

from flownex.web.task.drawing import draw
from flownex.web.task.selection import Selection
from graphs.exports.formats import FORMATS
from graphs.models import Citation, Claim, FeishuApp, Section, Source, TaskEdge, TaskGraph, TaskNode, Verdict
from graphs.repair.staleness import stale_claims
from graphs.repair.updates import newer_versions
from graphs.reports.html import to_html
from graphs.reports.layout import lay_out
from graphs.review.approvals import approval_of, standing_of

PAGE_SIZE = 50
SET_APART = 5  # claims of each doubtful verdict that stand under the report; the Claims tab has the rest


def current_claims(task: TaskGraph) -> QuerySet[Claim]:
    citations = Citation.objects.select_related("version__document").defer("result")
    claims = Claim.objects.filter(task=task, current=True).order_by("node__position", "position")
    return claims.select_related("node").prefetch_related(Prefetch("citations", citations))


def report_tab(task: TaskGraph, at: Selection) -> dict[str, object]:
    report = task.latest_report()
    if report is None:
        return {}
    newest = report.version
    report = (at.version and task.reports.filter(version=at.version).first()) or report
    outdated = len(newer_versions(task))
    layout = lay_out(report)
    body = to_html(
        layout, lambda marker: at.inspect(citation=marker.citation_id, sentence=marker.sentence_id)
    )
    parts = layout.appraisal.parts if layout.appraisal else []
    left_out = current_claims(task).exclude(sentences__section__report=report)
    left_out = left_out if report.version == newest else left_out.none()
    return {
        "report": report,
        "newest": newest,
        "versions": range(newest, 0, -1),
        "outdated": outdated,
        "stale": outdated and stale_claims(task).count(),
        "editable": not any(part.kind == Section.Kind.CHECKED_DRAFT for part in layout.sections),
        "approval": approval_of(report),
        "standing": standing_of(report),
        "layout": layout,
        "formats": [(name, form) for name, form in FORMATS.items() if form.needs_report],
        "feishu": FeishuApp.objects.exists(),
        "body": mark_safe(body),  # sanitised by to_html
        "score_parts": [(part, layout.phrases.labels[part["name"]]) for part in parts],
        "weak": list(left_out.filter(verdict=Verdict.WEAK)[:SET_APART]),
        "rejected": list(left_out.filter(verdict=Verdict.REJECTED)[:SET_APART]),
    }


def graph_tab(task: TaskGraph, at: Selection) -> dict[str, object]:
    nodes = TaskNode.objects.filter(task=task).only("key", "role", "title", "status")
    edges = TaskEdge.objects.filter(task=task).values_list("source__key", "target__key")
    sources = Source.objects.filter(task=task).select_related("version__document")
    return {
        "drawing": draw(list(nodes), list(edges)),
        "page": Paginator(sources.order_by("version__document__name", "pk"), PAGE_SIZE).get_page(at.page),
    }


def claims_tab(task: TaskGraph, at: Selection) -> dict[str, object]:
    claims = current_claims(task).filter(verdict=at.verdict) if at.verdict else current_claims(task)
    return {"page": Paginator(claims, PAGE_SIZE).get_page(at.page)}


def events_tab(task: TaskGraph, at: Selection) -> dict[str, object]:
    # Events are numbered without gaps, so a page is found with no count and no offset.
    page = Paginator(range(task.event_count, 0, -1), PAGE_SIZE).get_page(at.page)
    events = task.events().filter(seq__in=list(page)).reverse()
    nodes = TaskNode.objects.filter(task=task).only("key", "title").in_bulk()
    return {"page": page, "events": [(event, event.node_id and nodes.get(event.node_id)) for event in events]}
