"""Gather the passages for one section, and choose its sentences."""

import re
from collections.abc import Callable, Sequence
from heapq import nlargest

from agents.desk import Desk
from agents.extractive import goals, signals
from agents.extractive.excerpts import Excerpt, best, in_source_order, statements
from agents.extractive.focus import Focus
from agents.extractive.kin import kindred_words
from agents.extractive.planner import ANSWER, SUMMING_UP
from agents.extractive.points import points
from agents.extractive.policies import named_as_policy
from agents.extractive.reading import are_few, read, search
from agents.extractive.relevance import RISKS, Freshness, Relevance, lists_risks
from agents.extractive.salience import Salience
from agents.tools.sources import SourceInfo

SENTENCES, IN_A_SUMMARY = 14, 24
FOLLOW_UPS = 6
LEAST_SCORE = 0.7
LAST_RESORT = 0.45
MANY_DOCUMENTS = 20  # more than anyone picks by hand, so not all are about the goal's subject
_LOGGED = re.compile(r"\d\d?:\d\d\b")


def section(desk: Desk, documents: Sequence[SourceInfo], title: str, queries: Sequence[str]) -> list[Excerpt]:
    job, few = desk.assignment, are_few(documents)
    summing = job.node_key.startswith(SUMMING_UP)
    weights = _weights(desk, documents)
    # Words that the analyst chose may not be the source's. A playbook's queries are varied already.
    kin = " ".join(kindred_words(title)) if job.node_key.startswith("part") else ""
    if few or summing:
        passages = read(desk, list(weights)[:MANY_DOCUMENTS], count=200 if len(weights) <= FOLLOW_UPS else 40)
        passages = list({p.id: p for p in passages + ([] if few else search(desk, queries))}.values())
    else:
        passages = search(desk, [*queries, kin]) if queries else read(desk, list(weights))
    passages = [passage for passage in passages if passage.document in weights]
    if not few and queries and len(statements(passages)) < SENTENCES:
        # In a large or mixed library the hits may all be code, tables or another subject's.
        passages = list({p.id: p for p in passages + read(desk, list(weights)[:FOLLOW_UPS])}.values())

    relevance = Relevance(title, job.intent, queries, statements(passages), kin, few=few)
    earlier = [finding.text for finding in desk.findings]
    excerpts = [
        excerpt
        for excerpt in (points(passages) if few else statements(passages))
        if _readable(excerpt, relevance) and not any(excerpt.point in text for text in earlier)
    ]
    # A section that the analyst named is its own subject.
    asked = job.node_key.startswith(ANSWER)
    focus = Focus(job.intent if asked else job.goal if _follows_goal(desk) else "", passages)
    if focus.absent and (asked or goals.subject(job.goal)):
        return []
    rate: Callable[[Excerpt], float] = Salience(excerpts, focus) if summing else relevance
    freshness = Freshness(job.goal, title, weights)
    scores = {
        e: rate(e) * freshness(e) * weights[e.passage.document] * e.directness * focus(e.passage)
        for e in excerpts
    }
    if few and not job.templated and len(goals.parts(job.goal)) < 2 and not RISKS.search(title):
        # A playbook's report has a section of its own for what the source lists as risks.
        scores = {e: 0 if lists_risks(e.passage.heading) else score for e, score in scores.items()}
    leading = min(nlargest(4, filter(None, scores.values())), default=0)
    floor = max(LAST_RESORT, 0.2 * leading) if few else max(LEAST_SCORE, 0.5 * leading)
    if summing:
        floor = max(floor, 0.6 * leading if focus.narrow else LEAST_SCORE)
    chosen = best(scores, limit=IN_A_SUMMARY if summing and few else SENTENCES, floor=floor)
    # A plain sentence that is to the point is better than saying that there is none.
    chosen = chosen or best(scores, limit=2, floor=LAST_RESORT)
    return in_source_order(chosen) if few else chosen


def _follows_goal(desk: Desk) -> bool:
    job = desk.assignment
    return job.playbook == "general" and not job.templated and len(goals.parts(job.goal)) < 2


def _readable(excerpt: Excerpt, relevance: Relevance) -> bool:
    """A bare line makes sense only under the heading that the section shares with it."""
    passage, text = excerpt.passage, excerpt.text
    if _LOGGED.match(text):
        return relevance.is_headed(passage.heading)
    if not excerpt.loose:
        return True
    if passage.kind == "table":  # only a label with its value can do without a header
        return not excerpt.header and relevance.is_headed(passage.heading)
    if passage.kind == "code" or signals.is_procedure(text) or signals.dangles(text):
        return False
    return not signals.is_debris(text) and (relevance.is_headed(passage.heading) or signals.is_note(text))


def _weights(desk: Desk, documents: Sequence[SourceInfo]) -> dict[str, float]:
    """How far each document counts, the likeliest first. Rules say what should happen, and not what did."""
    goal = desk.assignment.goal
    beside_others = not all(map(named_as_policy, documents)) and not goals.POLICY.search(goal)
    weights = {
        document.name: 0.3 if beside_others and named_as_policy(document) else 1
        for document in sorted(documents, key=lambda document: document.name.count("/"))
    }
    if len(documents) > MANY_DOCUMENTS:
        hits = search(desk, [goals.subject(goal) or goals.keywords(goal)], top=50)
        about = dict.fromkeys(hit.document for hit in hits if hit.score >= hits[0].score / 2)
        if 0 < len(about) < min(len(documents) / 3, MANY_DOCUMENTS):
            return {name: weights[name] for name in about if name in weights}
    return weights
