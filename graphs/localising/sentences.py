"""Stored sentences in Chinese, each by its pattern in `zh.toml`. What fits no pattern stays as it is."""

import re
import tomllib
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from django.utils import translation

from graphs.localising.places import place_in

SENTENCE_END = re.compile(r"(?<=[.?!]) +|\n|(?<=。)(?=.)")
HOLE = re.compile(r"\{[#w]?\}")
_FITS = {"{}": re.compile(r".*", re.DOTALL), "{#}": re.compile(r"\d[\d,.]*"), "{w}": re.compile(r"\S+")}

# These bound the work, however long a source's words make the text.
_MOST_SENTENCES = 60
_MOST_PIECES = 8  # of one sentence: a quote or a name inside it can hold full stops of its own
_DEEPEST = 4


class _Pattern(NamedTuple):
    fixed: list[str]
    holes: list[str]  # between the fixed parts
    chinese: str


def text_in(language: str, text: str) -> str:
    return _chinese(text, _DEEPEST) if language.startswith("zh") else text


def column_in(language: str, name: str) -> str:
    """A query's result has the table's own columns too, so only the names that code gives are touched."""
    return (language.startswith("zh") and _fill(name, _patterns("columns"), 1)) or name


@cache
def catalogue() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("zh.toml").read_text("utf-8"))


@cache
def _patterns(*tables: str) -> list[_Pattern]:
    """The one with the most fixed text is tried first."""
    entries = (entry for table in tables for entry in catalogue()[table].items())
    spelled = ((one, chinese) for key, chinese in entries if chinese for one in _spellings(key))
    found = [_Pattern(HOLE.split(key), HOLE.findall(key), chinese) for key, chinese in spelled]
    return sorted(found, key=lambda pattern: -sum(map(len, pattern.fixed)))


def _spellings(key: str) -> list[str]:
    """`claim(s)` stands for both "claim" and "claims"."""
    *stems, rest = key.split("(s)")
    return ["".join(words) + rest for words in product(*((stem, f"{stem}s") for stem in stems))]


def _chinese(text: str, depth: int) -> str:
    starts = [0, *(gap.end() for gap in islice(SENTENCE_END.finditer(text), _MOST_SENTENCES)), len(text)]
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
    """Empty if it is none of ours. Unless it is `alone`, it spans a full stop."""
    if not (text and depth):
        return ""
    patterns = _patterns("sentences", "refusals", "fragments")
    if chinese := _fill(text, patterns if alone else [each for each in patterns if each.fixed[0]], depth):
        return chinese
    if text.endswith("."):  # a refusal that a worker stored is in the interface's own catalogue
        with translation.override("zh-hans"):
            if (chinese := translation.gettext(text)) != text:
                return chinese
    name, _colon, cause = text.partition("：" if "：" in text and ": " not in text else ": ")
    if name and not SENTENCE_END.search(name) and (chinese := _sentence(cause, depth - 1, alone=alone)):
        return f"{place_in('zh', name)}：{chinese}"
    items = text.split(", ")
    if (
        alone
        and 1 < len(items) <= _MOST_PIECES
        and all(items := [_sentence(one, depth - 1) for one in items])
    ):
        return "，".join(items)
    return ""


def _fill(text: str, patterns: list[_Pattern], depth: int) -> str:
    for fixed, holes, chinese in patterns:
        ends_fit = text.startswith(fixed[0]) and text.endswith(fixed[-1])
        if ends_fit and (values := _values(text, fixed, holes)) is not None:
            return chinese.format(*(_Value(value, depth - 1) for value in values))
    return ""


def _values(text: str, fixed: list[str], holes: list[str]) -> list[str] | None:
    """What stands in the holes. A regular expression could be made to backtrack by a source's words."""
    if not holes:
        return [] if text == fixed[0] else None
    values, rest = [], text[len(fixed[0]) : len(text) - len(fixed[-1])]
    for part in fixed[1:-1]:
        value, found, rest = rest.partition(part)
        if not found:
            return None
        values.append(value)
    values.append(rest)
    if not fixed[0] and ": " in values[0]:  # a name before a sentence, which is matched without it
        return None
    fits = all(_FITS[hole].fullmatch(value) for hole, value in zip(holes, values, strict=True))
    return values if fits else None


class _Value(NamedTuple):
    """`{0}` gives it as it stands, `{0:text}` translated in turn, and `{0:place}` as a locator."""

    text: str
    depth: int

    def __format__(self, how: str) -> str:
        if how == "text":
            return _chinese(self.text, self.depth)
        return place_in("zh", self.text) if how == "place" else self.text
