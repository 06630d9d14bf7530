"""The paragraphs that readers find, and the rules of written text that several formats share."""

import re
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["prose", "table", "code", "other"]

CJK = r"\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
BULLET = re.compile(r"(?:[•●○◦▪■□◆◇►▶▸➢➤✓✔‣⁃∙＊\ue000-\uf8ff]\s*|[-–*+·]\s+(?=\S))")
NUMBERING = re.compile(
    r"(?:\d{1,2}(?:\.\d{1,2})*\.|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\)|[a-z]\.)\s+"
    r"|[（(]?[一二三四五六七八九十\d]{1,3}[、）．](?!\d)|第\s*[一二三四五六七八九十百\d.]+\s*[章节節条條](?=\s|$)"
)
CHINESE_HEADING = re.compile(
    r"(?:第\s*[一二三四五六七八九十百\d]+\s*(?:(章|部分)|([节節]))|([一二三四五六七八九十]+、)|([（(][一二三四五六七八九十]+[）)]))"
    r"[^。，；：]{1,30}"
)
_CJK = re.compile(f"[{CJK}]")
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)）」』]*(?:\[\d+\]|[⁰¹²³⁴-⁹])*$")
_INNER_STOP = re.compile(r"。|\b[a-z]{2,} [a-z\d][^ ]*[.!?] ")
_UNFINISHED = re.compile(
    r"(?:[,，、&]|\b(?:an?|and|are|as|at|be|by|for|from|in|is|its|of|on|or|our|that|the|to|was|were|with"
    r"|Mrs?\.|Ms\.|Dr\.))$"
)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")


@dataclass
class Paragraph:
    """A paragraph, list item, heading, table row or line of code: one line of a passage."""

    text: str
    kind: Kind = "prose"
    level: int = 0  # a heading's rank, with 1 the highest; 0 for anything else
    listed: bool = False
    # Where each page, slide or line of the file starts in the text, as (offset, number).
    places: list[tuple[int, int]] = field(default_factory=list)

    def extend(self, text: str, place: int, *, glued: bool = False) -> None:
        """Add the next line of a wrapped paragraph."""
        if not self.places or self.places[-1][1] != place:
            self.places.append((len(self.text), place))
        glued = glued or bool(
            re.search(r"\w[-/–—]$", self.text[-2:]) or _CJK.search(self.text[-1:] + text[:1])
        )
        self.text += text if glued or not self.text else f" {text}"


def tidy(text: str) -> str:
    """One line, with single spaces and nothing invisible."""
    return " ".join(_INVISIBLE.sub("", text).split())


def width(text: str) -> int:
    """The length in columns, where a Chinese character takes two."""
    return len(text) + len(_CJK.findall(text))


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-20:])) and not _UNFINISHED.search(text[-8:])


def runs_on(line: str, following: str) -> bool:
    """Whether the words alone show that `following` goes on with the sentence of `line`."""
    if _UNFINISHED.search(line[-8:]):
        return True
    first_word = following.partition(" ")[0]
    return first_word[:1].islower() and first_word.islower() and not ends_sentence(line)


def reads_as_prose(text: str) -> bool:
    """Tells sentences from names, labels and figures."""
    words = text.split()
    if text.endswith((" Inc.", " Ltd.", " Co.", " Corp.")) and not any(word.islower() for word in words):
        return False
    if (ends_sentence(text) or text.endswith((";", "；"))) and (len(words) > 1 or _CJK.search(text)):
        return True
    return (
        bool(_INNER_STOP.search(text))
        or len(_CJK.findall(text)) >= 25
        or sum(word.islower() for word in words) >= 7
    )


def could_be_heading(text: str) -> bool:
    has_word = re.search(rf"[^\W\d_]{{2}}|[{CJK}]", text)
    return (
        bool(has_word)
        and width(text) <= 120
        and not text.endswith(tuple('.,;。，；…”"'))
        and not text[0].islower()
    )


def chinese_heading_level(text: str) -> int:
    """Chinese documents rank their headings by numbering: 第一章, 第一节, 一、, （一）. Otherwise 0."""
    match = CHINESE_HEADING.fullmatch(text)
    return (match.lastindex or 0) if match else 0
