"""Deal the findings out among the sections, within the word limit, and arrange them for reading."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from agents.desk import Desk
from agents.extractive import bounds, signals, tailoring
from agents.extractive.planner import ANSWER, EVIDENCE, RULES, SUMMING_UP
from agents.extractive.text import length, overlap, repeats
from agents.protocol import DraftParagraph, DraftSection, DraftSentence, Finding, Heading, Work

BODY_WORDS, SHORT_REPORT = 1_230, 700
SENTENCES_A_PARAGRAPH = 4
SUMMARY_SENTENCES = 5
GENERAL_REMARKS = 8
HEADLINES = 4
_CLOSEST = {"en": "No direct answer; the closest passages", "zh": "未找到直接答案，以下为最接近的内容"}


def write(desk: Desk) -> Work:
    outline, rules = desk.assignment.outline, desk.assignment.rules
    brief = desk.assignment.brief
    findings = tailoring.in_reading_order(bounds.allowed(desk.findings, rules), brief)
    dealt = _deal([node for heading in outline for node in heading.subtasks], findings, brief.words)
    bodies = [[f for node in heading.subtasks for f in dealt[node]] for heading in outline]
    if sum(length(finding.text) for body in bodies for finding in body) > SHORT_REPORT:
        bodies = list(map(_without_padding, bodies))
    for heading, body in zip(outline, bodies, strict=True):
        own = [finding for finding in findings if finding.node in heading.subtasks]
        if own and not body and not heading.optional:
            body.append(_reclaim(own[0], outline, bodies))
    for heading, body in zip(outline, bodies, strict=True):
        if not heading.subtasks:
            body += _lift_summary([other for at, other in zip(outline, bodies, strict=True) if at.subtasks])
    tailoring.within_words(bodies, brief.words)
    sections = [
        _section(_titled(heading, body, desk), bounds.within_length(heading, body))
        for place, (heading, body) in enumerate(zip(outline, bodies, strict=True))
        if body or not heading.optional or not (place or any(bodies))
    ]
    charts = {finding.id for finding in findings if finding.chart}
    sections = [tailoring.in_tone(section, brief, charts) for section in sections]
    return Work(draft=bounds.with_notices(sections, rules))


def _deal(nodes: Sequence[str], findings: Sequence[Finding], most: int | None) -> dict[str, list[Finding]]:
    """Findings come best first, so taking turns gives a sentence to the node that ranked it highest."""
    # A source that gives a figure with its cause says more than the figure alone.
    quoted = [f.text for f in findings if f.kind == "quoted" and not f.node.startswith(ANSWER)]
    causes = list(filter(signals.CAUSE.search, quoted))
    findings = [
        f
        for f in findings
        if f.chart or not (_is_figure(f) and any(repeats(f.text, text) for text in causes))
    ]
    turns: list[tuple[float, Finding]] = []
    for node in dict.fromkeys(nodes):
        own = [finding for finding in findings if finding.node == node]
        turns += [(_turn(finding, rank), finding) for rank, finding in enumerate(own)]
    dealt: dict[str, list[Finding]] = {node: [] for node in nodes}
    said: list[Finding] = []
    words, room = 0.0, max(most or 0, BODY_WORDS)
    for _, finding in sorted(turns, key=lambda turn: turn[0]):
        if words + length(finding.text) <= room and not any(_same(finding, other) for other in said):
            dealt[finding.node].append(finding)
            said.append(finding)
            words += length(finding.text)
    return dealt


def _reclaim(finding: Finding, outline: Sequence[Heading], bodies: Sequence[list[Finding]]) -> Finding:
    """A section that found something must not claim silence. Another gives it back, if it can spare it."""
    for heading, body in zip(outline, bodies, strict=True):
        rest = [f for f in body if f.node.startswith(ANSWER) or not _same(finding, f)]
        body[:] = rest if rest or heading.optional else body
    return finding


def _titled(heading: Heading, body: Sequence[Finding], desk: Desk) -> Heading:
    """Sentences that only come close to a question are not passed off as its answer."""
    if not body or not all(finding.node.startswith(ANSWER) and finding.kind == "quoted" for finding in body):
        return heading
    if not {finding.node for finding in body} <= {one.sender for one in desk.handoffs if one.open_questions}:
        return heading
    job = desk.assignment
    note, alone = _CLOSEST[job.language], len(job.outline) == 1
    both = f"{heading.title} ({note})" if job.language == "en" else f"{heading.title}（{note}）"
    return heading.model_copy(update={"title": note if alone else both})


def _turn(finding: Finding, rank: int) -> float:
    if finding.node.startswith((ANSWER, EVIDENCE)):
        return -3
    if finding.kind == "inferred":
        # A worrying figure moves to the risks. A quoted sentence does only if it found no room elsewhere.
        return -2 if _is_figure(finding) else rank + 9
    if finding.node.startswith(SUMMING_UP) and not _is_figure(finding):
        # A summary has the first pick of a few, and then takes what no other section wants.
        return rank - 6 if rank < HEADLINES and finding.node.startswith(SUMMING_UP[0]) else rank + 25
    return rank * 0.4 - 1.5 if _is_figure(finding) else rank


def _is_figure(finding: Finding) -> bool:
    return bool(finding.grounds[0].query)


def _same(one: Finding, other: Finding) -> bool:
    """Figures are worded alike, and so are a rule and its evidence, without being repeats."""
    if one.node.startswith(ANSWER) and other.node.startswith(ANSWER):
        return False  # one sentence may answer two questions
    exempt = any(finding.chart or finding.node.startswith(RULES) for finding in (one, other))
    exempt |= one.node == other.node  # its author has told them apart
    if exempt or (_is_figure(one) and _is_figure(other)):
        return one.text == other.text
    return one.text == other.text or repeats(one.text, other.text)


def _without_padding(findings: Sequence[Finding]) -> list[Finding]:
    """General remarks are worth reading only in a section that has little that is concrete."""
    general = [
        finding
        for finding in findings
        if not (_is_figure(finding) or finding.node.startswith((ANSWER, RULES, EVIDENCE)))
        and not signals.is_concrete(finding.text)
    ]
    room = max(GENERAL_REMARKS - 2 * (len(findings) - len(general)), 0)
    return [finding for finding in findings if finding not in general[room:]]


def _lift_summary(bodies: Sequence[list[Finding]]) -> list[Finding]:
    """Nothing is said twice, so a summary takes the leading finding away from sections that can spare it.

    If none can, it repeats one: an empty summary would read as if the sources were silent.
    """
    spare = [body for body in bodies if len(body) > 2] or [body for body in bodies if len(body) > 1][:2]
    lifted = [body.pop(0) for body in spare[:SUMMARY_SENTENCES]]
    return lifted or [body[0] for body in bodies if body][:1]


def _section(heading: Heading, findings: Sequence[Finding]) -> DraftSection:
    if not heading.subtasks or heading.subtasks[0].startswith(ANSWER):
        # A computed answer is exact; sentences that merely share the question's words would blur it.
        computed = [finding for finding in findings if finding.kind == "computed" and heading.subtasks]
        groups = [[finding] for finding in computed or _by_passage(findings)]
        return DraftSection(
            title=heading.title, paragraphs=tuple(_paragraph(group, len(groups) > 1) for group in groups)
        )
    checks = [finding for finding in findings if finding.node.startswith((RULES, EVIDENCE))]
    computed = [finding for finding in findings if finding.kind == "computed"]
    figures = [_paragraph(run) for run in _runs(computed)]
    said = [_paragraph([f], True) for f in _by_passage(findings) if f not in checks and f not in computed]
    paragraphs = said + figures if heading.subtasks[0].startswith(SUMMING_UP) else figures + said
    paragraphs += [_paragraph(group, True) for group in _rules_with_evidence(checks)]
    return DraftSection(title=heading.title, paragraphs=tuple(paragraphs))


def _by_passage(findings: Sequence[Finding]) -> list[Finding]:
    """Sentences of one passage explain each other, so they follow its best."""
    passages = [finding.grounds[0].passage or finding.id for finding in findings]
    return sorted(findings, key=lambda finding: passages.index(finding.grounds[0].passage or finding.id))


def _runs(figures: Sequence[Finding]) -> Iterator[Sequence[Finding]]:
    """Each document's figures in short paragraphs, and then its chart."""
    for _, group in groupby(figures, key=lambda finding: finding.grounds[0].document):
        own = list(group)
        plain = [finding for finding in own if not finding.chart]
        for start in range(0, len(plain), SENTENCES_A_PARAGRAPH):
            yield plain[start : start + SENTENCES_A_PARAGRAPH]
        yield from ([finding] for finding in own if finding.chart)


def _rules_with_evidence(findings: Sequence[Finding]) -> list[list[Finding]]:
    rules = sorted((finding for finding in findings if finding.node.startswith(RULES)), key=_place)
    evidence = [finding for finding in findings if finding not in rules]
    if not rules:
        return [[finding] for finding in evidence]
    groups = [[rule] for rule in rules]
    for finding in evidence:
        max(groups, key=lambda group: overlap(group[0].text, finding.text)).append(finding)
    return groups


def _place(finding: Finding) -> tuple[str, int]:
    """Passages are numbered in reading order."""
    ground = finding.grounds[0]
    return ground.document, int(re.sub(r"\D", "", ground.passage or "") or 0)


def _paragraph(findings: Sequence[Finding], bullet: bool = False) -> DraftParagraph:
    sentences = tuple(DraftSentence(text=finding.text, claims=(finding.id,)) for finding in findings)
    return DraftParagraph(sentences=sentences, bullet=bullet)
