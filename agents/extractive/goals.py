"""Take a goal apart: its questions, the parts that it lists, and what it is about."""

import re

from agents.extractive.text import HAN, any_of, length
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
    r"""(?:^|,_|please_|you_)(?:write|prepare|draft|produce|review|assess|diagnose|(?:analy|summari)[sz]e)
    brief_me""",
    "撰写 写一 起草 (?:分析|评估|审查|总结|梳理|诊断)(?!.*[?？])",
)
_BROAD = any_of("^what_are ^how_is", "有哪些 如何 怎么?样")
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
    r"(?:,? and|;) (?=(?:who|what|when|where|which|why|how) )|, (?=(?:what|why|how) )|[，；]", re.IGNORECASE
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
    return bool(_ASKS.search(text.strip())) and not _COMMISSIONS.search(text.strip())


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
    for pattern in (_BRACKETED, _LISTED, _ASPECTS, _CHINESE_LIST):
        if not found and (match := pattern.search(goal)):
            found = _SEPARATOR.split(_NEXT_CLAUSE.sub("", match.group(1)))
    tidy = (re.sub(r"^(?:its|their|the|our)\s+|^其|[\s.。]+$", "", part.strip()) for part in found)
    topics = (part for part in tidy if keywords(part) and length(part) <= 12 and not is_question(part))
    return list(dict.fromkeys(topics))[:MAX_PARTS]


def keywords(text: str) -> str:
    """The text without the words that only say what to do."""
    words = re.findall(r"\w+(?:[.,'’-]\w+)*", _INSTRUCTION.sub(" ", text))
    kept = (word for word in words if word.lower() not in STOP_WORDS and not HAN.fullmatch(word))
    return " ".join(kept)[:500]


def subject(goal: str) -> str:
    """Whom an English goal is about, if it names anyone: "Acme Ltd" in "a review of Acme Ltd in 2024"."""
    match = re.search(r"\b(?:of|on|about|for) ((?:the )?[A-Z][\w&'’-]+(?: [A-Z&][\w&'’-]*)*)", goal)
    return re.sub(r"['’]s?$", "", match.group(1)) if match else ""
