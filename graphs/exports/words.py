"""The words that an export adds to a report. They follow the task's language, whoever asks for the file."""

import re

WORDS = {
    "en": {
        "draft": "Draft: this version has not been approved.",
        "approved": "Approved by {who} on {day}.",
        "byline": "Version {version} · {day}",
        "day": "{0.day} {month} {0.year}",
        "figures": "The figures behind the charts",
        "summary": "Summary",
        "continued": "{} (continued)",
        "sources": "Sources",
        "close": "Close",
        "report": "Report",
        "evidence": "Claims and evidence",
        "queries": "Queries",
        "result": "Result {}",
        "sheet": "Sheet",
        "reference": "Reference",
        "claim": "Claim",
        "verdict": "Verdict",
        "reason": "Reason",
        "document": "Document",
        "locator": "Place",
        "quote": "Quote",
        "query": "Query",
        "rows": "The first {shown} of {total} rows.",
    },
    "zh": {
        "draft": "草稿：本版本尚未获得批准。",
        "approved": "已由 {who} 于{day}批准。",
        "byline": "第 {version} 版 · {day}",
        "day": "{0.year}年{0.month}月{0.day}日",
        "figures": "图表数据",
        "summary": "摘要",
        "continued": "{}（续）",
        "sources": "资料来源",
        "close": "关闭",
        "report": "报告",
        "evidence": "论断与证据",
        "queries": "查询",
        "result": "结果 {}",
        "sheet": "工作表",
        "reference": "引文编号",
        "claim": "论断",
        "verdict": "核验结果",
        "reason": "理由",
        "document": "文档",
        "locator": "位置",
        "quote": "原文",
        "query": "查询",
        "rows": "共 {total} 行，此处列出前 {shown} 行。",
    },
}
_PLACE = re.compile(r"(?:^|(?<=, ))(page|line|row|slide|paragraph)s? (\d+(?:-\d+)?)(?=$|, )")
_CHINESE_REASONS = {
    "The source says this in the same words.": "与资料原文一致。",
    "It repeats its premises word for word.": "与其前提逐字一致。",
    "The query gives these figures.": "查询结果与这些数字一致。",
}
_CHINESE_UNITS = {"page": "页", "line": "行", "row": "行", "slide": "张幻灯片", "paragraph": "段"}


def place_in(language: str, locator: str) -> str:
    """Locators are stored in English."""
    if language != "zh":
        return locator
    return _PLACE.sub(lambda found: f"第 {found[2]} {_CHINESE_UNITS[found[1]]}", locator)


def reason_in(language: str, reason: str) -> str:
    """Reasons are stored in English. Those of the exact checks are fixed, so they can be translated."""
    return _CHINESE_REASONS.get(reason, reason) if language == "zh" else reason
