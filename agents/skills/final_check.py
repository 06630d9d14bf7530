"""The Reviewer's last look: the written report against its template, policy rules and acceptance criteria."""

from collections.abc import Iterator

from agents.desk import Desk
from agents.extractive.criteria import check_criteria
from agents.policies import keeps, length_limit, word_count
from agents.protocol import (
    Assignment,
    CheckItem,
    Draft,
    DraftSection,
    Language,
    Message,
    Review,
    Rework,
    Work,
)
from agents.roles.briefs import brief
from agents.tools.files import SECTIONS_FILE

SILENT = "The sources do not say."
_WORDS: dict[Language, dict[str, str]] = {
    "en": {
        "order": "The template's sections, in order",
        "filled": "“{}” has content",
        "length": "“{}” has at most {} words",
        "whole": "The report has at most {} words",
        "required": "The report says “{}”",
        "forbidden": "The report does not say “{}”",
        "words": "{} words",
        "found": "Found in: {}",
        "absent": "Not found in any section",
        "unread": "The report is longer than the model can read at once",
    },
    "zh": {
        "order": "章节及顺序与模板一致",
        "filled": "“{}”一节有内容",
        "length": "“{}”一节不超过{}字",
        "whole": "全文不超过{}字",
        "required": "报告写明“{}”",
        "forbidden": "报告未出现“{}”",
        "words": "{}字",
        "found": "见：{}",
        "absent": "各节均未出现",
        "unread": "报告篇幅超出模型一次可读的范围",
    },
}


class Amendment(Message):
    section: str = ""
    change: str


class Appraisal(Message):
    checklist: tuple[CheckItem, ...]
    changes: tuple[Amendment, ...] = ()


def check_report(desk: Desk) -> Work:
    job = desk.assignment
    if not (written := desk.inputs(SECTIONS_FILE)):
        return Work()  # a purge has removed it
    report = Draft.model_validate_json(written[0])
    measured = list(_measure(job, report))
    if job.engine != "model":
        # The same findings would be arranged in the same way again, so a rewrite could change nothing.
        return Work(review=Review(checklist=(*measured, *check_criteria(desk))))
    guidance = [{"section": h.title, "guidance": h.intent} for h in job.outline if job.templated and h.intent]
    sections = [{"section": section.title, "text": _text(section) or SILENT} for section in report.sections]
    reply, shown = desk.ask(
        "final_check", Appraisal, brief(desk, acceptance=job.acceptance, template=guidance), sections
    )
    if shown < len(sections):
        note = _WORDS[job.language]["unread"]
        unjudged = (CheckItem(item=item, result="not_checkable", note=note) for item in job.acceptance)
        reply = Appraisal(checklist=tuple(unjudged))
    # No rewrite can fill a section for which there is no claim.
    empty = {_WORDS[job.language]["filled"].format(section.title) for section in report.sections}
    faults = [
        f"Not met: {item.item} ({item.note})."
        for item in measured
        if item.result == "failed" and item.item not in empty
    ]
    writer = next(ref.path.split("/")[1] for ref in job.inputs if ref.path.endswith(f"/{SECTIONS_FILE}"))
    filled = {section.title: bool(section.paragraphs) for section in report.sections}
    wanted = [each for each in reply.changes if each.change.strip() and filled.get(each.section, True)]
    changes = " ".join([*faults, *(f"{each.section}: {each.change}".lstrip(": ") for each in wanted)])
    named = tuple(each.section for each in wanted)
    only = named if not faults and filled.keys() >= set(named) else ()
    rework = (Rework(subtask=writer, reason=changes, sections=only),) if changes else ()
    # A policy's rules are for code alone to tick off, and a model adds no items to those it was given.
    asked = {"acceptance": len(job.acceptance), "template": len(guidance)}
    judged = [
        item
        for group, count in asked.items()
        for item in [i for i in reply.checklist if i.group == group][:count]
    ]
    return Work(review=Review(checklist=(*measured, *judged), rework=rework))


def _measure(job: Assignment, report: Draft) -> Iterator[CheckItem]:
    """What code can check is not left to a model."""
    words = _WORDS[job.language]
    texts = {section.title: _text(section) for section in report.sections}
    if job.templated:
        titles = [section.title for section in report.sections]
        yield _item("template", words["order"], titles == [h.title for h in job.outline], "; ".join(titles))
    for heading in job.outline if job.templated else ():
        count = word_count(texts.get(heading.title, ""))
        if limit := length_limit(heading.intent):
            yield _item(
                "template",
                words["length"].format(heading.title, limit),
                count <= limit,
                words["words"].format(count),
            )
        if not count:
            yield _item("template", words["filled"].format(heading.title), False, words["words"].format(0))
    if most := job.brief.words:
        count = sum(map(word_count, texts.values()))
        yield _item("acceptance", words["whole"].format(most), count <= most, words["words"].format(count))
    for rule in job.rules:
        where = [title for title, text in texts.items() if keeps(rule, text) == (rule.kind == "required")]
        note = words["found"].format("; ".join(where)) if where else words["absent"]
        yield _item("policy", words[rule.kind].format(rule.text), keeps(rule, " ".join(texts.values())), note)


def _item(group: str, item: str, passed: bool, note: str) -> CheckItem:
    result = "passed" if passed else "failed"
    return CheckItem.model_validate({"group": group, "item": item, "result": result, "note": note})


def _text(section: DraftSection) -> str:
    return "\n".join(" ".join(line.text for line in paragraph.sentences) for paragraph in section.paragraphs)
