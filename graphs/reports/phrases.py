"""The words that code adds to a report. They follow the task's language, whoever reads it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Phrases:
    extractive: str
    judgement: str
    silent: str
    unfinished: str  # in its place, when work was skipped
    missing: str
    unread: str
    references: str
    computed: str
    colon: str
    comma: str
    brackets: str
    conflicts: str
    differing: str
    obligations: str
    searched: str
    own_words: str
    none: str
    unconfirmed: str
    draft: str
    overruled: str
    stale: str
    overturned: str
    edits: dict[str, str]  # each with a place for the editor
    vouched: str  # after a sentence that stands on a reviewer's word
    kept: str
    checklist: str
    score: str
    labels: dict[str, str]  # for sentences' flags, the checklist's results and the score's parts


PHRASES = {
    "en": Phrases(
        extractive="Made by the extractive engine, with no model: source sentences and computed figures.",
        judgement="(writer’s judgement)",
        silent="The sources do not say.",
        unfinished="Nothing was established here. Part of the work is missing.",
        missing="What is missing",
        unread="Unread sources",
        references="References",
        computed="computed",
        colon=": ",
        comma=", ",
        brackets="({})",
        conflicts="Where the sources disagree",
        differing="Accounts differ",
        obligations="The policy’s obligations",
        searched="Neither a pass nor a breach. Searched for {queries}. In: {read}. Unread: {unread}",
        own_words="the obligation’s own words",
        none="none",
        unconfirmed="Unconfirmed points",
        draft="The draft",
        overruled="A reviewer overruled the verifier",
        stale="its source has changed since",
        overturned="since rejected by a reviewer",
        edits={"reworded": "edited by {}", "added": "added by {}", "moved": "moved by {}"},
        vouched="accepted by a reviewer",
        kept="The policy’s obligations are all met",
        checklist="Template and policy checklist",
        score="Quality score",
        labels={
            "unconfirmed": "unconfirmed",
            "disputed": "sources disagree",
            "overtaken": "overtaken by a later document",
            "notice": "required by policy",
            "asked": "Given",
            "assumed": "Assumed",
            "met": "Met",
            "breached": "Breached",
            "no_evidence": "No evidence",
            "over_limit": "Possible breach, a figure is over the limit",
            "unassessed": "For a reader to judge",
            "verified": "Verified",
            "weak": "Weak",
            "rejected": "Rejected",
            "pending": "Not yet judged",
            "passed": "Passed",
            "failed": "Failed",
            "not_checkable": "Not checkable",
            "claims": "claims verified",
            "sentences": "sentences cited",
            "sections": "sections filled",
            "checklist": "checks passed",
        },
    ),
    "zh": Phrases(
        extractive="本报告由摘录引擎生成，未使用模型：内容为资料原句和计算所得的数字。",
        judgement="（撰写者的判断）",
        silent="资料中没有相关内容。",
        unfinished="本节没有得出结论，部分工作未能完成。",
        missing="缺失的部分",
        unread="未能读取的资料",
        references="参考资料",
        computed="计算所得",
        colon="：",
        comma="，",
        brackets="（{}）",
        conflicts="资料之间的分歧",
        differing="说法不一",
        obligations="政策要求的落实情况",
        searched="既不算符合，也不算违反。检索词：{queries}。已检索：{read}。未能读取：{unread}",
        own_words="该项要求的原文",
        none="无",
        unconfirmed="未经证实的内容",
        draft="草稿",
        overruled="审核人推翻了核验结果",
        stale="其来源已有更新",
        overturned="此后已被审核人驳回",
        edits={"reworded": "由 {} 修改", "added": "由 {} 添加", "moved": "由 {} 移动"},
        vouched="经审核人认定",
        kept="政策的各项要求均已落实",
        checklist="模板与政策核对表",
        score="质量评分",
        labels={
            "unconfirmed": "未经证实",
            "disputed": "资料说法不一",
            "overtaken": "已被后来的资料取代",
            "notice": "政策要求写明",
            "asked": "指定",
            "assumed": "假设",
            "met": "符合",
            "breached": "违反",
            "no_evidence": "没有证据",
            "over_limit": "可能违反，数字超出限额",
            "unassessed": "需人工判断",
            "verified": "已核实",
            "weak": "依据不足",
            "rejected": "不成立",
            "pending": "尚未判定",
            "passed": "通过",
            "failed": "未通过",
            "not_checkable": "无法核对",
            "claims": "论断已核实",
            "sentences": "句子有引证",
            "sections": "章节有内容",
            "checklist": "核对项通过",
        },
    ),
}
