"""The pages that say what a version of the report was made from, and why one sentence is in it."""

from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from flownex.web.task.selection import read_selection
from flownex.web.visits import Visit, member_page
from graphs.exports.storing import report_of
from graphs.history.provenance import provenance_of
from graphs.history.trail import trail_of
from graphs.models import Approval, Feedback, Sentence, Source, TaskNode, Verdict
from graphs.models.claims import Method
from tenants.refusal import Refusal
from tenants.signing import signing_fingerprint

_OUTCOMES = dict(Verdict.choices) | dict(Approval.Outcome.choices)


@member_page("GET", "HEAD")
def provenance(visit: Visit, task_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    try:
        made = provenance_of(report_of(task, read_selection(visit.request.GET).version))
    except Refusal:
        raise Http404 from None
    context = {
        "task": task,
        "made": made,
        "nodes": [(node, TaskNode.Role(node.role).label) for node in made.nodes],
        "knowledge": [(each, Source.Use(each.use).label) for each in made.knowledge],
        "approvals": [(word, _OUTCOMES[word.outcome]) for word in made.approvals],
        "feedback": [(each, dict(Feedback.Rating.choices).get(each.rating)) for each in made.feedback],
        "fingerprint": signing_fingerprint(),
    }
    return visit.render("report/provenance.html", context)


@member_page("GET", "HEAD")
def why(visit: Visit, task_id: UUID, sentence_id: UUID) -> HttpResponse:
    task = visit.task(task_id)
    trail = trail_of(get_object_or_404(Sentence.objects, section__report__task=task, pk=sentence_id))
    titles = dict(task.nodes.values_list("key", "title"))
    links = [
        (
            link,
            Verdict(link.verdict).label,
            Method(link.method).label,
            [titles.get(key, key) for key in link.handoff.to] if link.handoff else [],
            [(each, each.quote and each.passage.partition(each.quote)) for each in link.grounds],
        )
        for link in trail.links
    ]
    method = trail.method and Method(trail.method).label
    return visit.render("report/why.html", {"task": task, "trail": trail, "method": method, "links": links})
