"""What a policy or a template asks: obligations on the subject, rules for the report, and lengths."""

import re
from collections.abc import Iterable

from agents.protocol import Rule
from knowledge.sentences import split_sentences

_RULES = {
    "forbidden": re.compile(
        r"^(?:forbidden|禁用表述|禁止表述)\s*[:：]\s*(.+)"
        r"|(?:report (?:must not|must never|shall not|may not) (?:say|state|contain|include|use|mention)"
        r"|报告中?(?:不得|禁止)(?:出现|包含|使用|提及))[^“\"「]{0,30}([“\"「].+[”\"」])",
        re.I,
    ),
    "required": re.compile(
        r"^(?:required|必备表述|必须表述)\s*[:：]\s*(.+)"
        r"|(?:report (?:must|shall) (?:say|state|contain|include|carry)"
        r"|报告中?(?:必须|应当|须)(?:包含|写明|注明|载明))[^“\"「]{0,30}([“\"「].+[”\"」])",
        re.I,
    ),
}
_QUOTED = re.compile(r"[“\"「]([^”\"」]+)[”\"」]")
_ITEM_MARK = re.compile(r"^(?:\(?\w{1,2}[.)]\s+|\d{1,2}、)")
_OBLIGATION = re.compile(
    r"\b(?:must|shall|may not"
    r"|(?:is|are) (?:required|prohibited|forbidden|not (?:allowed|permitted|acceptable)))\b"
    r"|必须|应当|不得|禁止|严禁|(?<!无)须",
    re.I,
)
_LENGTH = re.compile(
    r"(?:no more than|not more than|at most|up to|under|within|max(?:imum|\.)?(?: of)?:?|not exceed)"
    r" ?([\d,]+) words|([\d,]+) words (?:or (?:fewer|less)|at most|max)"
    r"|(?:不超过|最多|不多于|限)\s*(\d+)\s*个?字|(\d+)\s*字以内",
    re.I,
)


def rules_in(texts: Iterable[str]) -> list[Rule]:
    """Lines such as `Forbidden: guaranteed` or `The report must state "Not investment advice."`."""
    rules = []
    for line in _lines(texts):
        for kind, pattern in _RULES.items():
            if match := pattern.search(_ITEM_MARK.sub("", line)):
                words = match[1] or match[2]
                rules += [
                    Rule.model_validate({"kind": kind, "text": t}) for t in _QUOTED.findall(words) or [words]
                ]
    return list(dict.fromkeys(rules))


def obligations_in(text: str) -> list[str]:
    """Exact stretches of the text. A sentence that ends in a colon takes the list that follows it."""
    found, lines = [], text.splitlines()
    for number, line in enumerate(lines):
        for sentence in [] if rules_in([line]) else filter(_OBLIGATION.search, split_sentences(line)):
            items = lines[number + 1 :] if sentence.endswith((":", "：")) else []
            ends = (at for at, item in enumerate(items) if _OBLIGATION.search(item))
            found.append("\n".join([sentence, *items[: next(ends, len(items))]]))
    return found


def keeps(rule: Rule, text: str) -> bool:
    wanted = re.escape(" ".join(rule.text.split()).rstrip(".。").casefold())
    present = re.search(rf"(?<![a-z]){wanted}(?![a-z])", " ".join(text.split()).casefold())
    return bool(present) == (rule.kind == "required")


def length_limit(guidance: str) -> int | None:
    match = _LENGTH.search(guidance)
    digits = next(filter(None, match.groups())).replace(",", "") if match else ""
    return int(digits) if digits else None


def word_count(text: str) -> int:
    """As a word processor counts: each Chinese character is one."""
    return len(re.findall(r"[\u3400-\u9fff]|[A-Za-z0-9][^\s\u3000-\u9fff\uff00-\uffef]*", text))


def _lines(texts: Iterable[str]) -> list[str]:
    return [line.strip() for text in texts for line in text.splitlines()]
