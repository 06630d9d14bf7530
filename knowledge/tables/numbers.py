"""Numbers as people write them: separators, signs, currencies, units and multipliers."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

_CURRENCY = (
    r"(?:US|HK|NT|[ACRS])?\$|[€£¥₹₩₽]|USD|EUR|GBP|CNY|RMB|JPY|HKD|CHF|CAD|AUD|SGD|INR|SEK|NOK|DKK|PLN|BRL"
    r"|kr\.?|zł|人民币|美元|欧元|港元|港币|日元|英镑|元"
)
_MEASURE = (
    r"%|‰|[mk]?g|t|lbs?|oz|[mck]?m[23]?|ft|mi|m?[lL]|ms|s|min|h|hrs?|hours?|days?|[kM]?Wh?|[KMGT]B|°[CF]"
    r"|pcs|units?|[个件台人次吨天家套箱米克]|公斤|千克|公里|小时|平方米"
)
_POWERS = {"k": 3, "K": 3, "thousand": 3, "千": 3, "万": 4, "萬": 4, "M": 6, "mn": 6, "million": 6, "百万": 6}
_POWERS |= {"千万": 7, "亿": 8, "億": 8, "bn": 9, "billion": 9, "万亿": 12}
_POWER = "|".join(_POWERS)

UNIT = re.compile(rf"(?:{_POWER})? ?(?:{_CURRENCY}|{_MEASURE})|(?:{_CURRENCY}) ?(?:{_POWER}|m|'?000s?)")
_PLAIN = re.compile(r"-?\d+(?:\.(\d+))?", re.ASCII)
_WRITTEN = re.compile(
    rf"(?P<lead>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<sign>[-+(]?) ?"
    r"(?P<digits>\d+(?:[.,' ]\d+)*|[.,]\d+)(?:[eE](?P<exponent>[-+]\d{1,2}))?(?P<close>\)?)"
    rf" ?(?P<power>{_POWER})?? ?(?P<after>{_CURRENCY}|{_MEASURE})?(?P<trail>[-)]?)",
    re.ASCII,
)
# Groups are of three digits, or of two and a last three as in India.
_SPELLINGS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{others}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, others in ((".", ",' "), (",", ".' "))
}
_SIGNS = str.maketrans("−–‒’", "---'")
_UNGROUPED = str.maketrans("", "", ".,' ")
_SAME_UNIT = {
    "元": "¥",
    "RMB": "¥",
    "CNY": "¥",
    "人民币": "¥",
    "EUR": "€",
    "GBP": "£",
    "USD": "$",
    "US$": "$",
}


class Number(NamedTuple):
    """A number in plain digits, read with a decimal point and with a decimal comma, where each fits."""

    with_point: str | None
    with_comma: str | None
    unit: str = ""


def parse_number(text: str) -> Number | None:
    if (plain := _PLAIN.fullmatch(text)) and len(plain[1] or "") != 3:
        return Number(text, None if plain[1] else text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    match = _WRITTEN.fullmatch(text.removeprefix("'"))
    if not match:
        return None
    signs = match["lead"] + match["sign"] + match["close"] + match["trail"]
    if signs not in ("", "+", "-", "()"):
        return None
    power = int(match["exponent"] or 0) + _POWERS.get(match["power"], 0)
    if match["before"] and match["after"] == "m":
        power += 6
    sign = "-" if signs in ("-", "()") else ""
    with_point = _read(match["digits"], ".", sign, power)
    with_comma = _read(match["digits"], ",", sign, power)
    if with_point is None and with_comma is None:
        return None
    return Number(with_point, with_comma, match["before"] or match["after"] or "")


def _read(digits: str, mark: str, sign: str, power: int) -> str | None:
    match = _SPELLINGS[mark].fullmatch(digits)
    if not match:
        return None
    number = f"{sign}{match[1].translate(_UNGROUPED) or 0}.{match[2] or 0}"
    return f"{Decimal(f'{number}e{power}'):f}" if power else number


def same_unit(unit: str) -> str:
    """One spelling for a currency that has several."""
    return _SAME_UNIT.get(unit, unit)
