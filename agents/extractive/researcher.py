"""Search, and choose the sentences that serve a section, answer a question or bear on a policy."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from agents.desk import Desk
from agents.extractive import goals, signals
from agents.extractive.answers import answer, near_misses
from agents.extractive.code import are_marks, flagged_lines
from agents.extractive.comparisons import one_side
from agents.extractive.demands import Demand
from agents.extractive.excerpts import Excerpt, Rarity, best, listed_rules, statements
from agents.extractive.planner import ANSWER, EVIDENCE, RULES, SIDE
from agents.extractive.policies import policies_among
from agents.extractive.reading import HITS, are_few, read, search
from agents.extractive.sections import SENTENCES, section
from agents.extractive.text import length
from agents.protocol import Notes, Work
from agents.tools.passages import READ_DOCUMENT, ReadDocument
from agents.tools.sources import LIST_SOURCES, NoArguments, SourceInfo
from knowledge.search.words import terms

WORDS_A_POLICY = 200
_NOTHING = {"en": "The sources say nothing on: {}", "zh": "资料中没有找到相关内容：{}"}
_CLOSE = {"en": "No sentence plainly answers: {}", "zh": "没有找到直接回答此问题的语句：{}"}
_RISKS = "Risks"
_TROUBLE = "concern problem failure delay loss dispute shortage 风险 问题 故障 延期 亏损 纠纷"


def research(desk: Desk) -> Work:
    """Claims that come with an open question only come close to answering it."""
    job, sure = desk.assignment, True
    if job.node_key.startswith(SIDE):
        names = [one.name for one in _subjects(desk) if one.name in job.queries]
        chosen = one_side(read(desk, names, count=200), job.intent.splitlines())
    elif job.node_key.startswith(ANSWER):
        chosen, sure = _answer(desk)
    elif job.node_key.startswith(RULES):
        chosen = _rules(desk)
    elif job.node_key.startswith(EVIDENCE):
        chosen = _evidence(desk, _subjects(desk))
    elif are_marks(job.queries):
        chosen = flagged_lines(job.queries, search(desk, job.queries))
    else:
        chosen = section(desk, _subjects(desk), job.title, job.queries)
    gaps = () if chosen and sure else ((_CLOSE if chosen else _NOTHING)[job.language].format(job.title),)
    return Work(claims=tuple(excerpt.claim() for excerpt in chosen), notes=Notes(open_questions=gaps))


def _answer(desk: Desk) -> tuple[list[Excerpt], bool]:
    """The sentences, and whether they answer the question or only come close."""
    job, question = desk.assignment, desk.assignment.intent
    if goals.asks_for_risks(question):
        documents = _subjects(desk)
        if found := section(desk, documents, _RISKS, [_RISKS, _TROUBLE] if not are_few(documents) else []):
            return found, True
    asked = [*job.brief.conversation[-1:], *goals.questions(job.goal)]
    earlier = dict(pairwise(reversed(asked))).get(question, "")
    # The question's own wording can crowd out its subject, so a miss is tried again with plain words.
    for query, top in ((question, 12), (" ".join(sorted(Demand(question).terms)), HITS)):
        passages = search(desk, [query], top)
        if found := answer(question, passages, earlier):
            return found, True
    return near_misses(question, passages), False


def _subjects(desk: Desk) -> Sequence[SourceInfo]:
    """The documents other than policies."""
    sources = desk.use(LIST_SOURCES, NoArguments())
    policies = policies_among(sources, desk.assignment.goal)
    return [document for document in sources.documents if document not in policies] or sources.documents


def _rules(desk: Desk) -> list[Excerpt]:
    name = desk.assignment.queries[0]
    passages = desk.use(READ_DOCUMENT, ReadDocument(document=name, count=200)).passages
    subject = set(terms(name.rpartition(".")[0]))
    scores = {
        excerpt: _binding(excerpt.text) * (1.2 if excerpt.terms & subject else 1) * excerpt.directness
        for excerpt in statements(passages) + listed_rules(passages)
    }
    rules = best(scores, limit=SENTENCES, floor=min(0.6, max(scores.values(), default=0)))
    words = accumulate(length(rule.text) for rule in rules)
    return [rule for rule, total in zip(rules, words, strict=True) if total <= WORDS_A_POLICY]


def _binding(rule: str) -> float:
    force = 1 if signals.OBLIGATION.search(rule) else 0.6 if signals.UNDERTAKING.search(rule) else 0.2
    return force * (1.4 if signals.THRESHOLD.search(rule) or signals.MONEY.search(rule) else 1)


def _evidence(desk: Desk, documents: Sequence[SourceInfo]) -> list[Excerpt]:
    """For each rule, the sentences elsewhere that share a phrase and a good part of its rarer words."""
    rules = [finding.text for finding in desk.findings]
    names = {document.name for document in documents}
    passages = [passage for passage in search(desk, rules, top=12) if passage.document in names]
    excerpts = statements(passages)
    rarity, chosen = Rarity(excerpts), []
    phrases = {excerpt: set(pairwise(terms(excerpt.point))) for excerpt in excerpts}
    uses = Counter(phrase for passage in passages for phrase in set(pairwise(terms(passage.text))))
    for rule in rules:
        # Names and titles turn up everywhere, and say nothing of whether a rule was kept.
        wanted = terms(re.sub(r"(?<= )[A-Z]\w+|\d+", " ", signals.OBLIGATION.sub(" ", rule)))
        rare = {phrase for phrase in pairwise(wanted) if uses[phrase] <= 4}
        scores = {
            excerpt: rarity(excerpt.terms & set(wanted)) / rarity(set(wanted)) + 0.05 * len(rare & own)
            for excerpt, own in phrases.items()
            if rare & own
        }
        chosen += best(scores, limit=2, floor=max(0.27, 0.6 * max(scores.values(), default=0)))
    return list(dict.fromkeys(chosen))
