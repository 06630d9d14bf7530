"""Apply a policy's obligations to the subject of the documents."""

import re
from collections.abc import Sequence
from typing import Literal

from agents.desk import Desk
from agents.extractive.text import HAN
from agents.policies import obligations_in
from agents.protocol import Assessment, DraftClaim, Message, Quote, Work
from agents.roles.briefs import brief
from agents.roles.inquiry import Inquiry, ToolCall, Turn
from agents.skills.evidence import closest
from agents.tools.passages import READ_DOCUMENT, SEARCH_EACH, PassageView, ReadDocument, SearchEach
from agents.tools.sources import LIST_SOURCES, NoArguments
from knowledge.search.words import terms
from knowledge.sentences import split_sentences

OBLIGATIONS_A_NODE = 8
_FINDINGS = {
    "en": {"met": "{}, which meets the rule.", "breached": "{}, which breaches the rule."},
    "zh": {"met": "{}，符合该项要求。", "breached": "{}，违反了该项要求。"},
}
_AMOUNT = re.compile(r"(\d[\d,]*(?:\.\d+)?)[ -]?(%|day|week|month|year|hour|天|个月|小时|万元|元)", re.I)
_CEILING = re.compile(
    r"(?:must|shall|may) (?:not exceed|not be (?:more|longer|greater) than|be (?:no more than|at most))"
    r"|不得(?:超过|高于|多于)"
)


class Opinion(Message):
    obligation: str
    status: Literal["met", "breached", "no_evidence"]
    claim: str = ""


class ComplianceTurn(Turn):
    assessments: tuple[Opinion, ...] = ()


def assess(desk: Desk) -> Work:
    """The node's queries are its obligations, word for word."""
    rules = _quote_obligations(desk)
    if not rules:
        return Work()  # the policy was purged
    return (_ask_model if desk.assignment.engine == "model" else _find_related)(desk, rules)


def _quote_obligations(desk: Desk) -> list[DraftClaim]:
    places: dict[str, str] = {}
    for document in desk.use(LIST_SOURCES, NoArguments()).documents:
        for start in range(0, document.passages if document.policy else 0, 200):
            if not places.keys() >= set(desk.assignment.queries):
                read = desk.use(READ_DOCUMENT, ReadDocument(document=document.name, start=start, count=200))
                places = {text: p.id for p in read.passages for text in obligations_in(p.text)} | places
    return [
        DraftClaim(
            key=f"o{number}", text=" ".join(text.split()), quotes=(Quote(passage=places[text], text=text),)
        )
        for number, text in enumerate(desk.assignment.queries, start=1)
    ]


def _ask_model(desk: Desk, rules: Sequence[DraftClaim]) -> Work:
    inquiry = Inquiry(desk)
    opening = ToolCall(tool=SEARCH_EACH.name, arguments={"queries": [rule.text for rule in rules]})
    asked = brief(desk, obligations=[{"obligation": rule.key, "text": rule.text} for rule in rules])
    turns = inquiry.run("compliance", ComplianceTurn, asked, calls=[opening])
    work = inquiry.work(turns)
    # That a later chunk holds no evidence takes nothing from an earlier one.
    given = sorted(
        (one for turn in turns for one in turn.assessments), key=lambda o: o.status != "no_evidence"
    )
    opinions = {opinion.obligation: opinion for opinion in given}
    drafted = {claim.key: claim for claim in work.claims if claim.key}
    policy = {quote.passage for rule in rules for quote in rule.quotes}
    claims, assessments = list(rules), []
    for rule in rules:
        opinion = opinions.get(rule.key)
        assessment = Assessment(
            obligation=rule.key,
            status="no_evidence" if opinion else "unassessed",
            searched=inquiry.searches(),
        )
        facts = drafted.get(opinion.claim) if opinion and opinion.status != "no_evidence" else None
        if opinion and facts and {quote.passage for quote in facts.quotes} - policy:
            # Code words the status into the claim, and adds the rule, so the judge must rule on both.
            text = _FINDINGS[desk.assignment.language][opinion.status].format(_one_clause(facts.text))
            claims.append(
                DraftClaim(
                    key=f"{rule.key}-finding",
                    text=text,
                    quotes=tuple(dict.fromkeys(facts.quotes + rule.quotes)),
                )
            )
            assessment = assessment.model_copy(
                update={"status": opinion.status, "evidence": (claims[-1].key,)}
            )
        assessments.append(assessment)
    return Work(claims=tuple(claims), notes=work.notes, assessments=tuple(assessments))


def _one_clause(text: str) -> str:
    """The gate would split several sentences, and part the facts from the status."""
    return "; ".join(sentence.rstrip(".。") for sentence in split_sentences(text))


def _find_related(desk: Desk, rules: Sequence[DraftClaim]) -> Work:
    """With no model nothing is called met or breached, but a figure above a stated ceiling is pointed out."""
    found = desk.use(SEARCH_EACH, SearchEach(queries=tuple(rule.text for rule in rules))).each
    claims, assessments = list(rules), []
    for rule, hits in zip(rules, found, strict=True):
        prose = [passage for passage in hits.passages if passage.kind == "prose"]
        over = _over_the_ceiling(rule.text, prose)
        # Many Chinese terms straddle two words, and so seldom match.
        share = 0.2 if HAN.search(rule.text) else 0.25
        quotes = list(dict.fromkeys(over + closest(rule.text, prose, most=2, share=share)))[:3]
        evidence = [DraftClaim(key=f"{rule.key}-{n}", text=q.text, quotes=(q,)) for n, q in enumerate(quotes)]
        claims += evidence
        assessment = Assessment(
            obligation=rule.key,
            status="over_limit" if over else "unassessed" if quotes else "no_evidence",
            evidence=tuple(claim.key for claim in evidence),
        )
        assessments.append(assessment)
    return Work(claims=tuple(claims), assessments=tuple(assessments))


def _over_the_ceiling(rule: str, passages: Sequence[PassageView]) -> list[Quote]:
    ceiling = _CEILING.search(rule)
    limit = ceiling and _AMOUNT.search(rule, ceiling.end())
    if not (ceiling and limit):
        return []
    subject = terms(re.split("[,，]", rule[: ceiling.start()])[-1])
    # The last two words name what is limited; in Chinese, one term is two characters.
    limited = set(subject[-2:] if "".join(subject).isascii() else subject[-1:])
    return [
        Quote(passage=passage.id, text=sentence)
        for passage in passages
        for sentence in split_sentences(passage.text)
        if limited
        and limited.issubset(terms(sentence))
        and any(
            unit.lower() == limit[2].lower() and _value(amount) > _value(limit[1])
            for amount, unit in _AMOUNT.findall(sentence)
        )
    ][:1]


def _value(amount: str) -> float:
    return float(amount.replace(",", ""))
