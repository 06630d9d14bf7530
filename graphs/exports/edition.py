"""One version of a report as it leaves FlowNex: its layout, whether it is a draft, and its evidence."""

import calendar
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef
from django.utils import timezone

from agfs.blobs import open_blob
from graphs.exports.printable import printable
from graphs.exports.words import WORDS
from graphs.localising.places import place_in
from graphs.localising.sentences import column_in, text_in
from graphs.models import Citation, Report, Sentence, Source
from graphs.reports.blocks import Chapter, Table
from graphs.reports.charts import Chart
from graphs.reports.composition import back_matter, body
from graphs.reports.layout import Gap, Layout, lay_out
from graphs.review.approvals import approval_of, standing_of
from graphs.states import TaskStatus


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A citation of a claim that the report uses."""

    number: int  # of its reference
    claim: str
    verdict: str
    reason: str
    document: str
    locator: str
    quote: str = ""
    passage: str = ""
    query: str = ""
    result: Table | None = None


@dataclass(frozen=True, kw_only=True)
class Edition:
    report: Report
    layout: Layout
    version: int
    written: datetime
    draft: bool
    evidence: dict[UUID, Evidence]  # by citation, in the order of the references
    template: bytes = b""  # the company's Word file

    @property
    def words(self) -> dict[str, str]:
        return WORDS[self.layout.language]

    @property
    def byline(self) -> str:
        return self.words["byline"].format(version=self.version, day=_day(self.written, self.words))

    def chapters(self) -> list[Chapter]:
        """For paper, where nobody can point at a chart to read its figures."""
        main = body(self.layout)
        tables = tuple(as_table(each) for part in main for each in part.blocks if isinstance(each, Chart))
        figures = [Chapter(self.words["figures"], tables)] if tables else []
        return [*main, *back_matter(self.layout), *figures]


def as_table(chart: Chart) -> Table:
    rows = zip(chart.labels, *(series.values for series in chart.series), strict=True)
    return Table((chart.axis, *(series.name for series in chart.series)), tuple(rows), chart.caption)


def is_draft(report: Report) -> bool:
    """Where no person has to approve it, the Reviewer's last look does."""
    if (standing := standing_of(report)) != "unreviewed":
        return standing == "draft"
    later = Report.objects.filter(task_id=report.task_id, version__gt=report.version)
    if report.task.status == TaskStatus.COMPLETED:
        return later.exists() and not hasattr(report, "appraisal")
    return not hasattr(report, "appraisal")


def outgoing_layout(report: Report) -> Layout:
    """The layout with what a reader who cannot see the task's page has to be told."""
    layout, words = lay_out(report), WORDS[report.task.language]
    standing = [words["draft"]] if is_draft(report) else []
    if approval := approval_of(report):
        standing = [words["approved"].format(who=approval.email, day=_day(approval.created_at, words))]
    missing, unread = (
        tuple(Gap(gap.name, text_in(layout.language, gap.reason)) for gap in gaps)
        for gaps in (layout.missing, layout.unread)
    )
    layout = replace(layout, missing=missing, unread=unread)
    if layout.appraisal:
        layout.appraisal.checklist = printable(
            [item | {"note": text_in(layout.language, item["note"])} for item in layout.appraisal.checklist]
        )
    return printable(replace(layout, notices=(*standing, *layout.notices)))


def edition_of(report: Report) -> Edition:
    layout = outgoing_layout(report)
    return Edition(
        report=report,
        layout=layout,
        version=report.version,
        written=report.created_at,
        draft=WORDS[layout.language]["draft"] in layout.notices,
        evidence=printable(_evidence(report, layout)),
        template=_template(report),
    )


def _evidence(report: Report, layout: Layout) -> dict[UUID, Evidence]:
    used = Sentence.objects.filter(section__report=report, claims=OuterRef("claim"))
    rows = list(
        Citation.objects.filter(Exists(used), claim__task_id=report.task_id)
        .order_by("claim__node__position", "claim__position", "position")
        .values(
            *("pk", "version_id", "version__document__name", "locator", "quote", "passage__text"),
            *("query", "result", "claim__text", "claim__verdict", "claim__reason"),
        )
    )
    places = {row["pk"]: (row["version_id"], row["locator"]) for row in rows}
    numbers = {places[reference.citation_id]: reference.number for reference in layout.references}
    found = {
        row["pk"]: Evidence(
            number=numbers[places[row["pk"]]],
            claim=row["claim__text"],
            verdict=layout.phrases.labels[row["claim__verdict"]],
            reason=text_in(layout.language, row["claim__reason"]),
            document=row["version__document__name"],
            locator=place_in(layout.language, row["locator"]),
            quote=row["quote"],
            passage=row["passage__text"] or "",
            query=row["query"],
            result=Table(
                tuple(column_in(layout.language, column) for column in result["columns"]),
                tuple(map(tuple, result["rows"])),
            )
            if (result := row["result"])
            else None,
        )
        for row in rows
    }
    return dict(sorted(found.items(), key=lambda item: item[1].number))


def _template(report: Report) -> bytes:
    templates = Source.objects.filter(
        task_id=report.task_id,
        use=Source.Use.TEMPLATE,
        version__document__name__iendswith=".docx",
        version__document__purged_at=None,
        version__status="ready",
    )
    if not (digest := templates.values_list("version__digest", flat=True).last()):
        return b""
    with open_blob(digest) as stream:
        return stream.read()


def _day(moment: datetime, words: dict[str, str]) -> str:
    day = timezone.localdate(moment, settings.FLOWNEX_TIME_ZONE)
    return words["day"].format(day, month=calendar.month_name[day.month])
