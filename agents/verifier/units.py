"""Read the unit that stands beside a number."""

import re

CURRENCIES = {
    "HKD": r"HK\$|HKD|港元|港币",
    "AUD": r"A\$|AUD|澳元",
    "CAD": r"C\$|CAD|加元",
    "USD": r"US\$|\$|USD|dollars?|美元",
    "EUR": r"€|EUR|euros?|欧元",
    "GBP": r"£|GBP|pounds?|英镑",
    "JPY": r"JPY|yen|日元",
    "CNY": r"¥|RMB|CNY|yuan|人民币|元",
}
MEASURES = {
    "points": r"percentage points?|pp|个百分点",
    "basis points": r"basis points?|bps?|个?基点",
    "%": r"%|per ?cent",
    "kg": r"kg|kilo(?:gram)?s?|公斤|千克",
    "g": r"grams?|克",
    "mg": r"mg|milligrams?|毫克",
    "t": r"tonnes?|tons?|吨",
    "km": r"km|kilomet(?:er|re)s?|公里|千米",
    "miles": r"miles?|英里",
    "metres": r"met(?:er|re)s?|米",
    "cm": r"cm|centimet(?:er|re)s?|厘米",
    "feet": r"feet|foot|ft|英尺",
    "kW": r"kWh?|千瓦",
    "MW": r"MWh?|兆瓦",
    "GW": r"GWh?|吉瓦",
    "minutes": r"minutes?|分钟",
    "hours": r"hours?|个?小时",
    "days": r"days?|天|个工作日",
    "weeks": r"weeks?|周(?![年岁])|个?星期",
    "months": r"months?|个月",
    "years": r"years?",
}
# "$" and "¥" are each shared by several currencies.
_ALIKE = ({"USD", "HKD"}, {"USD", "AUD"}, {"USD", "CAD"}, {"CNY", "JPY"})


def _either(units: dict[str, str]) -> str:
    return "|".join(f"({signs})" for signs in units.values())


_BEFORE = re.compile(rf"(?:{_either(CURRENCIES)}) ?[-−]?$", re.I)
# In "5 $6" the sign is the next number's.
_AFTER = re.compile(rf"[ -]?[多余]?(?:{_either(CURRENCIES | MEASURES)})(?![a-z])(?<![$€£¥](?=\d))", re.I)
_NAMES = ["", *CURRENCIES, *MEASURES]


def unit_beside(before: str, after: str) -> str:
    match = _BEFORE.search(before[-10:]) or _AFTER.match(after)
    return _NAMES[match.lastindex or 0] if match else ""


def units_clash(one: str, other: str) -> bool:
    """A bare number may have its unit in a header, so it clashes with nothing."""
    return bool(one and other) and one != other and {one, other} not in _ALIKE
