"""Find the dates in a text however they are spelled, and compare them."""

import re
import unicodedata
from dataclasses import dataclass

_MONTHS = "January February March April May June July August September October November December"
_NAMES = [name[:3] for name in _MONTHS.split()]
_MONTH = rf"(?<![A-Za-z])(?P<month>{'|'.join([*_MONTHS.split(), 'Sept', *_NAMES])})(?![a-z])\.?"
_DAY = r"(?<!\d)(?<!\d[.,])(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![\d%]|[.,]\d)"
_YEAR = r"(?<![\d$€£¥])(?<!\d[.,])(?P<year>(?:1[5-9]|20)\d\d)(?![\d%]|'?s\b|[.,]\d{1,3}(?!\d))"
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "一": 1, "二": 2, "三": 3, "四": 4}
_FORMS = [
    re.compile(form)
    for form in (
        r"(?<!\d)(?P<year>(?:19|20)\d\d)[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)(?!\d)",
        r"(?<!\d)(?P<day>[0-3]?\d)[-/.](?P<either>[0-3]?\d)[-/.](?P<year>(?:19|20)\d\d)(?!\d)",
        r"(?<!\d)(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])(?!\d)",
        rf"(?:{_YEAR} ?年 ?)?(?<!\d)(?P<month>[01]?\d) ?月(?: ?(?P<day>[0-3]?\d) ?[日号])?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? {_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?:(?<=\b[Ii]n )|(?<=\b[Bb]y )|(?<=since )|(?<=until )|(?<=from )|(?<=\bof )){_MONTH}",
        # A whole name needs no preposition, unless it may be the verb that opens a sentence.
        rf"(?<![A-Za-z])(?P<month>{_MONTHS.replace(' ', '|').replace('May', '(?<=[a-z,] )May')})(?![a-z])",
        r"(?<![A-Za-z])Q(?P<quarter>[1-4])(?!\d)",
        r"(?i:(?P<quarter>first|second|third|fourth)[ -](?:fiscal )?quarter)",
        r"(?P<quarter>[1-4一二三四])季度",
        r"FY ?(?P<year>\d\d)(?!\d)",
        _YEAR,
    )
]


@dataclass(frozen=True)
class Date:
    """A part that is not given is 0."""

    written: str
    year: int
    quarter: int
    month: int
    day: int

    def _pairs(self, other: "Date") -> list[tuple[int, int]]:
        mine = (self.year, self.quarter, self.month, self.day)
        theirs = (other.year, other.quarter or (other.month + 2) // 3, other.month, other.day)
        return [(one, two) for one, two in zip(mine, theirs, strict=True) if one]

    def is_given_by(self, others: list["Date"]) -> bool:
        """A source often gives the year once, and then days and months alone."""
        if self.year and not any(other.year == self.year for other in others):
            return False
        return any(
            all(one == two or (one == self.year and not two) for one, two in self._pairs(other))
            for other in others
        )

    def clashes_with(self, others: list["Date"]) -> bool:
        """Whether some of the others are as exact as this date, and all of those are different."""
        pairs = [self._pairs(other) for other in others]
        rivals = [parts for parts in pairs if parts and parts[-1][1]]
        return bool(rivals) and all(any(two and one != two for one, two in parts) for parts in rivals)


def dates_in(text: str) -> list[Date]:
    text, found = unicodedata.normalize("NFKC", text), []
    for form in _FORMS:
        for match in form.finditer(text):
            parts = {name: _number(word) for name, word in match.groupdict().items() if word}
            year, first = parts.get("year", 0), parts.get("day", 0)
            year += 2000 * (0 < year < 100)
            # 03/04/2025 is a day in March or in April.
            readings = [(parts["either"], first), (first, parts["either"])] if "either" in parts else []
            for month, day in readings or [(parts.get("month", 0), first)]:
                if month <= 12:
                    found.append(Date(match.group(), year, parts.get("quarter", 0), month, day))
        text = form.sub(" ", text)
    return found


def missing_dates(text: str, *, source: str) -> list[Date]:
    dates, known = dates_in(text), dates_in(source)
    given = {date.written for date in dates if date.is_given_by(known)}
    return [date for date in dates if date.written not in given]


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    return _NAMES.index(word[:3]) + 1 if word[:3] in _NAMES else _ORDINALS.get(word.lower(), 0)
