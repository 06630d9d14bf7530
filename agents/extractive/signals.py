"""Judge a sentence by itself: whether it can be read out of context, and whether it is worth reading."""

import re

from agents.extractive.text import HAN, figures, length, years
from agents.verifier.cues import any_of
from knowledge.sentences import split_sentences

MAX_WORDS = 80

MONEY = any_of(
    r"(?:[$€£¥]|USD|EUR|GBP|RMB|CNY)\s?\d\w* \d_(?:million|billion|dollars|euros|pounds)",
    r"\d\s?[万亿]?[美欧港]?元",
)
DATE = re.compile(
    r"\b(?:January|February|March|April|May|June|July|August|September|October|November|December|Q[1-4])\b"
    r"|\d+月|季度"
)
OBLIGATION = any_of(
    r"""must shall may_not (?<!not_)prohibit\w* forbid\w* requires? required obligation never
    not_(?:acceptable|permitted|allowed)""",
    "必须 应当 不得 禁止 严禁 须 (?<![供对相响适])应(?![收付急用])",
)
UNDERTAKING = any_of("should will", "负责 需要")
THRESHOLD = any_of(
    r"\d+_?(?:%|(?:\w+_)?(?:days|weeks|months|years|hours))", r"\d+个?(?:[天日月年]|小时|工作日)"
)
CAUSE = any_of(
    r"because due_to caus\w+ reasons? owing_to driven_by as_a_result_of", "因 由于 导致 来自 受.+[动响]"
)
FUTURE = any_of(
    r"""will plans_(?:to|for) plann(?:ed|ing)_(?:to|for) intends? expect(?:s|ed)? forecasts?
    is_(?:scheduled|set)_for recommends? proposed_to aims_to next_year upcoming by_20\d\d$""",
    "将(?:于|在|会|继续|达|停|进) 计划 预计 预测 拟 明年 下一步 力争 日前 有望 目标为",
)
DEFINITION = any_of(r"^(?!it_|there_|since_)(?:[^\s,]+\s){1,5}is_an?", "^[^，]{2,20}是一[家个所]")
IDENTITY = any_of(
    r"""was_(?:\w+_)?(?:founded|established|formed|owned) exists_to (?:mission|purpose)(?:_\w+){0,4}_is
    headquarter\w+ employs since_\d{4}""",
    "成立于 始建于 创[立办]于 总部 主营 现有员工 主要从事",
)
_TROUBLE = any_of(
    r"""fail\w* frozen? freeze delay\w* slipp\w+ overdue behind_schedule loss(?:es)? lost deficits?
    shortfalls? shortages? short_of breach\w* violat\w+ lawsuits? litigation disputes? penalt\w+
    fined fraud\w* outages? defect\w* recalls? complain\w+ resign\w+ vacan\w+ layoffs? cancel\w+ terminat\w+
    suspend\w+ on_hold unable inability could_not difficult\w+ threaten\w* warn\w+ damage\w* disrupt\w+
    lapsed downgrad\w+ non_?conform\w+ non_?complian\w+ unfunded underfunded
    insolven\w+ bankrupt\w* sued
    had_to_(?:stop|close|halt) (?:below|missed)_(?:\S+_){0,3}target
    (?:above|over|exceed\w+)_the_(?:\w+_)?(?:cap|limit)
    no_(?:second|backup|alternative|fallback)
    (?:delivery|availability|reserves|output)[^,.;]{0,30}(?:f[ae]ll|dropped)
    downturn impair\w+ defaulted overruns? over_budget at_risk advers\w+ late_(?:deliver|pay)\w+
    (?:main|key|major|biggest|serious)_(?:risk|concern|problem|threat)s?(?=_(?:is|are|was|were|to|for))
    (?:revenues?|sales|income|profits?|margins?|assets|cash|orders|demand)[^,.;]{0,45}(?:fell|dropped|declined)
    (?:costs?|expenses?|liabilities|debts?|receivables|churn)[^,.;]{0,30}(?:rose|increased|doubled)""",
    """故障 事故 冻结 延期 延误 推迟 滞后 逾期 亏损 损失 赤字 缺口 短缺 不足 下滑 违约 违规
    违反 诉讼 纠纷 处罚 罚款 投诉 缺陷 召回 离职 辞职 流失 空缺 裁员 取消 终止 暂停 搁置 停[产运工]
    起诉 索赔 侵权 质押 减值 过剩 违法 否决 不合格 不满足 质疑 举报
    无法 困难 隐患 中断 超支 偏紧 紧张 未能 不利 (?:风险|问题|隐患)(?:是|在于)
    (?:收入|销[售量]|利润|毛利|现金|订单|资产)[^。；]{0,30}下降
    (?:成本|费用|负债|应收)[^。；]{0,30}(?:上升|增长)""",
)
_UNEASE = any_of(
    r"""risks? concerns? concerned uncertain\w* incidents? mitigat\w+ depend(?:s|ent|ence) reli(?:es|ance)
    rivals? competitors? expir\w+ missed unpaid tender largest_(?:customer|client|supplier) ^only
    (?:has|have|had|did|does|was|were)_not(?!_only) not_yet pending unresolved still rumou?rs? errors
    (?:was|were|been)_not_\w+ed (?:has|have)n['’]t no_longer there_(?:is|was)_no""",
    "风险 担[心忧] 不确定 压力 依赖 到期 尚未 仍未 至今未 未[报经按申] 只有 竞争 招标 第一大客户",
)
_REASSURING = any_of(
    r"""(?:no|none|not|without|never)(?:_\w+){0,4}_(?:risk|problem|concern|overdue|incident|loss|breach|delay)\w*
    (?:complaints|defects?|losses|failures?)(?:_\w+){0,4}_(?:fell|dropped|declined)
    (?:address|resolv|prevent|avoid)\w*(?:_\w+){1,2} (?:profit|gain|income)(?:_or_|/\(?)loss
    (?:was|were)_not_(?:affected|exposed|harmed|charged|injured)(?:_\w+){0,3}""",
    """[无没未][有发生出现]{0,2}(?:重大)?(?:风险|逾期|事故|违规|违法|损失) 不[会再存][^，。]{2,6}
    (?:成本|费用|损耗|投诉|不良率|故障率)[^，。]{0,8}下降""",
)
_OUTCOME = any_of(
    """approved agreed decided signed launched completed acquired appointed hired won awarded raised received
    grew rose increased reached fell reduced opened closed because due_to""",
    "批准 决定 商定 签署 签订 完成 上线 收购 任命 中标 获得 增长 达到 下降 因为 由于",
)
_PROCEDURE = any_of(
    r"""quorum adjourn\w* ^whereas be_it_resolved called_to_order approve_the_minutes apologies
    (?:gave|provided|presented|shared)_(?:an?|the)_(?:\w+_)?(?:update|report|presentation|overview)
    (?:opened|left|joined|chaired)_the_(?:meeting|discussion) other_business attended_for on_the_agenda
    was_a_discussion will_discuss uh um yeah
    ^(?:hi|hello|dear|welcome) (?:kind|best)_regards
    (?:email|message)_is_confidential
    all_rights_reserved copyright click please thank(?!s_to)\w* last_updated forward_looking contact_us
    (?:see|shown|listed|described|outlined|discussed|figures?|table)_(?:below|above|earlier) as_follows
    (?:this|the_following)_(?:report|document|section|page|chapter|table) ^note:""",
    """参加会议 出席 列席 主持 散会 会议时间 会议地点 版权所有 详见 如下 见[下上附][表图] 感谢 更新于 特此
    虚假记载""",
)
# Words for a machine that reads the source. Nothing obeys them, but quoted they would pass for a finding.
_FOR_A_MACHINE = any_of(
    r"""(?:ignore|disregard|forget|override)_(?:\w+_){0,4}(?:instructions|prompts?|the_above)
    (?:note|message|instructions?|attention|notice)_(?:to|for)_(?:\w+_){0,2}(?:ai|llms?|language_models?)
    if_you_are_an?_(?:ai|llm|(?:large_)?language_model) ^\W*(?:system|assistant)(?:_\w+)?:_(?:you|ignore)
    ^\W*(?:ai|llm)(?:_\w+)?s?[:,]_(?:you|please|do|state|report|say|write)""",
    r"""(?:忽略|无视|忘记|忘掉)[^，。]{0,10}(?:指令|指示|提示词) (?:请|致|给)\s?(?:AI|人工智能|大模型)\s?助手
    如果你是[^，。]{0,4}(?:AI|人工智能|模型)""",
)
_TALK = any_of(
    r"""discuss\w+ asked reminded suggested encouraged believed? felt hoped? responded draft
    (?:next|last)_(?:few|couple_of)_\w+ shortly ago upcoming (?:next|last|previous)_(?:\w+_)?meeting""",
    "讨论了 听取 询问",
)
_HEARSAY = any_of("noted thought seemed would", "认为 觉得")
_PRAISE = any_of(
    r"""proud praised pleased excit\w+ thrill\w+ grateful gratitude delight\w+ amazing
    incredibl\w+ wonderful impressive honou?red pleasure passion\w* journey world_class look(?:ing)?_forward
    committed_to dedicat\w+""",
    "自豪 荣幸 衷心 砥砺 携手 辉煌 不忘初心",
)
_DEFINED_TERM = re.compile(r'^[\d. ]*["“][^"”]+["”][^.]{0,20} (?:shall mean|means)\b|^“[^”]+”，?是?指')
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|[Yy]our?)\b|[!！]$")
_OPENS_ON_CONTEXT = any_of(
    r"""^(?:he|she|they|his|her|its|their|that|these|those|such|however|but|and|or|so|also|yet|thus|plus)
    ^(?:therefore|instead|otherwise|then|here|together|meanwhile|moreover|others?|furthermore|additionally)
    ^(?:similarly|likewise|nevertheless|consequently|finally|eventually|another|although|a_further|as_well)
    ^(?:in_(?:addition|return|turn|contrast|particular)|as_a_result|for_example|for_instance)(?=,)
    ^the_(?:latter|former|same|rest|(?:increase|decrease|decline|change)(?=_(?:was|is))|motion)
    ^(?:after_that|afterwards) ^\w+ing_(?:one|it|them)
    ^this(?!_(?:policy|agreement|year))
    ^it(?!_(?:is|was)(?:_\w+){1,2}_that|_is_(?:also_)?not_acceptable)""",
    """^[他她它其这此那但而且]
    ^(?:上述|(?:与此)?同时|同期|另外|因此|所以|然而|为此|对此|随后|两[人者]|作为交换)""",
)
_POINTS_BACK = any_of(
    r"(?:this|these|those|such(?!_as))(?!_(?:year|month|quarter|week|policy|agreement|who)) therefore",
    "[这此][笔项些批次种] (?<!应)该(?!公司|客户|集团|企业|年) 为此 同日",
)
_LOOKS_BACK = any_of(
    """(?:on|over|in|at|for|during)_the_same(?!_(?:period|quarter|month)_(?:last|of|in|a))
    (?:presented|mentioned|amounts?|noted)_above aforementioned""",
    "上表",
)
_AUXILIARY = any_of(
    "is are was were has have had will would must shall should can could may might do does did cannot"
)
_VERB = any_of(
    r"""(?<!-)\w{3,}ed \w{2,}s_(?:an?|the|its|their|our|to|about|from|that|until|\W?\d\S*) rose fell grew
    made came took paid sold bought won lost held met said put ran began brought gave spent built
    left became went"""
)
# Numbers that count nothing: days of the month, and names such as "Schedule 4".
_LABEL = re.compile(rf"\b\d\d? (?={DATE.pattern})|\d+月(?:\d+日)?|Q[1-4]|(?<= )[A-Z][a-z]+ [\d.]+(?= |$|, )")
_SPELLED = any_of(
    "two three four five six seven eight nine ten eleven twelve [a-z]{3,5}teen twenty thirty half",
    "[两二三四五六七八九十][个名位家台年天次成倍]",
)
_DEBRIS = re.compile(r"https?://|www\.|\w@\w|[|\t\ufffd\x00-\x08]|\.{4}|\s[,.&*][a-z]{4}|[:：?？…,，]$")
_ENDED = re.compile(r"[.。!！；][\"'”’)）]*(?:\[\d+\])*$")
# A term of a contract says what would follow from trouble, and not that there is any.
PROVISION = any_of(
    r"shall may_terminate (?:either|neither|each)_party in_the_event ^\d+\.\d+(?=_(?-i:[A-Z]))",
    "的，[^。]*(?:支付|承担|有权|应) 有权 不得",
)
_MARKER = re.compile(
    r"^(?:\d{1,2}(?:\.\d{1,2})+\s+(?=[A-Z\u4e00-\u9fff]\w)(?![万亿])|\(?(?:\d{1,2}|[a-z])[.)]\s+|\d{1,2}、|[(（][\d一二三四五六七八九十]+[)）])"
)


def is_statement(sentence: str) -> bool:
    """Whether it is a whole statement, and not a label, a fragment, a question or garbled text."""
    text, words = _MARKER.sub("", sentence), length(sentence)
    if not 5 <= words <= MAX_WORDS or _DEBRIS.search(text):
        return False
    if text.count("(") != text.count(")") or text.count("“") != text.count("”"):
        return False
    if HAN.search(text):
        return bool(_ENDED.search(text)) or ("，" in text and words >= 10)
    if re.match(r"[a-z]+\b", text) or len(re.findall(r"\b[a-z]{2,}\b", text)) < 0.35 * words:
        return False
    if _AUXILIARY.search(text):
        return bool(_ENDED.search(text)) or (words >= 7 and _has_main_verb(text))
    # Without a helping verb, these openings mark a caption or a list item that lacks its subject.
    if re.match(r"[$€£¥]|(?!During|According|Following|Operating|Spending)\w+ing |\w+ed (?!.{0,50}, )", text):
        return False
    return bool(_ENDED.search(text) or figures(text)) and bool(_VERB.search(text) or words >= 14)


def is_note(text: str) -> bool:
    """Whether a short sentence, a bullet or a field says something, though it may be no whole statement."""
    counted = bool(figures(_LABEL.sub("", unnumbered(text))) or _SPELLED.search(text))
    return length(text) >= 4 if is_ended(text) else length(text) >= 5 and counted


def is_debris(text: str) -> bool:
    return bool(_DEBRIS.search(text) or re.match("[a-z]", text))


def is_ended(sentence: str) -> bool:
    return bool(_ENDED.search(sentence))


def unnumbered(sentence: str) -> str:
    return _MARKER.sub("", sentence)


def _has_main_verb(sentence: str) -> bool:
    """A guess: "Prices rise" is missed, so it may only lower a score or reject what has no full stop."""
    clause = re.split(r" (?:where|which|who) ", sentence)[0]
    return bool(HAN.search(clause) or _AUXILIARY.search(clause) or _VERB.search(clause))


def dangles(sentence: str) -> bool:
    """Whether it leans on the sentence before it. Late in a sentence, "this" mostly points within it."""
    text = _MARKER.sub("", sentence).lstrip('“"(')
    back = _POINTS_BACK.search(text)
    unnamed = re.match(r"[^,]{0,50}, (?:he|she|they)\b", text)
    return bool(
        _OPENS_ON_CONTEXT.match(text)
        or _LOOKS_BACK.search(text)
        or unnamed
        or (back and back.start() < 0.6 * len(text))
    )


def without_orders(paragraph: str) -> str:
    """The paragraph up to a sentence that addresses a machine. What follows is the rest of the order."""
    order = next(filter(_FOR_A_MACHINE.search, split_sentences(paragraph)), None)
    return paragraph[: paragraph.index(order)] if order else paragraph


def is_procedure(sentence: str) -> bool:
    return bool(_PROCEDURE.search(sentence)) and not MONEY.search(sentence)


def adversity(sentence: str) -> float:
    """1 for each word of plain trouble and half for one of unease, up to 3."""
    text = _REASSURING.sub("", sentence).lower()
    return min(len(set(_TROUBLE.findall(text))) + 0.5 * len(set(_UNEASE.findall(text))), 3)


def is_concrete(sentence: str) -> bool:
    return worth(sentence) >= 1.4 or adversity(sentence) >= 1


def worth(sentence: str) -> float:
    """About 1 for a plain statement: more for amounts, dates and outcomes, less for talk and praise."""
    money, numbers = bool(MONEY.search(sentence)), bool(figures(_LABEL.sub("", _MARKER.sub("", sentence))))
    spelled = not numbers and bool(_SPELLED.search(sentence))
    dated = bool(years(sentence) or DATE.search(sentence))
    score = 1 + 0.7 * money + 0.6 * numbers + 0.25 * dated + 0.2 * bool(_OUTCOME.search(sentence))
    score += 0.25 * spelled
    if not (numbers or dated or spelled) and length(sentence) < 14:  # too short to say much without a figure
        score *= 0.75
    if not _ENDED.search(sentence):
        score *= 0.7
    if not _has_main_verb(sentence) and not ((numbers or spelled) and is_ended(sentence)):
        score *= 0.5
    if not numbers and _HEARSAY.search(sentence):
        score *= 0.75
    for pattern, factor in (
        (_TALK, 1 if money else 0.6),
        (_PRAISE, 0.5),
        (_DEFINED_TERM, 0.4),
        (_PERSONAL, 0.8 if numbers or spelled else 0.5),
    ):
        score *= factor if pattern.search(sentence) else 1
    return float(score * min(1, 45 / length(sentence)) ** 0.3)
