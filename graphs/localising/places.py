"""A locator in Chinese. It may also be a document's own heading, so only the readers' places are touched."""

import re

_NUMBERED = {
    "page": "第 {} 页",
    "line": "第 {} 行",
    "row": "第 {} 行",
    "slide": "第 {} 张幻灯片",
    "paragraph": "第 {} 段",
    "table": "表格 {}",
    "chart": "图表 {}",
    "record": "第 {} 条记录",
    "footnote": "脚注 {}",
    "endnote": "尾注 {}",
    "comment": "批注 {}",
}
_PARTS = {"header": "页眉", "footer": "页脚", "diagram": "图示", "top level": "顶层"}
_PLACE = re.compile(rf"(^|, | (?=record))({'|'.join(_NUMBERED)})s? ([\d-]+(?:, [\d-]+)*)(?=$|, )")


def place_in(language: str, locator: str) -> str:
    if not language.startswith("zh"):
        return locator
    return _PARTS.get(locator) or _PLACE.sub(_place, locator)


def _place(found: re.Match[str]) -> str:
    return "，" * bool(found[1]) + _NUMBERED[found[2]].format(found[3].replace(", ", "、"))
