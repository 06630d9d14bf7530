"""Read periods as tables spell them, and choose which to compare."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.protocol import Language

_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?<=FY)\d\d(?!\d)", re.IGNORECASE)
_ORDINALS = {
    "first": 1,
    "second": 2,
    "third": 3,
    "fourth": 4,
    "一": 1,
    "二": 2,
    "三": 3,
    "四": 4,
    "上": 1,
    "下": 2,
}
_PARTS = (
    (
        3,
        re.compile(
            r"(?<![a-z])Q([1-4])(?!\d)|([1-4一二三四])季度|(first|second|third|fourth) quarter", re.IGNORECASE
        ),
    ),
    (6, re.compile(r"(?<![a-z])H([12])(?!\d)|([上下])半年|(first|second) half", re.IGNORECASE)),
    (
        1,
        re.compile(r"(?<!\d)(1[0-2]|0?[1-9])月|\d{4}[-/. ](1[0-2]|0?[1-9])(?!\d)|^(1[0-2]|0?[1-9])[-/]\d{4}"),
    ),
)
MONTH = re.compile(rf"\b(?:{'|'.join(f'{m[:3]}(?:{m[3:]})?' for m in _MONTHS)})\b")

_RUN = re.compile(
    rf"(?<!\d)(\d\d?)月?[-–—~～至到](\d\d?)月|({MONTH.pattern}) ?(?:[-–]|to) ?({MONTH.pattern})"
)
_ENDED = re.compile(rf"((?i:three|six|nine)) (?i:months (?:ended|to)) (?:\d+ )?({MONTH.pattern})")


@dataclass(frozen=True, order=True)
class Stamp:
    """A period as one cell or header spells it. Without a year, `year` is 0."""

    year: int
    first: int  # months
    last: int
    text: str
    empty: bool = False  # a month between the table's first and last in which nothing happened


def read_stamp(text: str) -> Stamp | None:
    year = int(match.group()) if (match := _YEAR.search(text)) else 0
    year += 2000 if 0 < year < 100 else 0
    if year and re.search(rf"{year}/{(year + 1) % 100:02}(?![\d/])", text):  # a financial year, not a month
        return Stamp(year, 1, 12, text)
    if months_named := _run_of_months(text):
        return Stamp(year, *months_named, text)
    for months, pattern in _PARTS:
        if match := pattern.search(text):
            word = next(filter(None, match.groups())).lower()
            number = _ORDINALS.get(word) or int(word)
            return Stamp(year, (number - 1) * months + 1, number * months, text)
    if match := MONTH.search(text):
        number = _month(match.group())
        return Stamp(year, number, number, text)
    return Stamp(year, 1, 12, text) if year else None


def _run_of_months(text: str) -> tuple[int, int] | None:
    """Within one year: "1-6月", "Jan-Jun" or "six months ended 30 June"."""
    first = last = 0
    if match := _RUN.search(text):
        first, last = (int(end) if end.isdigit() else _month(end) for end in filter(None, match.groups()))
    elif match := _ENDED.search(text):
        last = _month(match[2])
        first = last - {"three": 3, "six": 6, "nine": 9}[match[1].lower()] + 1
    return (first, last) if 0 < first < last <= 12 else None


def _month(name: str) -> int:
    return [month[:3] for month in _MONTHS].index(name[:3]) + 1


def every_month(stamps: Sequence[Stamp]) -> list[Stamp]:
    """Dated rows cover the quiet months between them too."""
    held = {stamp.year * 12 + stamp.first - 1 for stamp in stamps}
    months = (divmod(month, 12) for month in range(min(held, default=0), max(held, default=-1) + 1))
    return [Stamp(y, m + 1, m + 1, f"{y}-{m + 1:02}", empty=y * 12 + m not in held) for y, m in months]


def label(stamps: Sequence[Stamp], language: Language) -> str:
    """The name of a run of periods: "2024", "July 2024", "January to June 2024"."""
    start, end = min(stamps), max(stamps)
    if start.year != end.year:
        return ("{} to {}" if language == "en" else "{}至{}").format(
            label([start], language), label([end], language)
        )
    year = "" if not start.year else str(start.year) if language == "en" else f"{start.year}年"
    if (start.first, end.last) == (1, 12):
        fiscal = start == end and not start.text.isdigit() and re.search(r"FY|\d[/-]\d", start.text)
        return start.text if fiscal else year or {"en": "the year", "zh": "全年"}[language]
    if start == end and end.last - start.first == 2 and not end.last % 3:
        quarter = end.last // 3
        return f"Q{quarter} {year}".strip() if language == "en" else f"{year}第{'一二三四'[quarter - 1]}季度"
    months = dict.fromkeys((start.first, end.last))
    if language == "zh":
        return year + "至".join(f"{month}月" for month in months)
    return f"{' to '.join(_MONTHS[month - 1] for month in months)} {year}".strip()


def latest_two(stamps: Sequence[Stamp], *, level: bool) -> tuple[list[Stamp], list[Stamp]]:
    """The period before, if there is one, and the latest. A part year is set against the same months.

    A `level`, such as a balance or a rate, belongs to one moment, so its periods are never run together.
    """
    start, end = min(stamps), max(stamps)
    if level:
        held = sorted(stamp for stamp in stamps if not stamp.empty)
        *earlier, end = held or [end]
        a_year_before = [s for s in earlier if (s.year, s.last) == (end.year - 1, end.last)]
        return (a_year_before or earlier)[-1:], [end]
    opening = start.first if start.year == end.year - 1 else 1
    before, after = (
        [s for s in stamps if s.year == year and opening <= s.first and s.last <= end.last]
        for year in (end.year - 1, end.year)
    )
    if before and after:
        return before, after
    if end.last - end.first == 11:
        return [s for s in sorted(stamps) if s.year < end.year][-1:], [end]
    return [], [s for s in stamps if s.year >= end.year - 1]
