"""Search, and choose the sentences that serve a section, answer a question or bear on a policy."""

import re
from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from itertools import accumulate, pairwise

from agents.desk import Desk
from agents.extractive import goals, signals
from agents.extractive.answers import answer
from agents.extractive.code import are_marks, flagged_lines
from agents.extractive.demands import Demand
from agents.extractive.excerpts import Excerpt, Rarity, best, listed_rules, statements
from agents.extractive.planner import ANSWER, EVIDENCE, RULES, named_as_policy, policies_among
from agents.extractive.relevance import Freshness, Relevance
from agents.extractive.text import length
from agents.protocol import Notes, Work
from agents.tools.passages import READ_DOCUMENT, SEARCH, PassageView, ReadDocument, Search
from agents.tools.sources import LIST_SOURCES, NoArguments, SourceInfo
from knowledge.search.words import terms

SENTENCES = 14
WORDS_A_POLICY = 200
HITS = 30
FOLLOW_UPS = 6
LEAST_SCORE = 0.7
LAST_RESORT = 0.45
MANY_DOCUMENTS = 20  # more than anyone picks by hand, so not all are about the goal's subject
_NOTHING = {"en": "The sources say nothing on: {}", "zh": "资料中没有找到相关内容：{}"}


def research(desk: Desk) -> Work:
    job = desk.assignment
    if job.node_key.startswith(ANSWER):
        chosen = _answer(desk)
    elif job.node_key.startswith(RULES):
        chosen = _rules(desk)
    else:
        sources = desk.use(LIST_SOURCES, NoArguments())
        policies = policies_among(sources, job.goal)
        documents = [document for document in sources.documents if document not in policies]
        find = _evidence if job.node_key.startswith(EVIDENCE) else _section
        chosen = find(desk, documents or sources.documents)
    gaps = () if chosen else (_NOTHING[job.language].format(job.title),)
    return Work(claims=tuple(excerpt.claim() for excerpt in chosen), notes=Notes(open_questions=gaps))


def _search(desk: Desk, queries: Sequence[str], top: int = HITS) -> list[PassageView]:
    """The hits of as many queries as there are steps for, each passage once."""
    found: dict[str, PassageView] = {}
    for query in [query for query in queries if query.strip()][: desk.steps_left]:
        for passage in desk.use(SEARCH, Search(query=query[:1000], top=top)).passages:
            found.setdefault(passage.id, passage)
    return list(found.values())


def _answer(desk: Desk) -> list[Excerpt]:
    question = desk.assignment.intent
    asked = [*desk.assignment.brief.conversation[-1:], *goals.questions(desk.assignment.goal)]
    earlier = dict(pairwise(reversed(asked))).get(question, "")
    # The question's own wording can crowd out its subject, so a miss is tried again with plain words.
    for query, top in ((question, 8), (" ".join(sorted(Demand(question).terms)), HITS)):
        if found := answer(question, _search(desk, [query], top), earlier):
            return found
    return []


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
    passages = [passage for passage in _search(desk, rules, top=12) if passage.document in names]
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


def _section(desk: Desk, documents: Sequence[SourceInfo]) -> list[Excerpt]:
    job = desk.assignment
    if are_marks(job.queries):
        return flagged_lines(job.queries, _search(desk, job.queries))
    focus = _focus(desk, documents)
    passages = _search(desk, job.queries) if job.queries else _openings(desk, list(focus))
    excerpts = statements(passage for passage in passages if passage.document in focus)
    if len(excerpts) < SENTENCES and job.queries:
        # In a large or mixed library the hits may all be code, tables or another subject's.
        excerpts += statements(_openings(desk, list(focus)[:FOLLOW_UPS], but=passages))
    earlier = [finding.text for finding in desk.findings]
    excerpts = [e for e in excerpts if not any(e.point in text for text in earlier)]
    relevance = Relevance(job.title, job.intent, job.queries, excerpts)
    freshness = Freshness(job.goal, job.title, focus)
    scores = {e: relevance(e) * freshness(e) * focus[e.passage.document] * e.directness for e in excerpts}
    leading = nlargest(4, filter(None, scores.values()))
    chosen = best(scores, limit=SENTENCES, floor=max(LEAST_SCORE, 0.5 * min(leading, default=0)))
    # A plain sentence that is to the point is better than saying that there is none.
    return chosen or best(scores, limit=2, floor=LAST_RESORT)


def _focus(desk: Desk, documents: Sequence[SourceInfo]) -> dict[str, float]:
    """How far each document counts, the likeliest first. Rules say what should happen, and not what did."""
    goal = desk.assignment.goal
    focus = {
        document.name: 0.3 if named_as_policy(document) and not goals.POLICY.search(goal) else 1
        for document in sorted(documents, key=lambda document: document.name.count("/"))
    }
    if len(documents) > MANY_DOCUMENTS:
        hits = _search(desk, [goals.subject(goal) or goals.keywords(goal)], top=50)
        about = dict.fromkeys(hit.document for hit in hits if hit.score >= hits[0].score / 2)
        if 0 < len(about) < min(len(documents) / 3, MANY_DOCUMENTS):
            return {name: focus[name] for name in about if name in focus}
    return focus


def _openings(desk: Desk, names: Sequence[str], but: Sequence[PassageView] = ()) -> list[PassageView]:
    seen = {passage.id for passage in but}
    return [
        passage
        for name in names[: desk.steps_left]
        for passage in desk.use(READ_DOCUMENT, ReadDocument(document=name, count=40)).passages
        if passage.id not in seen
    ]
