"""Find the numbers in a text, and compare them allowing for rounding and scale."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

SCALES = {
    "trillion": 1e12, "billion": 1e9, "million": 1e6, "thousand": 1e3,
    "tn": 1e12, "bn": 1e9, "mn": 1e6, "b": 1e9, "m": 1e6, "k": 1e3,
    "万亿": 1e12, "千万": 1e7, "百万": 1e6, "亿": 1e8, "万": 1e4, "千": 1e3,
}  # fmt: skip
_NUMBER = re.compile(
    r"(?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d{1,30})(?:\.(?P<fraction>\d{1,30}))?"
    rf"(?:[ -]?(?P<scale>{'|'.join(SCALES)})(?![a-z])|\s?(?P<percent>%|per ?cent))?",
    re.I,
)


@dataclass(frozen=True)
class Number:
    written: str
    digits: float  # before any scale
    scale: float
    slack: float  # half of the last place that was written
    percent: bool

    @property
    def value(self) -> float:
        return self.digits * self.scale

    @property
    def is_figure(self) -> bool:
        """An amount or a share. Years and small counts are too often spelled out or implied to insist on."""
        if self.percent or self.scale > 1 or not self.written.isdecimal():
            return True
        return self.digits > 31 and not 1900 <= self.digits <= 2100

    def states(self, value: float) -> bool:
        # A table may count in thousands, or hold a share as a fraction. Words carry the sign.
        readings = [abs(value) / self.scale, abs(value), *([abs(value) * 100] if self.percent else [])]
        return any(abs(reading - self.digits) <= self.slack * 1.000001 for reading in readings)


def numbers_in(text: str) -> list[Number]:
    return [_number(match) for match in _NUMBER.finditer(unicodedata.normalize("NFKC", text))]


def values_in(texts: Iterable[str]) -> list[float]:
    return [number.value for text in texts for number in numbers_in(text)]


def unsupported_figures(text: str, *, sources: Iterable[str]) -> list[str]:
    known = values_in(sources)
    figures = (number for number in numbers_in(text) if number.is_figure)
    return [figure.written for figure in figures if not any(map(figure.states, known))]


def _number(match: re.Match[str]) -> Number:
    whole, fraction = match["whole"].replace(",", ""), match["fraction"] or ""
    # "2,500,000" may be a rounding; "2000" is a year or a count. Either way two digits are taken as meant.
    zeros = len(whole) - max(len(whole.rstrip("0")), 2) if "," in match["whole"] else 0
    return Number(
        written=match.group(),
        digits=float(f"{whole}.{fraction or 0}"),
        scale=SCALES[match["scale"].lower()] if match["scale"] else 1,
        slack=0.5 * 10.0 ** (-len(fraction) if fraction else zeros),
        percent=bool(match["percent"]),
    )
