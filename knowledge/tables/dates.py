"""Dates as people write them."""

import datetime
import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>\.\d+)?)?"
    r" ?(?P<half>[ap]m)?(?:z|utc|\+00:?00)?)?"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:]{8})?")
_FIXED = [
    re.compile(spelling + _TIME)
    for spelling in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"{_YEAR} ?年 ?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]?",
        rf"{_WEEKDAY}{_DAY}\.?[- /]?{_NAME},?[- /]?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[- ]{_DAY},?[- ]{_YEAR}",
    )
]
# With points and a short year, only 05.01.24 is a date: 5.1.24 is as likely a version or a clause.
_EITHER_ORDER = re.compile(
    rf"(?!(?:\d\.\d+|\d+\.\d)\.\d\d$)(?P<day>\d\d?)([-/.])(?P<month>\d\d?)\2{_YEAR}{_TIME}"
)
_SERIAL_ZERO = datetime.datetime.fromisoformat("1899-12-30")


class Date(NamedTuple):
    """A date as ISO text, read with the day first and with the month first, where each fits."""

    day_first: str | None
    month_first: str | None


def parse_date(text: str) -> Date | None:
    if not 6 <= len(text) <= 45:
        return None
    if _ISO.fullmatch(text):  # by far the commonest, so it has a short cut
        with suppress(ValueError):
            iso = _iso(datetime.datetime.fromisoformat(text))
            return Date(iso, iso)
    text = unicodedata.normalize("NFKC", text).lower()
    for spelling in _FIXED:
        if match := spelling.fullmatch(text):
            moment = _moment(match, match["month"], match["day"])
            return Date(moment, moment) if moment else None
    if match := _EITHER_ORDER.fullmatch(text):
        date = Date(
            _moment(match, match["month"], match["day"]), _moment(match, match["day"], match["month"])
        )
        return date if any(date) else None
    return None


def parse_date_number(text: str) -> Date | None:
    """20240105, or a spreadsheet's count of days. Only a heading tells these from amounts."""
    if re.fullmatch(r"(?:19|20)\d{6}", text):
        return parse_date(f"{text[:4]}-{text[4:6]}-{text[6:]}")
    if re.fullmatch(r"[2-5]\d{4}(?:\.\d+)?", text):
        moment = _iso(_SERIAL_ZERO + datetime.timedelta(seconds=round(float(text) * 86_400)))
        return Date(moment, moment)
    return None


def _moment(match: re.Match[str], month: str, day: str) -> str | None:
    year, hour = int(match["year"]), int(match["hour"] or 0)
    if len(match["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "pm" else 0)
    if not month.isdecimal():
        month = next((str(number) for number, name in enumerate(_MONTHS, 1) if name.startswith(month)), "0")
    clock = (hour, int(match["minute"] or 0), int(match["second"] or 0))
    try:
        moment = datetime.datetime.combine(datetime.date(year, int(month), int(day)), datetime.time(*clock))
    except ValueError:
        return None
    return _iso(moment + datetime.timedelta(seconds=float(match["fraction"] or 0)))


def _iso(moment: datetime.datetime) -> str:
    return moment.isoformat(" ").removesuffix(" 00:00:00")
