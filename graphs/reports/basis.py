"""The section that says what a report was asked for, and what was assumed. Code writes it."""

from collections.abc import Iterator, Sequence

from agents.policies import keeps
from agents.protocol import Brief, Rule
from graphs.models import Section, Sentence, TaskGraph
from graphs.reports.wording import CheckedSection, CheckedSentence

NAMES_LISTED = 8
_WORDS = {
    "en": {
        "title": "Basis of this report",
        "audience": "Written for {}.",
        "as_of": "As of {0.year}-{0.month:02}-{0.day:02}.",
        "later": "Left out, being dated later: {}.",
        "answer": "{} {}",
        "comma": ", ",
    },
    "zh": {
        "title": "编写前提",
        "audience": "读者：{}。",
        "as_of": "基准日：{0.year}年{0.month}月{0.day}日。",
        "later": "日期晚于基准日、未予采用的资料：{}。",
        "answer": "{}{}",
        "comma": "、",
    },
}


def basis_section(task: TaskGraph, rules: Sequence[Rule]) -> CheckedSection:
    brief, words = Brief.model_validate(task.brief), _WORDS[task.language]
    lines = [(text, Sentence.Flag.ASKED) for text in _asked(brief, words)]
    lines += [(text, Sentence.Flag.ASSUMED) for text in brief.assumptions]
    sentences = [
        CheckedSentence(number, True, text, (), flag=flag)
        for number, (text, flag) in enumerate(lines)
        if all(keeps(rule, text) for rule in rules if rule.kind == "forbidden")
    ]
    return CheckedSection(words["title"], sentences, Section.Kind.BASIS)


def _asked(brief: Brief, words: dict[str, str]) -> Iterator[str]:
    if brief.audience:
        yield words["audience"].format(brief.audience.rstrip(".。"))
    if brief.as_of:
        yield words["as_of"].format(brief.as_of)
    if brief.later:
        more = [f"+{len(brief.later) - NAMES_LISTED}"] if len(brief.later) > NAMES_LISTED else []
        yield words["later"].format(words["comma"].join([*brief.later[:NAMES_LISTED], *more]))
    yield from (words["answer"].format(*pair) for pair in brief.answers.items())
