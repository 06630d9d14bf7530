"""Take a goal apart: its questions, the parts that it lists, and what it is about."""

import re

from agents.extractive.text import HAN, length
from agents.verifier.cues import any_of
from knowledge.search.words import STOP_WORDS
from knowledge.sentences import split_sentences

POLICY = any_of(
    r"polic(?:y|ies) complian\w+ comply code_of_conduct rules regulations? guidelines?",
    "政策 制度 合规 规定 准则 守则 办法 规范",
)
_CHECKS = any_of(
    r"check\w* against compl[yi]\w* breach\w* violat\w+ follows?", "对照 检查 核查 合规 符合 违反"
)
_ASKS = re.compile(
    r"^(?:(?:who|whom|whose|what|when|where|which|why|how|tell me|calculate|compute|count)\b"
    r"|(?:is|are|was|were|did|does|has|have|can)\s)|[?？]$|多少|谁|什么|哪|是否|何时|吗。?$",
    re.IGNORECASE,
)
_COMMISSIONS = any_of(
    r"""(?:^|(?<=[,.]\s)|please_|you_)(?:write|prepare|draft|produce|review|assess|diagnose|(?:analy|summari)[sz]e)
    brief_me""",
    "撰写 写一 起草 (?:分析|评估|审查|总结|梳理|诊断)(?!.*[?？])",
)
_DECISION = any_of(
    r"(?:^|(?<=\W\s))should_we is_it_(?:worth|wise|safe)_to do_you_recommend and_recommend",
    "是否(?:应该?|值得) 并推荐 该不该 要不要 值不值",
)
_GIST = any_of(
    r"""^tell_me_about ^what_(?:is|are)_(?:this|these)_(?:\w+_)?about ^what_happened\W*$
    ^what_are_the_(?:main|key)_(?:points|takeaways|facts)""",
    "[讲说写]了些?什么 主要内容是",
)
_TROUBLES = any_of(
    """^(?:what|which)_(?:are|were)_(?:\\S+_){0,3}(?:risks|concerns|problems|issues|red_flags)
    ^(?:what|which|are_there_any|any)_(?:risks|concerns|problems|issues|red_flags)""",
    "(?:哪些|什么|有何)(?:主要)?(?:风险|问题|隐患) (?:风险|问题|隐患)(?:有哪些|是什么)",
)
_AUDIENCE = re.compile(r" for (?:the|our|my|an?|new) [a-z -]+\.?$")
_TOPIC = re.compile(
    r"(?:.*\b(?:summari[sz]e|review|assess|(?:brief me|briefing|summary|overview) (?:on|of)|tell me about))"
    r" ([^:,(.]+)\.?"
    r"|.*(?:总结|概括|介绍|梳理|评估)(?:一下)?(?:这[个份些]|该)?([^，：、。]+?)(?:的?情况)?。?",
    re.IGNORECASE,
)
_ORDERED = re.compile(
    r"(?:write|prepare|draft|produce) (?:me |us )?an? (?:short |brief )?([^.,:(]+?)"
    r"(?: (?:covering|including|from|using|based|that|and|with)\b|[.,:(]| \(|$)"
    r"|(?:撰写|起草|写)一[份篇个]([^，。：（、]+)(?:[，。：（]|$)",
    re.IGNORECASE,
)
_OF_A_MEETING = any_of("decisions action_(?:items|points)", "决定 决议 待办事项 行动项")
_GENERIC = any_of(
    """overview briefing one_page points? takeaways? facts situation issues findings everything happened
    risks? concerns? problems red_flags text papers? articles? folder quick executive spreadsheet""",
    "要点 重点 概况 简要 简单 风险 问题 隐患 对比 比较 [讲说]了",
)
_BARE_LIST = re.compile(r"^((?:[^,，、.。:：?？]{2,30}[,，、] ?){2,}[^,，、.。:：?？]{2,40})[.。]?$")
_BROAD = any_of("^what_are ^how_is", "哪些 如何 怎么?样")
_BRACKETED = re.compile(r"[(（]([^()（）]*[,，、;；][^()（）]*)[)）]")
_LISTED = re.compile(
    r"(?:[:：]|\b(?:cover(?:ing)?|including|focus(?:ing)? on|in terms of)\b|包括|涵盖|覆盖|重点关注|重点分析)"
    r"([^.。?？:：]+)",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)、])\s*(.+)$", re.MULTILINE)
_ASPECTS = re.compile(
    r"^(?!From|Using|With|In)\w+ (?:the|its|their|our) ((?:[\w -]{3,30}, )+[\w -]{3,60}?)(?: of |\.|$)"
)
_CHINESE_LIST = re.compile(r"(?:的|从|分析|评估|总结|梳理)((?:[^，。、的]{2,8}、)+[^，。、]{2,16})")
_NEXT_CLAUSE = re.compile(
    r",? (?:and|then) (?:check|compare|say|tell|then)\b.*|[，；]\s*(?:并|同时|再).*|等.*"
    r"|[两二三四五六七八几\d]?个?(?:方面|角度|维度).*"
)
_SEPARATOR = re.compile(r"[,;，、；]\s*(?:and\s+)?|\s+and\s+(?=[^,;]*$)|(?:以及|和|及|与)(?=[^，、；]*$)")
_INSTRUCTION = any_of(
    r"""please write prepare draft produce give tell describe explain state set_out list report reports
    summar\w+ analy[sz]\w+ review assess\w* check compare identify find documents? files? sources? attached
    provided say says main key most important brief short any using based against cover\w* including no more
    words many much said meetings minutes notes briefing diagnos\w+ code_?base""",
    """请 帮我 根据 基于 撰写 一份 一下 写 报告 简报 分析 总结 概括 概述 介绍 说明 列出 梳理 评估 对照 检查
    诊断 代码库 并?给出 进行 这些 这家 这个 资料 材料 文档 文件 主要 内容 情况 关于 以及 包括 为什么 什么
    多少 哪些 哪个 哪里 哪 是否 如何 怎样 是 谁 的 了 吗 和""",
)
_NEXT_QUESTION = re.compile(
    r"(?:,? and|;) (?=(?:who|what|when|where|which|why|how)\b.)"
    r"|,? and (?=(?:is|was|did|does|can) (?:any|it |we |the ))|, (?=(?:what|why|how) )|[，；]",
    re.IGNORECASE,
)
# Only short nouns are told apart: "research and development costs" is one thing.
_NOUN = r"(?:the |its |their )?(?:(?:main|key|total|net|gross|operating|average|next|expected) )?[a-z]+"
_SEVERAL_THINGS = (
    re.compile(
        rf"((?:What|Who|How much) (?:is|are|was|were) (?:the )?(?:[\w ]+['’]s? )?)"
        rf"({_NOUN}(?:, {_NOUN})*,? and {_NOUN})((?: (?:of|for|in|to|at|on|from|during) .+)?\??)",
        re.IGNORECASE,
    ),
    re.compile(
        r"(.*[的年月]|)((?:[^\W\d的]{2,4}、)*[^\W\d的]{2,4}(?<![参涉普共总饱])[和与及][^\W\d的]{2,3}?)(?:分别|各)?([是有为如怎].+)"
    ),
)
_AND = re.compile(r",? and (?:the )?|, (?:the )?|[、和与及]")
MAX_PARTS = 8


def is_question(text: str) -> bool:
    """Whether a few sentences could answer it. A decision or a gist takes a report."""
    text = text.strip()
    return bool(_ASKS.search(text)) and not any(one.search(text) for one in (_COMMISSIONS, _DECISION, _GIST))


def asks_for_decision(goal: str) -> bool:
    return bool(_DECISION.search(goal))


def asks_for_risks(question: str) -> bool:
    return bool(_TROUBLES.search(question.strip()))


def questions(goal: str) -> list[str]:
    """The goal's questions. One that has several parts gives a question for each."""
    asked = (_BULLET.sub(r"\1", sentence) for sentence in split_sentences(goal))
    clauses = (clause for question in filter(is_question, asked) for clause in _clauses(question))
    return list(dict.fromkeys(part for clause in clauses for part in _each_thing(clause)))[:MAX_PARTS]


def _clauses(question: str) -> list[str]:
    """Two of "Who signed it, and when does it end?", and one of "In 2024, who signed it?"."""
    clauses = _NEXT_QUESTION.split(question.rstrip("?？。"))
    if len(clauses) == 1 or not all(is_question(clause) and keywords(clause) for clause in clauses):
        return [question]
    return [clause[0].upper() + clause[1:] + ("？" if HAN.search(clause) else "?") for clause in clauses]


def _each_thing(question: str) -> list[str]:
    for pattern in _SEVERAL_THINGS:
        if match := pattern.fullmatch(question):
            things = _AND.split(match[2])
            return [_agreeing(match[1], thing) + thing + match[3] for thing in things]
    return [question]


def _agreeing(opening: str, thing: str) -> str:
    return opening if thing.endswith("s") else opening.replace(" are ", " is ").replace(" were ", " was ")


def commissions_report(goal: str) -> bool:
    """Whether the goal wants more than answers to its questions."""
    return not questions(goal) or any(_COMMISSIONS.search(sentence) for sentence in split_sentences(goal))


def is_broad(goal: str) -> bool:
    """Whether it asks after a whole subject, as "What are the main risks?" does, and not after one fact."""
    return bool(_BROAD.search(goal)) and length(keywords(goal)) <= 3 and len(questions(goal)) <= 1


def wants_policy_check(goal: str) -> bool:
    return bool(POLICY.search(goal) and _CHECKS.search(goal))


def parts(goal: str) -> list[str]:
    """The topics that the goal lists: as bullets, in brackets, or after a colon or "covering"."""
    found = _BULLET.findall(goal)
    bare = () if _COMMISSIONS.search(goal) or is_question(goal) else (_BARE_LIST,)
    for pattern in (_BRACKETED, _LISTED, _ASPECTS, _CHINESE_LIST, *bare):
        if not found and (match := pattern.search(goal)):
            found = _SEPARATOR.split(_NEXT_CLAUSE.sub("", match.group(1)))
    found = found or _OF_A_MEETING.findall(goal)
    tidy = (re.sub(r"^(?:its|their|the|our)\s+|^其|[\s.。]+$", "", part.strip()) for part in found)
    topics = (part for part in tidy if keywords(part) and length(part) <= 12 and not is_question(part))
    return list(dict.fromkeys(topics))[:MAX_PARTS]


def is_only(goal: str) -> bool:
    """Whether its one part is all that it wants, as in "List the action items"."""
    return bool(_OF_A_MEETING.search(goal)) and bool(re.match("(?i:list|extract)|请?列出", goal))


def keywords(text: str) -> str:
    """The text without the words that only say what to do."""
    words = re.findall(r"\w+(?:[.,'’-]\w+)*", _INSTRUCTION.sub(" ", text))
    kept = (word for word in words if word.lower() not in STOP_WORDS and not HAN.fullmatch(word))
    return " ".join(kept)[:500]


def about(goal: str) -> str:
    """The words that say what a goal is about, without those for its reader and its kind of report."""
    return keywords(_GENERIC.sub(" ", _AUDIENCE.sub("", goal)))


def topic(goal: str) -> str:
    """What a plain goal wants summed up, as typed: "the outage" in "Summarise the outage for the board"."""
    head = re.split(r"[,，:：(（]| covering ", goal)[0] if parts(goal) else goal
    match = _TOPIC.fullmatch(_AUDIENCE.sub("", head.strip()))
    found = next(filter(None, match.groups())) if match else ""
    if about(found) and length(found) <= 8:
        return found
    return ("、" if HAN.search(goal) else ", ").join(parts(goal)[:4])


def ordered(goal: str) -> str:
    """The goal's own name for its report: "credit memo on Acme" in "Write a credit memo on Acme"."""
    match = _ORDERED.search(goal)
    found = (match[1] or match[2]) if match else ""
    return found if 1 < length(found) <= 14 else ""


def subject(goal: str) -> str:
    """Whom an English goal is about, if it names anyone: "Acme Ltd" in "a review of Acme Ltd in 2024"."""
    match = re.search(r"\b(?:of|on|about|for) ((?:the )?[A-Z][\w&'’-]+(?: [A-Z&][\w&'’-]*)*)", goal)
    return re.sub(r"['’]s?$", "", match.group(1)) if match else ""
