"""Numbers that are written in words, in English and Chinese."""

import re
from collections.abc import Iterator

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES: dict[str, int] = {
    **{word: n for n, word in enumerate(f"{_SMALL} sixteen seventeen eighteen nineteen".split())},
    **{word: n * 10 for n, word in enumerate(_TENS.split(), start=2)},
    **{sign: n for n, sign in enumerate("零一二三四五六七八九")},
    "两": 2,
    "〇": 0,
}
_FACTORS = {"十": 10, "dozen": 12, "hundred": 100, "百": 100, "千": 1000}
_GROUPS = {"thousand": 10**3, "万": 10**4, "million": 10**6, "亿": 10**8, "billion": 10**9}
_WORD = "|".join(sorted(filter(str.isascii, [*_VALUES, *_FACTORS, *_GROUPS]), key=len, reverse=True))
_FIRST = "|".join(filter(str.isascii, _VALUES))
_SPELLED = re.compile(
    rf"\b(?:{_FIRST}|a(?= (?:dozen|hundred|thousand|million|billion)))\b"
    rf"(?:(?:(?<=[dn]) and(?<!en and))?[ -](?:{_WORD})\b){{0,12}}"
    r"|(?:百分之)?[一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,20}(?:点[零一二三四五六七八九]{1,6}[万亿]?)?",
    re.I,
)


def spelled_numbers(text: str) -> Iterator[tuple[re.Match[str], float, float]]:
    """Each with its value, and the size of its last place."""
    for match in _SPELLED.finditer(text):
        whole, _, fraction = match.group().lower().removeprefix("百分之").partition("点")
        parts = re.findall(r"[a-z]+|[^ -]", whole)
        value = _value([part for part in parts if part not in ("a", "and")])
        place = float(_GROUPS.get(parts[-1], 1))
        if digits := "".join(str(_VALUES[sign]) for sign in fraction if sign in _VALUES):
            scale = _GROUPS.get(fraction[-1], 1)
            value, place = (value + float(f"0.{digits}")) * scale, scale / 10 ** len(digits)
        yield match, value, place


def _value(parts: list[str]) -> float:
    if len(parts) > 2 and all(part in _VALUES and not part.isascii() for part in parts):
        return float("".join(str(_VALUES[part]) for part in parts))  # a year, digit by digit
    total = group = last = 0
    for part in parts:
        if part in _VALUES:
            last += _VALUES[part]
        elif part in _FACTORS:
            group, last = group + (last or 1) * _FACTORS[part], 0
        elif total and total < _GROUPS[part]:
            total, group, last = (total + group + last) * _GROUPS[part], 0, 0
        else:
            total, group, last = total + (group + last or 1) * _GROUPS[part], 0, 0
    return total + group + last
