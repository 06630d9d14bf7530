"""Check what code can check, and say which criteria need a reader."""

from collections.abc import Sequence

from agents.desk import Desk
from agents.protocol import CheckItem, Finding, Heading, Language

_WORDS: dict[Language, dict[str, str]] = {
    "en": {
        "found": "Findings: {}. Documents: {}.",
        "empty": "Nothing was found for: {}",
        "skipped": "No part of the plan was skipped",
        "reader": "This takes a reader's judgement, and no model is in use.",
    },
    "zh": {
        "found": "发现{}条，来自{}份资料。",
        "empty": "以下部分没有找到依据：{}",
        "skipped": "计划中没有被跳过的部分",
        "reader": "此项需要人工判断，当前未使用模型。",
    },
}
# The criteria that can be tested, as the playbooks word them. Any other is not checkable.
_COVERED = ("Every section has findings", "每一节都有依据")
_SPREAD = ("The findings draw on more than one document", "结论依据不止一份资料")


def check_criteria(desk: Desk) -> list[CheckItem]:
    job, words = desk.assignment, _WORDS[desk.assignment.language]
    sections = [heading for heading in job.outline if heading.subtasks]
    empty = [heading.title for heading in sections if not _findings_of(heading, desk.findings)]

    def criterion(item: str) -> CheckItem:
        if item in _COVERED:
            return _check(item, not empty, words["empty"].format(", ".join(empty)) if empty else "")
        if item in _SPREAD:
            return _check(item, len(_documents(desk.findings)) > 1, count(desk.findings))
        return CheckItem(item=item, result="not_checkable", note=words["reader"])

    def count(findings: Sequence[Finding]) -> str:
        return words["found"].format(len(findings), len(_documents(findings)))

    checklist = [criterion(item) for item in job.acceptance]
    checklist.append(_check(words["skipped"], not job.missing, ", ".join(job.missing)))
    return checklist


def _check(item: str, passed: bool, note: str) -> CheckItem:
    return CheckItem(item=item, result="passed" if passed else "failed", note=note)


def _findings_of(heading: Heading, findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.node in heading.subtasks]


def _documents(findings: Sequence[Finding]) -> set[str]:
    return {ground.document for finding in findings for ground in finding.grounds}
