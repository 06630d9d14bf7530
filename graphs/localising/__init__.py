"""Show stored text in Chinese.

Causes, reasons, locators and events' summaries are stored in English, whoever caused them, because programs
read them and hashes cover them. They are translated only for display, a sentence at a time, by finding the
sentence's pattern in `zh.toml`. What fits no pattern, such as a person's or a model's words, stays as it is.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from django.utils import translation

SENTENCE_END = re.compile(r"(?<=[.?!]) +|\n|(?<=。)(?=.)")
HOLE = re.compile(r"\{#?\}")  # `{#}` takes only a number
_MOST_PIECES = 8  # a quote or a name inside a sentence can hold full stops of its own
_DEEPEST = 4

_NUMBER = re.compile(r"\d[\d,.]*")
_PLACE = re.compile(
    r"(?:^|(?<=, ))(page|line|row|slide|paragraph|table|chart|record)s? "
    r"(\d+(?:-\d+)?(?:, \d+(?:-\d+)?)*)(?=$|, )"
)
_UNITS = {
    "page": "页",
    "line": "行",
    "row": "行",
    "slide": "张幻灯片",
    "paragraph": "段",
    "table": "个表格",
    "chart": "个图表",
    "record": "条记录",
}


def place_in(language: str, locator: str) -> str:
    """A locator may also be a document's own heading, so only numbered places are touched."""
    if not language.startswith("zh"):
        return locator
    return _PLACE.sub(lambda found: f"第 {found[2].replace(', ', '、')} {_UNITS[found[1]]}", locator)


def text_in(language: str, text: str) -> str:
    return _chinese(text, _DEEPEST) if language.startswith("zh") else text


@cache
def catalogue() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("zh.toml").read_text("utf-8"))


@cache
def _patterns() -> list[tuple[list[str], list[str], str]]:
    """Each one's fixed parts, its holes and its Chinese. The one with the most fixed text is tried first."""
    entries = (entry for table in catalogue().values() for entry in table.items())
    found = [(HOLE.split(english), HOLE.findall(english), chinese) for english, chinese in entries if chinese]
    return sorted(found, key=lambda pattern: -sum(map(len, pattern[0])))


def _chinese(text: str, depth: int) -> str:
    starts = [0, *(gap.end() for gap in SENTENCE_END.finditer(text)), len(text)]
    parts, at = [], 0
    while at < len(starts) - 1:
        for end in range(at + 1, min(at + 1 + _MOST_PIECES, len(starts))):
            written = text[starts[at] : starts[end]]
            if chinese := _sentence(written.rstrip(), depth, alone=end == at + 1):
                parts.append(chinese + "\n" * written.endswith("\n"))
                break
        else:
            end = at + 1
            parts.append(text[starts[at] : starts[end]])
        at = end
    return "".join(parts)


def _sentence(text: str, depth: int, *, alone: bool = True) -> str:
    """Empty if it is none of ours."""
    if not (text and depth):
        return ""
    for fixed, holes, chinese in _patterns():
        if (alone or fixed[0]) and (values := _values(text, fixed, holes)) is not None:
            return chinese.format(*(_Value(value, depth - 1) for value in values))
    if text.endswith("."):  # a refusal that a worker stored is in the interface's own catalogue
        with translation.override("zh-hans"):
            if (chinese := translation.gettext(text)) != text:
                return chinese
    name, _colon, cause = text.partition("：" if "：" in text and ": " not in text else ": ")
    if name and not SENTENCE_END.search(name) and (chinese := _sentence(cause, depth - 1, alone=alone)):
        return f"{name}：{chinese}"
    if alone and ", " in text and all(items := [_sentence(item, depth - 1) for item in text.split(", ")]):
        return "，".join(items)
    return ""


def _values(text: str, fixed: list[str], holes: list[str]) -> list[str] | None:
    """What stands in the holes. A regular expression could be made to backtrack by a source's words."""
    if not holes:
        return [] if text == fixed[0] else None
    if not (text.startswith(fixed[0]) and text[len(fixed[0]) :].endswith(fixed[-1])):
        return None
    values, rest = [], text[len(fixed[0]) : len(text) - len(fixed[-1])]
    for part in fixed[1:-1]:
        value, found, rest = rest.partition(part)
        if not found:
            return None
        values.append(value)
    values.append(rest)
    fits = all(hole == "{}" or _NUMBER.fullmatch(value) for hole, value in zip(holes, values, strict=True))
    return values if fits else None


class _Value:
    """`{0}` gives it as it stands, `{0:text}` translated in turn, and `{0:place}` as a locator."""

    def __init__(self, text: str, depth: int) -> None:
        self._text, self._depth = text, depth

    def __format__(self, how: str) -> str:
        if how == "text":
            return _chinese(self._text, self._depth)
        return place_in("zh", self._text) if how == "place" else self._text
