"""The words, in both languages, that turn a statement: negation, condition, cause, forecast, direction."""

import re


def any_of(english: str, chinese: str = "") -> re.Pattern[str]:
    """A pattern from space-separated alternatives. English ones match whole words; `_` is a space."""
    words = "|".join(english.split()).replace("_", r"[\s-]")
    return re.compile("|".join([rf"(?<![a-z])(?:{words})(?![a-z])", *chinese.split()]), re.IGNORECASE)


HAN = re.compile("[\u3400-\u9fff]")
# "Not only" and 不仅 deny nothing, and neither do the many words that merely hold 不, 无, 未 or 非.
NEGATION = any_of(
    r"(?<!\bor\s)not(?!\s(?:only|just)) no(?!\.\s?\d|-) never cannot"
    r" neither nor none nobody nothing without [a-z]+n['’]t",
    r"不(?![仅但断同少过久管论错止锈动良足]) 没有? (?<!从)未(?![来知]) 从未 无(?![论线限数锡]) 并非 绝非",
)
DISBELIEF = any_of(
    r"den(?:y|ie[sd]) refus\w+ reject\w* (?:declined|fail\w*|unable|yet)\sto false(?:ly)? untrue ruled?\sout"
    r" unlikely doubt\w* rumou?r\w* alleg\w+ myth",
    "否认 否决 否定 拒绝 驳回 谣言 传言 谣传",
)
# What a faithful rewording of a negation may use in its place.
_DENIAL = any_of(
    r"fail\w* lack\w*"
    r" un(?:like|able|paid|met|known|changed|clear|available|approved|resolved|signed|success)\w*"
    r" absen\w+ prohibit\w* forbid\w* ban(?:s|ned)? prevent\w* avoid\w* exclud\w+ against missed stopped"
    r" declined\s(?:the|an?) turned\sdown free\sof instead rather",
    "禁止 严禁 避免 防止 缺乏 缺少 难以 失败 勿 忌",
)
# A word that carries its own negation: "non-binding", "interest-free", 非约束性.
SELF_NEGATED = re.compile(
    r"\bnon[-‑][a-z]+|\b[a-z]+[-‑]free\b|(?<![除南])非(?![常洲])[\u3400-\u9fff]{2,4}", re.I
)
CHINESE_MODAL = re.compile("^(?:得|能够?|可[以能]?|应[当该]?|准|允?许)")  # 不得用于 denies 用于
PROHIBITION = any_of(
    r"(?:must|shall|may|should|can)\s?not (?:must|should|can)n?['’]t not\s(?:be\s)?(?:allowed|permitted)"
    r" no[t]?\s(?:more|less|fewer|later|earlier|longer)\sthan",
    "不得 不能 不可 不准 不许 不允许 不应 不超过 不低于 不少于",
)
# A prohibition may be restated as a bar or a bound.
RESTRICTION = any_of(
    r"only bar(?:s|red)? preclud\w+ restrict\w* limit\w* cap(?:s|ped)? ceiling maximum minimum within"
    r" at\s(?:most|least) up\sto breach\w* violat\w+",
    "只能 只可 仅限 限于 上限 下限 最多 至多 至少 最高 最低 以内 违反 违规",
)
# Only one with a way out can be restated as a duty: "not without approval" as "needs approval".
DUTY = any_of(r"needs? requir\w+ must", "须 需")
WAY_OUT = any_of(
    r"without unless until before except exceed\w* than", "未经 除非 除外 前 否则 超过 低于 少于"
)
CONDITION = any_of(
    r"if unless provided\sthat providing\sthat subject\sto on\scondition as\slong\sas assuming only\swhen"
    r" in\sthe\sevent conditional contingent except depend(?:s|ing)\son",
    "如果 假如 倘若 若(?!干) 除非 只要 只有 一旦 前提 条件下 取决于 除外",
)
SUPPOSITION = any_of(r"assum\w+ suppos\w+ if scenario", "假设 假定 假如 如果 若(?!干) 情景")
CAUSE = any_of(
    r"because due\sto owing\sto thanks\sto caus(?:e[sd]?|ing) driven\sby drove as\sa\sresult\sof led\sto"
    r" result(?:s|ed|ing)\s(?:in|from) attribut\w+\sto stem\w*\sfrom blame\w*",
    "因为 由于 导致 造成 致使 归因 得益于 源于 原因 引起 带动",
)
FORECAST = any_of(
    r"expects? expected\sto forecasts? forecasted projected anticipates? plans?\sto planned\sto intends?\sto"
    r" aims?\sto hopes?\sto",
    "预计 预测 有望 打算 拟于 计划于 计划在",
)
# What may keep a forecast or a condition from reading as a fact.
TENTATIVE = any_of(
    r"will would may might could can should shall must likely expect\w* forecast\w* project\w* anticipat\w+"
    r" plan\w* intend\w* aim\w* hop\w+ estimat\w+ outlook guid\w+ target\w* goal budget\w* predict\w* set\sto"
    r" propos\w+ (?:fore)?sees? foresaw when once upon requir\w+ need\w* pending",
    "预 将 可 会 望 拟 计划 打算 目标 估 应 需 须 才 时",
)
RISE = any_of(
    r"r[io]se[sn]? rising increas\w+ gr[eo]w[sn]? growing climb\w* jump\w* surg(?:e[sd]?|ing) up(?!\sto)"
    r" higher doubled tripled",
    "增长 增加 上升 上涨 提高 提升 攀升 高于 增至 升至",
)
FALL = any_of(
    r"f[ae]ll(?:s|en|ing)? decreas\w+ declin\w+ drop\w* shr[aiu]nk\w* plung\w+ slump\w* down lower halved"
    r" reduc\w+",
    "下降 减少 下跌 下滑 降低 回落 缩减 低于 降至 减至",
)
SURPLUS = any_of(r"surplus(?:es)? profit(?:s|able)?", "盈余 结余 盈利 顺差")
DEFICIT = any_of(r"deficits? loss(?:es)? shortfalls?", "赤字 亏损 缺口 逆差")
OPPOSITES = ((RISE, FALL), (FALL, RISE), (SURPLUS, DEFICIT), (DEFICIT, SURPLUS))
CLAUSE_END = re.compile(r"[;；，。！？]|[,:：](?!\d)|\b(?:but|while|whereas|although)\b|但", re.I)


def is_negative(text: str) -> bool:
    return count_negatives(text) > 0


def restates_rule(claim: str, source: str) -> bool:
    """Whether the claim may keep the source's "must not" in words of its own. Only a judge can tell."""
    cues = (RESTRICTION, DUTY) if WAY_OUT.search(source) else (RESTRICTION,)
    said, given = ({word.lower() for cue in cues for word in cue.findall(text)} for text in (claim, source))
    return bool(PROHIBITION.search(source) and said - given)


def count_negatives(text: str) -> int:
    return sum(len(cue.findall(text)) for cue in (NEGATION, DISBELIEF, _DENIAL))


def is_chinese(text: str) -> bool:
    return len(HAN.findall(text)) > len(re.findall("[A-Za-z]+", text))
