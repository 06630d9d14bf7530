"""What a Decision page compares: each statement, beside the evidence for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Prefetch, QuerySet

from flownex.web.excerpts import result_rows, with_marks
from graphs.models import Approval, Citation, Claim, Decision, Report, Sentence, TaskNode

CONTEXT = 220  # characters on each side of a quote, where a page shows many


@dataclass(frozen=True)
class Exhibit:
    citation: Citation
    pieces: list[tuple[str, bool]]  # of its passage, each with whether it is quoted

    @property
    def rows(self) -> list[list[object]]:
        return result_rows(self.citation)


@dataclass(frozen=True)
class Line:
    text: str
    claims: list[Claim]
    exhibits: list[Exhibit]
    new: bool = False  # since a person last decided
    sentence: Sentence | None = None
    editor: str = ""


def claim_line(claim: Claim) -> Line:
    [loaded] = _with_grounds(Claim.objects.filter(pk=claim.pk))
    return Line(claim.text, [loaded], _exhibits([loaded], context=None))


def node_lines(node: TaskNode, last: Approval | None) -> tuple[list[Line], list[str]]:
    """Its claims, and the words of those that it has dropped since the `last` decision."""
    claims = list(_with_grounds(node.claims.filter(current=True)))
    attempts = node.attempts.filter(ending="committed")
    judged = attempts.filter(finished_at__lte=last.created_at).last() if last else None
    redone = bool(judged and judged != attempts.last())
    earlier = (
        node.claims.filter(attempt__fence__lte=judged.fence) if judged and redone else node.claims.none()
    )
    known = set(earlier.values_list("text", flat=True))  # a repair keeps claims under their first attempt
    before = list(earlier.filter(attempt=judged).order_by("position").values_list("text", flat=True))
    edits = Decision.objects.filter(replaces__node=node)
    editors = dict(edits.values_list("claim__text", "person__email"))
    kept = {claim.text for claim in claims} | set(edits.values_list("replaces__text", flat=True))
    lines = [
        Line(c.text, [c], _exhibits([c]), redone and c.text not in known, editor=editors.get(c.text) or "")
        for c in claims
    ]
    return lines, [text for text in before if text not in kept]


def report_lines(report: Report, last: Approval | None) -> tuple[list[tuple[str, list[Line]]], list[str]]:
    """Its sections, and the sentences dropped since the `last` decision on it, or else on a claim."""
    versions = report.task.reports.order_by("version")
    on_claims = Decision.objects.filter(claim__task=report.task_id, model="").order_by("created_at")
    word = last or on_claims.last()
    judged = versions.filter(created_at__lte=word.created_at).last() if word else None
    earlier = Sentence.objects.filter(section__report=judged).order_by("section__position", "position")
    before = dict.fromkeys(earlier.values_list("text", flat=True)) if judged else {}
    claims = Prefetch("sentences__claims", _with_grounds(Claim.objects.all()))
    sections = []
    for section in report.sections.prefetch_related(claims):
        lines = []
        for sentence in section.sentences.all():
            own, new = list(sentence.claims.all()), bool(judged) and sentence.text not in before
            lines.append(Line(sentence.text, own, _exhibits(own), new, sentence))
        sections.append((section.title, lines))
    kept = {line.text for _title, lines in sections for line in lines}
    return sections, [text for text in before if text not in kept]


def _with_grounds(claims: QuerySet[Claim]) -> QuerySet[Claim]:
    citations = Citation.objects.select_related("version__document", "passage")
    ordered = claims.order_by("node__position", "position")
    return ordered.prefetch_related(Prefetch("citations", citations), "premises")


def _exhibits(claims: Iterable[Claim], context: int | None = CONTEXT) -> list[Exhibit]:
    """Quotes of one passage share an exhibit."""
    groups: dict[object, list[Citation]] = {}
    for citation in (each for claim in claims for each in claim.citations.all()):
        groups.setdefault((citation.passage_id or citation.quote, citation.query), []).append(citation)
    return [Exhibit(group[0], _marked(group, context)) for group in groups.values()]


def _marked(citations: Sequence[Citation], context: int | None) -> list[tuple[str, bool]]:
    quotes, passage = [each.quote for each in citations if each.quote], citations[0].passage
    if not (quotes and passage and all(quote in passage.text for quote in quotes)):
        return [(" ".join(dict.fromkeys(quotes)), True)] if quotes else []
    return with_marks(passage.text, quotes, context)
