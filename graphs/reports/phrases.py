"""The words that code adds to a report. They follow the task's language, whoever reads it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Phrases:
    extractive: str
    judgement: str
    silent: str
    missing: str
    unread: str
    references: str
    computed: str
    colon: str
    comma: str


PHRASES = {
    "en": Phrases(
        extractive="Made by the extractive engine, with no model: source sentences and computed figures.",
        judgement="(writer’s judgement)",
        silent="The sources do not say.",
        missing="What is missing",
        unread="Unread sources",
        references="References",
        computed="computed",
        colon=": ",
        comma=", ",
    ),
    "zh": Phrases(
        extractive="本报告由摘录引擎生成，未使用模型：内容为资料原句和计算所得的数字。",
        judgement="（撰写者的判断）",
        silent="资料中没有相关内容。",
        missing="缺失的部分",
        unread="未能读取的资料",
        references="参考资料",
        computed="计算所得",
        colon="：",
        comma="，",
    ),
}
