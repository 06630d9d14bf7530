"""Fit the work to the brief without rewording a source: by what is chosen, its order and its layout."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import groupby

from agents.extractive import signals
from agents.extractive.text import length
from agents.policies import word_count
from agents.protocol import Assignment, Brief, DraftParagraph, DraftSection, Finding, Heading, Plan, Work
from agents.verifier.cues import any_of
from agents.verifier.dates import Date, dates_in

SHORT_SENTENCE, SENTENCES_A_PARAGRAPH, FEW_SECTIONS = 22, 4, 2
_LEADERS = any_of(
    r"board directors? executives? management leadership ceo cfo chair\w* committee investors?",
    "董事 高管 管理层 领导 总经理 总裁 委员会 投资",
)
_MONEY = any_of(
    r"revenue sales costs? profit margin cash debt payments? overdue invoices?",
    "收入 成本 利润 现金 付款 逾期 账款",
)
# Who reads, and what such a reader looks for first.
_INTERESTS = (
    (
        any_of(r"financ\w+ cfo credit account\w+ treasur\w+ investors? lenders?", "财务 信贷 会计 投资"),
        _MONEY,
    ),
    (
        any_of(
            r"legal lawyers? counsel compliance audit\w* regulat\w+ risk", "法务 律师 合规 审计 监管 风控"
        ),
        any_of(
            r"contracts? agreements? breach\w* disputes? polic\w+ audit\w* risks?",
            "合同 协议 违 争议 制度 审计 风险",
        ),
    ),
    (
        any_of(r"engineer\w* technical developers? cto operations", "技术 工程 研发 运维 运营"),
        any_of(
            r"systems? outages? incidents? software defects? capacity deliver\w+",
            "系统 故障 事故 软件 缺陷 产能 交付",
        ),
    ),
    (
        any_of("sales marketing commercial", "销售 市场 商务"),
        any_of(r"customers? orders? pric\w+ competit\w+ renew\w+ markets?", "客户 订单 价格 竞争 续约 市场"),
    ),
)
_AHEAD = any_of(
    r"due deadline expires? ends until scheduled targets? must shall by", "到期 期限 截止 有效期 目标 将 前"
)
_SUMMARY = {"en": "Summary", "zh": "摘要"}
_YEARS_BACK = ((any_of("last_year", "去年"), 1), (any_of("this_year", "今年"), 0))


def with_summary(plan: Plan, job: Assignment) -> Plan:
    """Those who lead get the main findings first."""
    fed = [heading for heading in plan.outline if heading.subtasks]
    if (
        job.outline
        or not _LEADERS.search(job.brief.audience)
        or not FEW_SECTIONS < len(fed) == len(plan.outline)
    ):
        return plan
    return plan.model_copy(update={"outline": (Heading(title=_SUMMARY[job.language]), *plan.outline)})


def dated(job: Assignment) -> Assignment:
    """With an as-of date, "last year" and "this year" are years that can be searched for."""
    if not (as_of := job.brief.as_of):
        return job

    def plain(text: str) -> str:
        for words, back in _YEARS_BACK:
            year = as_of.year - back
            text = words.sub(lambda found, y=year: f"in {y}" if found[0].isascii() else f"{y}年", text)  # type: ignore[misc]
        return re.sub(r"\b(in|for|of|during) in (?=\d{4})", r"\1 ", text)

    queries = job.queries if job.skills else tuple(map(plain, job.queries))
    return job.model_copy(update={"goal": plain(job.goal), "intent": plain(job.intent), "queries": queries})


def last_whole_year(brief: Brief) -> int | None:
    return (brief.as_of + timedelta(days=1)).year - 1 if brief.as_of else None


def known_by(as_of: date | None, text: str) -> bool:
    """False of a sentence that tells of a later time as past. A plan or a deadline may lie ahead."""
    if not as_of or signals.FUTURE.search(text) or _AHEAD.search(text):
        return True
    # A date such as 03/04/2025 has two readings, and counts as later only if both are.
    dates = groupby((found for found in dates_in(text) if found.year), key=lambda found: found.written)
    return not any(all(_begins(one) > as_of.timetuple()[:3] for one in readings) for _, readings in dates)


def _begins(found: Date) -> tuple[int, int, int]:
    return found.year, found.month or max(3 * found.quarter - 2, 1), found.day or 1


def without_hindsight(work: Work, job: Assignment) -> Work:
    if job.skills or work.review:
        return work
    return work.model_copy(
        update={"claims": tuple(c for c in work.claims if known_by(job.brief.as_of, c.text))}
    )


def in_reading_order(findings: Sequence[Finding], brief: Brief) -> list[Finding]:
    """Within each node: what the audience looks for comes first, and for a plain tone the short sentences."""
    interests = [words for readers, words in _INTERESTS if readers.search(brief.audience)]

    def lateness(finding: Finding) -> tuple[bool, bool]:
        if finding.kind == "computed":
            return False, False  # the first of a run names its table
        wanted = any(words.search(finding.text) for words in interests)
        return bool(interests) and not wanted, brief.tone == "plain" and length(finding.text) > SHORT_SENTENCE

    return [
        finding for _, own in groupby(findings, lambda f: f.node) for finding in sorted(own, key=lateness)
    ]


def within_words(bodies: Sequence[list[Finding]], words: int | None) -> None:
    """The longest section gives up its last finding, until all fit. None is left empty, as if silent."""

    def size(body: list[Finding]) -> int:
        return sum(word_count(finding.text) for finding in body)

    while words and sum(map(size, bodies)) > words and (spare := [body for body in bodies if len(body) > 1]):
        max(spare, key=size).pop()


def in_tone(section: DraftSection, brief: Brief, charts: set[str]) -> DraftSection:
    """Formal is running paragraphs, and brisk one point a line. A chart's caption stays by itself."""
    if brief.tone not in ("formal", "brisk"):
        return section
    lines = [line for paragraph in section.paragraphs for line in paragraph.sentences]
    paragraphs = []
    for chart, run in groupby(lines, key=lambda line: bool(charts.intersection(line.claims))):
        own, step = tuple(run), SENTENCES_A_PARAGRAPH if brief.tone == "formal" and not chart else 1
        bullet = brief.tone == "brisk" and not chart
        paragraphs += [
            DraftParagraph(sentences=own[at : at + step], bullet=bullet) for at in range(0, len(own), step)
        ]
    return section.model_copy(update={"paragraphs": tuple(paragraphs)})
