"""Find the numbers in a text, and compare them allowing for rounding, scale and spelling."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, pairwise

from agents.verifier.spelled import spelled_numbers
from agents.verifier.units import unit_beside, units_clash

SCALES = {
    "trillion": 1e12, "billion": 1e9, "million": 1e6, "thousand": 1e3,
    "tn": 1e12, "bn": 1e9, "mn": 1e6, "b": 1e9, "m": 1e6, "k": 1e3,
    "万亿": 1e12, "千万": 1e7, "百万": 1e6, "亿": 1e8, "万": 1e4, "千": 1e3,
}  # fmt: skip
_NUMBER = re.compile(
    r"(?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d{1,30})(?:\.(?P<fraction>\d{1,30}))?"
    rf"(?:[ 多余-]?(?P<scale>{'|'.join(SCALES)})(?![a-z克米瓦])|\s?(?P<percent>%|per ?cent(?!age)))?",
    re.I,
)
_RANGE = re.compile(r" ?(?:[-–—~至到]|to|and) ?[$€£¥]?")
_COUNTED_IN = re.compile(r"\bin (thousand|million|billion)s|[(（:：](千|万|百万|亿)美?元", re.I | re.A)
_AT_LEAST = re.compile(r"(?:over|more than|above|at least|exceed\w*|超过?|逾|至少)\W{0,4}$", re.I)
_AT_MOST = re.compile(r"(?:under|less than|fewer than|below|nearly|almost|近|不到|不足)\W{0,4}$", re.I)
_ABOUT = re.compile(r"(?:about|around|roughly|approximately|some|约|~)\W{0,4}$", re.I)


@dataclass(frozen=True, kw_only=True)
class Number:
    written: str
    start: int  # in the text after NFKC
    digits: float  # before any scale
    scale: float = 1
    slack: float  # half of the last place that was written
    unit: str = ""
    spelled: bool = False
    leeway: tuple[float, float] = (1, 1)  # how far "about" or "more than" lets the true value lie

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def value(self) -> float:
        return self.digits * self.scale

    @property
    def percent(self) -> bool:
        return self.unit == "%"

    @property
    def is_year(self) -> bool:
        return len(self.written) == 4 and 1000 < self.digits <= 2100 and self.written.isdecimal()

    @property
    def is_figure(self) -> bool:
        """An amount or a share. Years and small counts are too often implied to insist on."""
        if self.spelled:
            return self.percent or (self.digits > 31 and (bool(self.unit) or self.written.isascii()))
        if self.unit or not self.written.isdecimal():
            return True
        return self.digits > 31 and not 1900 <= self.digits <= 2100

    def states(self, value: float) -> bool:
        # A table may count in thousands, or hold a share as a fraction. Words carry the sign.
        readings = [abs(value) / self.scale, abs(value), *([abs(value) * 100] if self.percent else [])]
        return any(map(self._covers, readings))

    def repeats(self, source: "Number") -> bool:
        if units_clash(self.unit, source.unit):
            return False
        if source.scale > 1 or source.percent:
            return self._covers(source.value / self.scale)
        return self.states(source.value)

    def _covers(self, reading: float) -> bool:
        low, high = self.leeway
        return (
            abs(reading - self.digits) <= self.slack * 1.000001
            or self.digits * low <= reading <= self.digits * high
        )


@lru_cache(maxsize=128)
def numbers_in(text: str) -> tuple[Number, ...]:
    text = unicodedata.normalize("NFKC", text)
    found = sorted([*map(_in_digits, _NUMBER.finditer(text)), *_in_words(text)], key=lambda n: n.start)
    numbers = [_in_context(number, text) for number in found]
    for place, (first, second) in enumerate(pairwise(numbers)):
        # In "3 to 5 million" and "3-5%", the first number shares the second's scale and unit.
        ranged = _RANGE.fullmatch(text, first.end, second.start) and first.digits < second.digits
        if ranged and first.scale == 1 and not first.is_year and first.unit in ("", second.unit):
            numbers[place] = replace(first, scale=second.scale, unit=second.unit)
    return tuple(numbers)


def values_in(texts: Iterable[str]) -> list[float]:
    return [number.value for text in texts for number in numbers_in(text)]


def is_in(number: Number, source: str) -> bool:
    known = numbers_in(source)
    bare = [other for other in known if other.scale == 1 and not other.percent]
    scales = {SCALES[match[match.lastindex or 0].lower()] for match in _COUNTED_IN.finditer(source)}
    scaled = (replace(other, scale=scale) for scale in scales for other in bare)
    return any(map(number.repeats, chain(known, scaled)))


def unsupported_figures(text: str, *, sources: Iterable[str]) -> list[str]:
    source = "\n".join(sources)
    return [
        # Where only the unit is wrong, the digits alone would puzzle a reader.
        f"{figure.written} ({figure.unit})" if is_in(replace(figure, unit=""), source) else figure.written
        for figure in numbers_in(text)
        if figure.is_figure and not is_in(figure, source)
    ]


def _in_digits(match: re.Match[str]) -> Number:
    whole, fraction = match["whole"].replace(",", ""), match["fraction"] or ""
    # "2,500,000" may be a rounding; "2000" is a year or a count. Either way two digits are taken as meant.
    zeros = len(whole) - max(len(whole.rstrip("0")), 2) if "," in match["whole"] else 0
    return Number(
        written=match.group(),
        start=match.start(),
        digits=float(f"{whole}.{fraction or 0}"),
        scale=SCALES.get((match["scale"] or "").casefold(), 1),
        slack=0.5 * 10.0 ** (-len(fraction) if fraction else zeros),
        unit="%" if match["percent"] else "",
    )


def _in_words(text: str) -> Iterator[Number]:
    for match, value, place in spelled_numbers(text):
        written, unit = match.group(), "%" * match.group().startswith("百分之")
        yield Number(
            written=written, start=match.start(), digits=value, slack=place / 2, unit=unit, spelled=True
        )


def _in_context(number: Number, text: str) -> Number:
    before, after = text[max(number.start - 20, 0) : number.start], text[number.end : number.end + 25]
    leeway = (1.0, 1.0)
    if number.is_year:
        pass
    elif _AT_LEAST.search(before) or re.search("[多余]", number.written + after[:1]):
        leeway = (1, 1.25)
    elif _AT_MOST.search(before):
        leeway = (0.9, 1)
    elif _ABOUT.search(before):
        leeway = (0.95, 1.05)
    return replace(number, unit=number.unit or unit_beside(before, after), leeway=leeway)
