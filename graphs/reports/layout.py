"""A stored report as the plain structure that every format is rendered from, with its citations numbered."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import groupby
from uuid import UUID

from django.db.models import F, Q

from graphs.localising.places import place_in
from graphs.localising.sentences import text_in
from graphs.models import Appraisal, Citation, Report, Section, Sentence, Source, TaskGraph, Verdict
from graphs.reports.blocks import Marker
from graphs.reports.charts import Chart, charts_of
from graphs.reports.phrases import PHRASES, Phrases
from graphs.reports.vouching import vouched_sentences
from knowledge.models import DocumentVersion


@dataclass(frozen=True)
class Statement:
    text: str
    markers: tuple[Marker, ...]
    judgement: bool
    flag: str = ""
    note: str = ""


@dataclass(frozen=True)
class Paragraph:
    statements: tuple[Statement, ...]
    bullet: bool
    chart: Chart | None = None  # drawn after it


@dataclass(frozen=True)
class Part:
    """A section. With no paragraphs, the sources do not say."""

    title: str
    paragraphs: tuple[Paragraph, ...]
    kind: str = Section.Kind.BODY


@dataclass(frozen=True)
class Reference:
    number: int
    document: str
    locator: str
    computed: bool
    citation_id: UUID  # the first one of this place
    dateline: str = ""  # the document's date and standing


@dataclass(frozen=True)
class Gap:
    """A skipped sub-task or an unread document."""

    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Layout:
    title: str
    language: str
    extractive: bool
    sections: tuple[Part, ...]
    references: tuple[Reference, ...]
    missing: tuple[Gap, ...]
    unread: tuple[Gap, ...]
    uncited: tuple[str, ...]
    appraisal: Appraisal | None = None
    governed: bool = False  # by a template or a policy; then the checklist is part of the report itself
    notices: tuple[str, ...] = ()  # under the title, in every format

    @property
    def phrases(self) -> Phrases:
        return PHRASES[self.language]


@dataclass(frozen=True)
class _Ground:
    citation_id: UUID
    place: tuple[UUID, str]  # a document version and a locator
    document: str
    computed: bool


def lay_out(report: Report) -> Layout:
    sentences = list(
        Sentence.objects.filter(section__report=report).order_by("section__position", "position")
    )
    grounds = _grounds_by_sentence(report)
    references = _number([ground for sentence in sentences for ground in grounds[sentence.pk]])
    tied = Sentence.objects.filter(section__report=report, claims__isnull=False)
    with_claims = set(tied.values_list("pk", flat=True))

    language = report.task.language
    phrases = PHRASES[language]
    charts, remarks = charts_of(report), _remarks(report, phrases)

    paragraphs: dict[UUID, list[Paragraph]] = defaultdict(list)
    for (section_id, _, bullet), run in groupby(sentences, lambda s: (s.section_id, s.paragraph, s.bullet)):
        own = list(run)
        statements = (
            Statement(
                s.text,
                _markers(s, grounds[s.pk], references),
                not (s.pk in with_claims or s.flag),
                s.flag,
                _note(s, remarks[s.pk], language),
            )
            for s in own
        )
        chart = next((charts[s.pk] for s in own if s.pk in charts), None)
        paragraphs[section_id].append(Paragraph(tuple(statements), bullet and not chart, chart))

    sources = Source.objects.filter(task_id=report.task_id).select_related("version__document")
    sources = sources.filter(since__lte=report.version).order_by("version__document__name")
    versions = [(source.version, source.use) for source in sources]
    datelines = {version.pk: version.document.dateline(language) for version, _use in versions}
    cited = {version_id for version_id, _locator in references}
    return Layout(
        title=report.title,
        language=language,
        extractive=report.task.engine == TaskGraph.Engine.EXTRACTIVE,
        sections=tuple(
            Part(part.title, tuple(paragraphs[part.pk]), part.kind) for part in report.sections.all()
        ),
        references=tuple(
            replace(each, locator=place_in(language, locator), dateline=datelines.get(version, ""))
            for (version, locator), each in references.items()
        ),
        missing=tuple(Gap(gap["title"], gap["reason"]) for gap in report.missing),
        unread=tuple(
            Gap(version.document.name, version.problem)
            for version, use in versions
            if version.status == DocumentVersion.Status.UNREAD and use != Source.Use.REPLACED
        ),
        appraisal=Appraisal.objects.filter(report=report).first(),
        governed=any(use in (Source.Use.TEMPLATE, Source.Use.POLICY) for _version, use in versions),
        uncited=tuple(
            version.document.name
            for version, use in versions
            if use == Source.Use.SOURCE
            and version.status == DocumentVersion.Status.READY
            and version.pk not in cited
        ),
    )


def _remarks(report: Report, phrases: Phrases) -> dict[UUID, list[str]]:
    """What has become of each sentence's claims. A version's words never change, but these may."""
    remarks = defaultdict(list)
    for sentence_id in vouched_sentences(report):
        remarks[sentence_id].append(phrases.vouched)
    overturned = Q(claim__verdict=Verdict.REJECTED, sentence__section__kind=Section.Kind.BODY)
    links = Sentence.claims.through.objects.filter(
        Q(claim__stale=True) | overturned, sentence__section__report=report
    )
    for sentence_id, verdict in links.values_list("sentence", "claim__verdict"):
        remarks[sentence_id].append(phrases.overturned if verdict == Verdict.REJECTED else phrases.stale)
    return remarks


def _note(sentence: Sentence, remarks: list[str], language: str) -> str:
    phrases, note = PHRASES[language], text_in(language, sentence.note)
    if sentence.edit:
        remarks = [*remarks, phrases.edits[sentence.edit].format(sentence.editor)]
    parts = dict.fromkeys(filter(None, (note.rstrip(".。"), *remarks)))
    return phrases.comma.join(parts) if remarks else note


def _grounds_by_sentence(report: Report) -> dict[UUID, list[_Ground]]:
    rows = (
        Citation.objects.filter(claim__sentences__section__report=report)
        .annotate(sentence=F("claim__sentences"))
        .order_by("claim__node__position", "claim__position", "position")
        .values_list("sentence", "pk", "version_id", "locator", "version__document__name", "query")
    )
    grounds = defaultdict(list)
    for sentence_id, citation_id, version_id, locator, document, query in rows:
        grounds[sentence_id].append(_Ground(citation_id, (version_id, locator), document, bool(query)))
    return grounds


def _number(grounds: list[_Ground]) -> dict[tuple[UUID, str], Reference]:
    """One reference for each place, in the order of first mention."""
    quoted = {ground.place for ground in grounds if not ground.computed}
    references: dict[tuple[UUID, str], Reference] = {}
    for ground in grounds:
        if (place := ground.place) not in references:
            number = len(references) + 1
            references[place] = Reference(
                number, ground.document, place[1], place not in quoted, ground.citation_id
            )
    return references


def _markers(
    sentence: Sentence, grounds: list[_Ground], references: dict[tuple[UUID, str], Reference]
) -> tuple[Marker, ...]:
    citations: dict[int, UUID] = {}
    for ground in grounds:
        citations.setdefault(references[ground.place].number, ground.citation_id)
    return tuple(Marker(number, citations[number], sentence.pk) for number in sorted(citations))
