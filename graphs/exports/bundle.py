"""One version of a report with all that it rests on, and its task's event chain, as a signed zip."""

from importlib.metadata import version

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic_core import to_json

from audit import log
from audit.bundle import write_bundle
from graphs.exports import markdown, webpage
from graphs.exports.edition import Edition
from graphs.history.provenance import claims_behind, provenance_of
from graphs.models import Citation, Claim, Report, Sentence
from knowledge.models import Passage
from tenants.refusal import Refusal
from tenants.signing import signing_key


def render(edition: Edition) -> bytes:
    report = edition.report
    task = report.task
    try:
        log.verify(task, tenant_id=task.tenant_id, task_id=task.pk)
    except log.BrokenChain as problem:
        raise Refusal(
            _("The task’s log is broken, so it cannot be signed. %(where)s") % {"where": problem}
        ) from None
    events = task.events().filter(seq__lte=task.event_count)
    claims = claims_behind(report)
    citations = list(Citation.objects.filter(claim__in=[claim.pk for claim in claims]))
    passages = Passage.objects.filter(pk__in={each.passage_id for each in citations}).order_by(
        "version", "position"
    )
    provenance = provenance_of(report)
    tables = {
        "report.json": _sentences(report),
        "claims.json": _claims(claims, citations),
        "passages.json": list(passages.values("id", "version", "locator", "heading", "text")),
        "queries.json": [
            {"citation": each.pk, "version": each.version_id, "query": each.query, "result": each.result}
            for each in citations
            if each.query
        ],
        "approvals.json": provenance.approvals,
        "provenance.json": provenance.model_dump(exclude={"approvals"}),
    }
    files = {"report.md": markdown.render(edition), "report.html": webpage.render(edition)}
    about = {"release": version("flownex"), "created_at": timezone.now(), "task": task.pk}
    return write_bundle(
        about={**about, "version": report.version, "draft": edition.draft},
        files=files | {name: to_json(rows, indent=1) for name, rows in tables.items()},
        events=list(events.values_list("body", flat=True)),
        key=signing_key(),
    )


def _sentences(report: Report) -> dict[str, object]:
    sections = {each.pk: {"title": each.title, "kind": each.kind} for each in report.sections.all()}
    own: dict[object, list[object]] = {pk: [] for pk in sections}
    for line in Sentence.objects.filter(section__report=report).prefetch_related("claims"):
        fields = {name: getattr(line, name) for name in ("id", "text", "flag", "method", "edit", "editor")}
        own[line.section_id].append(fields | {"claims": [claim.pk for claim in line.claims.all()]})
    parts = [{**section, "sentences": own[pk]} for pk, section in sections.items()]
    return {"title": report.title, "goal": report.task.goal, "sections": parts}


def _claims(claims: list[Claim], citations: list[Citation]) -> list[dict[str, object]]:
    grounds: dict[object, list[object]] = {claim.pk: [] for claim in claims}
    for each in citations:
        place = {"version": each.version_id, "locator": each.locator, "passage": each.passage_id}
        grounds[each.claim_id].append({"id": each.pk, **place, "quote": each.quote or None})
    return [
        {name: getattr(claim, name) for name in ("id", "ref", "text", "kind", "verdict", "method", "reason")}
        | {
            "node": claim.node_id,
            "premises": [p.pk for p in claim.premises.all()],
            "citations": grounds[claim.pk],
        }
        for claim in claims
    ]
