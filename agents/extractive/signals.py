"""Judge a sentence by itself: whether it can be read out of context, and whether it is worth reading."""

import re

from agents.extractive.text import HAN, any_of, figures, length, years

MONEY = re.compile(
    r"[$€£¥]\s?\d|\b(?:USD|EUR|GBP|RMB|CNY)\s?\d|\d\s?(?:million|billion|dollars|euros|pounds)\b|\d\s?[万亿]?[美欧港]?元",
    re.IGNORECASE,
)
RISK = any_of(
    r"risks? threats? concerns? problems? issues challenges? weakness\w*", "风险 问题 隐患 挑战 威胁"
)
ADVERSE = any_of(
    r"""risks? fail\w* frozen? freeze delay\w* slipp\w+ overdue behind_schedule loss(?:es)? lost deficits?
    shortfalls? shortages? short_of declin\w+ fell dropped breach\w* violat\w+ lawsuits? litigation disputes?
    penalt\w+ fined fraud\w* outages? incidents? defect\w* recall(?:s|ed) complain\w+ resign\w+ vacan\w+
    layoffs? cancel\w+ terminat\w+ suspend\w+ on_hold unable inability difficult\w+ concerns? concerned
    uncertain\w* threaten\w* warn\w+ damage\w* disrupt\w+ downturn impair\w+ default\w* overruns? unpaid
    over_budget still_pending mitigat\w+ depend(?:s|ent|ence) reli(?:es|ance) rivals? expir\w+ missed
    (?:has|have|had|did|was|were)_not not_yet""",
    """风险 故障 事故 冻结 延期 延误 推迟 滞后 逾期 亏损 损失 赤字 缺口 短缺 不足 下滑 下降 违约 违规 违反 诉讼 纠纷 处罚
    罚款 投诉 缺陷 召回 离职 辞职 流失 空缺 裁员 取消 终止 暂停 搁置 停[产运工] 无法 困难 担[心忧] 不确定 隐患 中断 超支
    偏紧 紧张 压力 依赖 到期 尚未 仍未 未能 至今未""",
)
REASSURING = any_of(
    r"""(?:no|none|not|without|never)(?:_\w+){0,4}_(?:risks?|problems?|objections?|concerns?|overdue|incidents?|loss\w*|penal\w+|breach\w*|delays?)
    (?:costs?|expenses?|spoilage|churn|complaints|defects?|losses)(?:_\w+){0,4}_(?:fell|dropped|declined)""",
    "[无没未][有发生出现]{0,2}(?:重大)?(?:风险|逾期|事故|违规|损失|问题) (?:成本|费用|损耗|投诉)[^，。]{0,8}下降",
)
OBLIGATION = any_of(
    r"must shall may_not prohibit\w* forbid\w* requires? required not_(?:acceptable|permitted|allowed) obligation never",
    "必须 应当 不得 禁止 严禁 须 应[在于由向]",
)
DATE = re.compile(
    r"\b(?:January|February|March|April|May|June|July|August|September|October|November|December|Q[1-4])\b"
    r"|\d+月|季度"
)
_OUTCOME = any_of(
    r"""approved agreed decided signed launched completed acquired appointed hired won awarded raised received
    grew rose increased reached fell reduced opened closed because due_to""",
    "批准 决定 商定 签署 签订 完成 上线 收购 任命 中标 获得 增长 达到 下降 因为 由于",
)
_PROCEDURE = any_of(
    r"""quorum adjourn\w* whereas be_it_resolved called_to_order approve_the_minutes minutes_of_the apologies
    (?:gave|provided|presented|shared)_(?:an?|the)_(?:\w+_)?(?:update|report|presentation|overview)
    (?:opened|left|joined|chaired)_the_(?:meeting|discussion) other_business attended_for on_the_agenda
    all_rights_reserved copyright click please thank\w* last_updated forward_looking_statements
    (?:see|shown|listed|described|outlined|discussed|figures?|table)_(?:below|above|earlier) following_table
    (?:this|the_following)_(?:report|document|section|page|chapter|table) fictional contact_us""",
    "参加会议 出席 列席 主持 散会 会议时间 会议地点 版权所有 详见 如下 见[下上附][表图] 感谢 更新于 虚构 特此",
)
_TALK = any_of(
    r"was_a_discussion asked discussed reminded suggested encouraged believed? felt hoped? welcomed? responded",
    "讨论了 听取 询问",
)
_PRAISE = any_of(
    r"""proud pleased excit\w+ thrill\w+ grateful gratitude delight\w+ amazing incredibl\w+ wonderful impressive
    honou?red pleasure passion\w* journey world_class look(?:ing)?_forward committed_to dedicat\w+ tireless\w*""",
    "自豪 荣幸 衷心 砥砺 携手 辉煌 不忘初心",
)
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|[Yy]our?)\b")
_OPENS_ON_CONTEXT = re.compile(
    r"""^\W*(?:(?:He|She|It(?!\ is\ (?:not|our|the\ policy))|They|His|Her|Its|Their|This(?!\ [Pp]olicy)|That|These|Those|Such|Both(?!\ \w+\ (?:and|signed))
    |However|But|And|Or|So|Also|Yet|Thus|Therefore|Hence|Instead|Otherwise|Then|Here|Together|Meanwhile|Moreover|Others?
    |Furthermore|Additionally|Similarly|Likewise|Nevertheless|Consequently|Finally|Eventually|Another|Although|Each\ of
    |In\ (?:addition,|return|turn|contrast|particular)|As\ a\ result,|As\ well|For\ (?:example|instance)|Now\ that
    |The\ (?:latter|former|same|rest|group|proposal))\b
    |[他她它其该这此那但而且]|上述|同时|同期|另外|因此|所以|然而|为此|对此|随后|两[人者]|作为交换|自同日)""",
    re.VERBOSE,
)
_POINTS_BACK = re.compile(
    r"\b(?:this|these|those|such(?! as))\b(?! (?:year|month|quarter|week|policy|agreement|who))|\btherefore\b"
    r"|\b(?:the|on) same\b|[这该此][笔项些批次种]|为此",
    re.IGNORECASE,
)
_VERB = any_of(r"is are was were has have had will would must shall should can may \w{3,}ed")
_DEBRIS = re.compile(
    r"https?://|www\.|\w@\w|[|\ufffd\x00-\x08]|\.{4}|\b\w*[a-z][A-Z][a-z]?[A-Z]\w*|\s[,.&*(][a-z]{4}"
)
_ENDED = re.compile(r"[.。!！;；][\"'”’)）]*(?:\[\d+\])*$")
_MARKER = re.compile(
    r"^(?:[-*•●▪◦]\s*|\(?(?:\d{1,2}|[a-z])[.)]\s+|\d{1,2}、|[(（][\d一二三四五六七八九十]+[)）])"
)
MAX_WORDS = 75


def is_statement(sentence: str) -> bool:
    """Whether it is a whole statement, and not a label, a fragment, a question or garbled text."""
    text, words = _MARKER.sub("", sentence), length(sentence)
    if (
        not 6 <= words <= MAX_WORDS
        or _DEBRIS.search(text)
        or text.endswith((":", "：", "?", "？", "…", ",", "，"))
    ):
        return False
    if text.count("(") != text.count(")") or text.count("“") != text.count("”"):
        return False
    if HAN.search(text):
        return bool(_ENDED.search(text)) or ("，" in text and words >= 10)
    plain = re.findall(r"\b[a-z]{2,}\b", text)
    if re.match(r"[a-z]+\b", text) or len(plain) < 0.35 * words:
        return False
    return bool(_ENDED.search(text)) or (text != sentence and bool(_VERB.search(text)))


def dangles(sentence: str) -> bool:
    """Whether it leans on the sentence before it. Late in a sentence, "this" mostly points within it."""
    text = _MARKER.sub("", sentence)
    return bool(_OPENS_ON_CONTEXT.match(text) or _POINTS_BACK.search(text[: max(len(text) * 6 // 10, 45)]))


def adversity(sentence: str) -> int:
    """How many different words of trouble it has, up to three."""
    return min(len({word.lower() for word in ADVERSE.findall(REASSURING.sub("", sentence))}), 3)


def is_procedure(sentence: str) -> bool:
    return bool(_PROCEDURE.search(sentence)) and not MONEY.search(sentence)


def worth(sentence: str) -> float:
    """About 1 for a plain statement: more for amounts, dates and outcomes, less for talk and praise."""
    score = 1 + 0.7 * bool(MONEY.search(sentence)) + 0.5 * bool(figures(_MARKER.sub("", sentence)))
    score += 0.2 * bool(years(sentence) or DATE.search(sentence)) + 0.2 * bool(_OUTCOME.search(sentence))
    for pattern, factor in ((_TALK, 0.6), (_PRAISE, 0.5), (_PERSONAL, 0.5)):
        score *= factor if pattern.search(sentence) else 1
    return score * min(1, 45 / length(sentence)) ** 0.5 * (0.5 if sentence.endswith(("!", "！")) else 1)
